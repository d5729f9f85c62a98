import { join } from "node:path"
import { createSqlite, sql } from "@untether/core/sqlite"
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
  const { execute, executeAll, userVersion } = yield* createSqlite(join(folder, "chat.db"))
  const format = userVersion()
  if (format > FORMAT) return yield* Effect.dieMessage("a newer untether wrote it")
  execute(sql`PRAGMA journal_mode = WAL`)
  execute(sql`PRAGMA synchronous = FULL`)
  execute(sql`PRAGMA secure_delete = ON`)
  if (format === 0)
    executeAll([
      sql`CREATE TABLE IF NOT EXISTS records (
        seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL, UNIQUE (kind, id))`,
      sql.unsafe(`PRAGMA user_version = ${FORMAT}`),
    ])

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
      Effect.sync(() => execute(sql`SELECT json FROM records WHERE kind = ${kind} ORDER BY seq`)).pipe(
        Effect.flatMap(Schema.decodeUnknown(Schema.Array(Schema.Struct({ json: Schema.parseJson(record) })))),
        Effect.map((rows): ReadonlyArray<A> => rows.map(({ json }) => json)),
        Effect.orDieWith(() => new Error(`a stored ${kind} is malformed`)),
      ),
    /** All or nothing. */
    write: (...writes: ReadonlyArray<Writes>) => Effect.sync(() => executeAll(writes.flatMap(statements))),
  }
})
export type Records = Effect.Effect.Success<ReturnType<typeof openRecords>>
