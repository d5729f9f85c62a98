import { existsSync } from "node:fs"
import type { Constructor } from "@effect/sql/Statement"
import { rootMessage } from "@untether/core"
import { type Connection, connectSqlite, createSqlite, type Query, sql } from "@untether/core/sqlite"
import { Cause, Context, Data, Effect, Either, Exit, Layer, Schema } from "effect"
import { constUndefined } from "effect/Function"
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

const SET_VERSION = sql.unsafe(`PRAGMA user_version = ${MIGRATIONS.length}`)
const [BEGIN, COMMIT, ROLLBACK] = [sql`BEGIN`, sql`COMMIT`, sql`ROLLBACK`]
const [FLUSH_COMMITS, SKIP_FLUSH] = [sql`PRAGMA synchronous = FULL`, sql`PRAGMA synchronous = NORMAL`]

const versionOf = (connection: Connection, file: string) =>
  Effect.filterOrFail(
    Effect.sync(connection.userVersion),
    (version) => version <= MIGRATIONS.length,
    () => new StoreTooNew({ file }),
  )

const migrate = (connection: Connection, file: string) =>
  Effect.map(versionOf(connection, file), (version) => {
    const { execute, executeAll } = connection
    execute(sql`PRAGMA journal_mode = WAL`)
    execute(FLUSH_COMMITS)
    execute(sql`PRAGMA foreign_keys = ON`)
    // Without this, a row that `OR REPLACE` removes fires no trigger.
    execute(sql`PRAGMA recursive_triggers = ON`)
    execute(sql`PRAGMA cache_size = -2000`)
    const owed = MIGRATIONS.slice(version).flat()
    if (version < MIGRATIONS.length) executeAll([...owed.map((text) => sql.unsafe(text)), SET_VERSION])
    return connection
  })

const connect = (file: string) => Effect.flatMap(createSqlite(file), (made) => migrate(made, file))

/** Leaves the file as it is, at its own version. An empty database stands in for one that has yet to be made. */
const connectReadonly = Effect.fnUntraced(function* (file: string) {
  const stored = existsSync(file) ? yield* connectSqlite(file, { readonly: true }) : undefined
  if (stored && (yield* versionOf(stored, file)) > 0) return stored
  return yield* migrate(yield* connectSqlite(":memory:"), file)
})

/** Gives `use` what is to follow the transaction that this fiber is in, if it is in one. */
const withOpen = <A, E, R>(use: (open: Array<AfterTransaction> | undefined) => Effect.Effect<A, E, R>) =>
  Effect.withFiberRuntime<A, E, R>((fiber) =>
    use(Context.getOrElse(fiber.currentContext, OpenTransaction, constUndefined)),
  )

export const layerDatabase = (
  file: string,
  { readonly = false } = {},
): Layer.Layer<Database, StoreFailed | StoreTooNew> => {
  const failed = (error: unknown) => new StoreFailed({ file, reason: rootMessage(error) })
  const make = Effect.gen(function* () {
    const opening = Effect.sandbox(readonly ? connectReadonly(file) : connect(file))
    const connection = yield* Effect.mapError(opening, (cause) => {
      const error = Cause.squash(cause)
      return error instanceof StoreTooNew ? error : failed(error)
    })
    const exclusively = (yield* Effect.makeSemaphore(1)).withPermits(1)
    let isTaken = false

    const execute = (query: Query) => {
      try {
        return connection.execute(query)
      } catch (error) {
        throw failed(error)
      }
    }
    const wellFormed = <A>(read: () => A) => {
      try {
        return read()
      } catch {
        throw failed("a stored value is malformed")
      }
    }
    /** A query is synchronous, so it has only to wait for a transaction that is not its own. */
    const inTurn = <A>(work: () => A) =>
      withOpen((open) => (isTaken && !open ? exclusively(Effect.sync(work)) : Effect.succeed(work())))

    /** `effect` runs where it cannot be interrupted. */
    const atomically = <A, E, R>(effect: Effect.Effect<A, E, R>, flushes: boolean) =>
      Effect.suspend(() => {
        isTaken = true
        if (!flushes) execute(SKIP_FLUSH)
        execute(BEGIN)
        return Effect.map(effect, (result) => {
          execute(COMMIT)
          return result
        })
      }).pipe(
        Effect.exit,
        Effect.flatMap((exit) => {
          isTaken = false
          // SQLite rolls back by itself on a full disk, so the rollback's own failure must not hide the cause.
          if (Exit.isFailure(exit)) Either.try(() => execute(ROLLBACK))
          if (!flushes) execute(FLUSH_COMMITS)
          return exit
        }),
      )

    const outermost =
      (flushes: boolean): Transaction =>
      (effect) =>
        withOpen((open) => {
          if (open) return effect
          const deferred: Array<AfterTransaction> = []
          return exclusively(atomically(Effect.provideService(effect, OpenTransaction, deferred), flushes)).pipe(
            Effect.exit,
            Effect.flatMap((exit) => {
              const failure = Exit.isFailure(exit) ? Cause.squash(exit.cause) : undefined
              return Effect.zipRight(
                Effect.forEach(deferred, (then) => then(failure), { discard: true }),
                exit,
              )
            }),
            Effect.uninterruptible,
          )
        })

    const afterTransaction = (then: AfterTransaction) =>
      withOpen((open) => (open ? Effect.sync(() => void open.push(then)) : then()))
    const run = (query: Query) => inTurn(() => void execute(query))

    return Database.of({
      sql,
      run,
      rows: (row, query) =>
        inTurn(() => execute(query).map((each) => wellFormed(() => Schema.decodeUnknownSync(row)(each)))),
      fromJson: (value, text) => Effect.sync(() => wellFormed(() => Schema.decodeUnknownSync(value)(JSON.parse(text)))),
      transaction: outermost(true),
      unflushed: outermost(false),
      // SQLite flushes only a commit that wrote something.
      flush: run(SET_VERSION),
      afterCommit: (effect) => afterTransaction((failure) => (failure === undefined ? effect : Effect.void)),
      afterTransaction,
    })
  })
  return Layer.scoped(Database, make)
}
