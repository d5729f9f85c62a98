/** `@untether/core/sqlite`: apart from the rest, since a worker must need no native module. */
import { mkdir, open } from "node:fs/promises"
import { dirname } from "node:path"
import * as Statement from "@effect/sql/Statement"
import Driver from "better-sqlite3"
import { Effect } from "effect"
import { dropOldest } from "./bounded.ts"

const STATEMENTS_KEPT = 200

/** Writes a query, with its values as parameters. */
export const sql: Statement.Constructor = Statement.make(
  Effect.dieMessage("A query cannot be yielded. Give it to `run` or `rows`."),
  Statement.makeCompilerSqlite(),
  [],
  undefined,
)

export type Query = Pick<Statement.Statement<unknown>, "compile">

/** Each call throws if SQLite refuses it. */
export interface Connection {
  /** Gives the rows, if it is a query that has any. */
  readonly execute: (query: Query) => ReadonlyArray<unknown>
  /** All or nothing. */
  readonly executeAll: (queries: Iterable<Query>) => void
  readonly userVersion: () => number
}

/** Opens a database for the scope. Effect's own client would cost each query many times what SQLite does. */
export const connectSqlite = Effect.fnUntraced(function* (file: string, { readonly = false } = {}) {
  const database = yield* Effect.acquireRelease(
    Effect.sync(() => new Driver(file, { readonly })),
    (opened) => Effect.sync(() => opened.close()),
  )
  const prepared = new Map<string, Driver.Statement>()
  const execute = (query: Query) => {
    const [text, values] = query.compile()
    const statement = prepared.get(text) ?? database.prepare(text)
    prepared.set(text, statement)
    dropOldest(prepared, STATEMENTS_KEPT)
    if (statement.reader) return statement.all(...values)
    statement.run(...values)
    return []
  }
  const connection: Connection = {
    execute,
    executeAll: (queries) =>
      database.transaction(() => {
        for (const query of queries) execute(query)
      })(),
    userVersion: () => Number(database.pragma("user_version", { simple: true })),
  }
  return connection
})

/** Makes the file first if need be, for its owner alone. SQLite copies its mode to the journal files. */
export const createSqlite = (file: string) =>
  Effect.zipRight(
    Effect.promise(async () => {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 })
      await (await open(file, "a", 0o600)).close()
    }),
    connectSqlite(file),
  )
