import { Clock, Effect, Schema } from "effect"
import { Database } from "./database.ts"
import { type EngineRef, machineOf } from "./keys.ts"

/** Whose session it is within a chat: `chat`, `topic:<id>` or `sender:<id>`. */
export interface Owner {
  readonly chat: string
  readonly owner: string
}

export interface SessionKey extends Owner, EngineRef {
  readonly directory: string
}

/** The directory of an imported session, until its first use gives it one. */
export const ANY_DIRECTORY = ""

const Row = Schema.Struct({ directory: Schema.String, engine: Schema.String, sessionId: Schema.String })

/** The session that a plain message continues, for each owner, machine, directory and engine. */
export class SessionStore extends Effect.Service<SessionStore>()("untether/SessionStore", {
  effect: Effect.map(Database, ({ sql, run, rows, transaction }) => {
    const drop = ({ chat, owner, directory, engine, ...key }: SessionKey) =>
      run(sql`DELETE FROM sessions WHERE chat = ${chat} AND owner = ${owner} AND engine = ${engine}
        AND machine = ${machineOf(key)} AND directory IN (${directory}, ${ANY_DIRECTORY})`)
    return {
      get: ({ chat, owner, directory, engine, ...key }: SessionKey) =>
        rows(
          Row,
          sql`SELECT directory, engine, session_id AS sessionId FROM sessions
            WHERE chat = ${chat} AND owner = ${owner} AND engine = ${engine}
            AND machine = ${machineOf(key)} AND directory IN (${directory}, ${ANY_DIRECTORY}) ORDER BY directory DESC`,
        ).pipe(Effect.map((found) => found[0]?.sessionId)),
      set: (key: SessionKey, sessionId: string) =>
        Effect.flatMap(Clock.currentTimeMillis, (now) =>
          Effect.zipRight(
            drop(key),
            run(
              sql`INSERT INTO sessions VALUES (${key.chat}, ${key.owner}, ${machineOf(key)}, ${key.directory}, ${key.engine}, ${sessionId}, ${now})`,
            ),
          ),
        ).pipe(transaction),
      drop,
      /** Newest first. */
      list: ({ chat, owner }: Owner) =>
        rows(
          Row,
          sql`SELECT directory, engine, session_id AS sessionId FROM sessions
            WHERE chat = ${chat} AND owner = ${owner} ORDER BY updated_at DESC`,
        ),
      forget: ({ chat, owner }: Owner) => run(sql`DELETE FROM sessions WHERE chat = ${chat} AND owner = ${owner}`),
    }
  }),
}) {}
