import { existsSync } from "node:fs"
import { mkdir, open } from "node:fs/promises"
import { dirname } from "node:path"
import * as Reactivity from "@effect/experimental/Reactivity"
import type { SqlClient } from "@effect/sql/SqlClient"
import type { Constructor, Statement } from "@effect/sql/Statement"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import { rootMessage } from "@untether/core"
import { Cause, Context, Data, Effect, Exit, Layer, Option, Schema } from "effect"
import { MIGRATIONS } from "./migrations.ts"

export class StoreFailed extends Data.TaggedError("StoreFailed")<{ readonly file: string; readonly reason: string }> {
  override get message() {
    const { file, reason } = this
    if (/full|ENOSPC|EDQUOT/i.test(reason))
      return `The disk that holds \`${file}\` is full. Free some space, then try again.`
    if (/malformed|not a database|corrupt/i.test(reason))
      return `The database \`${file}\` is damaged (${reason}), and was left as it is. Restore a backup, or move it away to start with no stored sessions.`
    if (/NODE_MODULE_VERSION|bindings file/.test(reason))
      return "SQLite's binding was not built for this version of Node. In a clone, run `npx -y pnpm@10 rebuild better-sqlite3`. Otherwise install untether again."
    return `The database \`${file}\` cannot be used (${reason}). Check its permissions and the disk, then try again.`
  }
}

export class StoreTooNew extends Data.TaggedError("StoreTooNew")<{ readonly file: string }> {
  override get message() {
    return `The database \`${this.file}\` was written by a newer untether, and was left as it is. Upgrade untether.`
  }
}

type AfterTransaction = (failure?: unknown) => Effect.Effect<void>

type Transaction = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

type Query = Pick<Statement<unknown>, "compile">

/**
 * The one SQLite file. No caller can mend a failed query, so `StoreFailed` travels as a defect to the edges (an
 * update, a run, the poller), which report it.
 */
export class Database extends Context.Tag("untether/Database")<
  Database,
  {
    /** Writes a query, for `run` or `rows` to carry out. */
    readonly sql: Constructor
    readonly run: (query: Query) => Effect.Effect<void>
    readonly rows: <A, I>(row: Schema.Schema<A, I>, query: Query) => Effect.Effect<ReadonlyArray<A>>
    /** Reads a column that holds JSON. */
    readonly fromJson: <A, I>(value: Schema.Schema<A, I>, text: string) => Effect.Effect<A>
    /** All or nothing, and on the disk when it ends. It holds the only connection, so nothing slow belongs inside. */
    readonly transaction: Transaction
    /**
     * A transaction that does not wait for the disk. It outlasts a crash at once, but a power cut only after the next
     * ordinary write, so nothing that must never be repeated may rest on it. Inside another, it is part of that.
     */
    readonly unflushed: Transaction
    /** An ordinary write that changes nothing. */
    readonly flush: Effect.Effect<void>
    /** Runs once the enclosing transaction has committed; at once outside one. */
    readonly afterCommit: (effect: Effect.Effect<void>) => Effect.Effect<void>
    /** The same, but it also runs after a rollback, and is then given the reason. */
    readonly afterTransaction: (then: AfterTransaction) => Effect.Effect<void>
  }
>() {}

class OpenTransaction extends Context.Tag("untether/OpenTransaction")<OpenTransaction, Array<AfterTransaction>>() {}

const SET_VERSION = `PRAGMA user_version = ${MIGRATIONS.length}`

const versionOf = Effect.fnUntraced(function* (sql: SqlClient, file: string) {
  const [found] = yield* sql<{ user_version: number }>`PRAGMA user_version`
  const version = found?.user_version ?? 0
  return version > MIGRATIONS.length ? yield* new StoreTooNew({ file }) : version
})

const migrate = Effect.fnUntraced(function* (sql: SqlClient, file: string) {
  const version = yield* versionOf(sql, file)
  yield* sql`PRAGMA journal_mode = WAL`
  yield* sql`PRAGMA synchronous = FULL`
  yield* sql`PRAGMA foreign_keys = ON`
  // Without this, a row that `OR REPLACE` removes fires no trigger.
  yield* sql`PRAGMA recursive_triggers = ON`
  yield* sql`PRAGMA cache_size = -2000`
  const statements = [...MIGRATIONS.slice(version).flat(), SET_VERSION]
  if (version < MIGRATIONS.length) yield* sql.withTransaction(Effect.forEach(statements, (text) => sql.unsafe(text)))
})

const client = (filename: string, readonly = false) =>
  Effect.provide(SqliteClient.make({ filename, readonly, disableWAL: true }), Reactivity.layer)

const connect = Effect.fnUntraced(function* (file: string) {
  // Made here for its mode, which SQLite copies to the journal files.
  yield* Effect.promise(async () => {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    await (await open(file, "a", 0o600)).close()
  })
  const sql = yield* client(file)
  yield* migrate(sql, file)
  return sql
})

/** Leaves the file as it is, at its own version. An empty database stands in for one that has yet to be made. */
const connectReadonly = Effect.fnUntraced(function* (file: string) {
  const stored = existsSync(file) ? yield* client(file, true) : undefined
  if (stored && (yield* versionOf(stored, file)) > 0) return stored
  return yield* Effect.tap(client(":memory:"), (sql) => migrate(sql, file))
})

export const layerDatabase = (
  file: string,
  { readonly = false } = {},
): Layer.Layer<Database, StoreFailed | StoreTooNew> => {
  const failed = (error: unknown) => new StoreFailed({ file, reason: rootMessage(error) })
  const make = Effect.gen(function* () {
    const sql = yield* Effect.mapError(Effect.sandbox(readonly ? connectReadonly(file) : connect(file)), (cause) => {
      const error = Cause.squash(cause)
      return error instanceof StoreTooNew ? error : failed(error)
    })
    // The client's own way to run a query opens a span and a scope, which cost many times what SQLite does.
    const connection = yield* Effect.orDie(Effect.scoped(sql.reserve))
    const exclusively = (yield* Effect.makeSemaphore(1)).withPermits(1)
    const execute = (query: Query) =>
      Effect.orDieWith(
        Effect.suspend(() => connection.execute(...query.compile(), undefined)),
        failed,
      )
    const inTurn = (query: Query) =>
      Effect.flatMap(Effect.serviceOption(OpenTransaction), (open) =>
        Option.isSome(open) ? execute(query) : exclusively(execute(query)),
      )
    const orMalformed = <A>(read: () => A) =>
      Effect.orDieWith(Effect.try(read), () => failed("a stored value is malformed"))

    const atomically: Transaction = (effect) =>
      execute(sql`BEGIN`).pipe(
        Effect.zipRight(effect),
        Effect.zipLeft(execute(sql`COMMIT`)),
        // SQLite rolls back by itself on a full disk, so the rollback's own failure must not hide the cause.
        Effect.onError(() => Effect.exit(execute(sql`ROLLBACK`))),
      )

    const unflushed: Transaction = (effect) =>
      Effect.acquireUseRelease(
        execute(sql`PRAGMA synchronous = NORMAL`),
        () => atomically(effect),
        () => execute(sql`PRAGMA synchronous = FULL`),
      )

    const outermost =
      (commit: Transaction): Transaction =>
      (effect) =>
        Effect.flatMap(Effect.serviceOption(OpenTransaction), (open) => {
          if (Option.isSome(open)) return effect
          const deferred: Array<AfterTransaction> = []
          return exclusively(commit(Effect.provideService(effect, OpenTransaction, deferred))).pipe(
            Effect.onExit((exit) =>
              Effect.forEach(deferred, (then) => then(Exit.isFailure(exit) ? Cause.squash(exit.cause) : undefined)),
            ),
            Effect.uninterruptible,
          )
        })

    const afterTransaction = (then: AfterTransaction) =>
      Effect.flatMap(Effect.serviceOption(OpenTransaction), (open) =>
        Option.isSome(open) ? Effect.sync(() => void open.value.push(then)) : then(),
      )

    return Database.of({
      sql,
      run: (query) => Effect.asVoid(inTurn(query)),
      rows: (row, query) =>
        Effect.flatMap(inTurn(query), (found) =>
          orMalformed(() => found.map((each) => Schema.decodeUnknownSync(row)(each))),
        ),
      fromJson: (value, text) => orMalformed(() => Schema.decodeUnknownSync(value)(JSON.parse(text))),
      transaction: outermost(atomically),
      unflushed: outermost(unflushed),
      // SQLite flushes only a commit that wrote something.
      flush: Effect.asVoid(inTurn(sql.unsafe(SET_VERSION))),
      afterCommit: (effect) => afterTransaction((failure) => (failure === undefined ? effect : Effect.void)),
      afterTransaction,
    })
  })
  return Layer.scoped(Database, make)
}
