import { mkdir, open } from "node:fs/promises"
import { join } from "node:path"
import * as Reactivity from "@effect/experimental/Reactivity"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import { Effect, Schema } from "effect"

const FORMAT = 1

type Kind = "message" | "topic" | "update" | "browser" | "port"

export interface Writes {
  readonly kind: Kind
  readonly changed: ReadonlyArray<{ readonly id: string }>
  readonly removed: ReadonlyArray<string>
}

/** Lists of JSON records in one SQLite file, each in the order of its first writing. Any failure is a defect. */
export const openRecords = Effect.fnUntraced(function* (folder: string) {
  const filename = join(folder, "chat.db")
  // Made here for its mode, which SQLite copies to the journal files.
  yield* Effect.promise(async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    await (await open(filename, "a", 0o600)).close()
  })
  const sql = yield* Effect.provide(SqliteClient.make({ filename }), Reactivity.layer)
  const [found] = yield* sql<{ user_version: number }>`PRAGMA user_version`
  const format = found?.user_version ?? 0
  if (format > FORMAT) return yield* Effect.dieMessage("a newer untether wrote it")
  yield* sql`PRAGMA synchronous = FULL`
  yield* sql`PRAGMA secure_delete = ON`
  if (format === 0) {
    yield* sql`CREATE TABLE IF NOT EXISTS records (
      seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL, UNIQUE (kind, id))`
    yield* sql.unsafe(`PRAGMA user_version = ${FORMAT}`)
  }

  const statements = ({ kind, changed, removed }: Writes) => [
    ...removed.map((id) => sql`DELETE FROM records WHERE kind = ${kind} AND id = ${id}`),
    ...changed.map(
      (record) =>
        sql`INSERT INTO records (kind, id, json) VALUES (${kind}, ${record.id}, ${JSON.stringify(record)})
          ON CONFLICT (kind, id) DO UPDATE SET json = excluded.json`,
    ),
  ]

  return {
    list: <A, I>(kind: Kind, record: Schema.Schema<A, I>) =>
      sql<{ json: string }>`SELECT json FROM records WHERE kind = ${kind} ORDER BY seq`.pipe(
        Effect.orDie,
        Effect.map((rows) => rows.map(({ json }) => json)),
        Effect.flatMap(Schema.decode(Schema.Array(Schema.parseJson(record)))),
        Effect.orDieWith(() => new Error(`a stored ${kind} is malformed`)),
      ),
    /** All or nothing. */
    write: (...writes: ReadonlyArray<Writes>) =>
      Effect.all(writes.flatMap(statements), { discard: true }).pipe(
        sql.withTransaction,
        Effect.withTracerEnabled(false),
        Effect.orDie,
      ),
  }
}, Effect.orDie)
export type Records = Effect.Effect.Success<ReturnType<typeof openRecords>>
