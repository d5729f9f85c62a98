import { Clock, Duration, Effect, Schema } from "effect"
import { Database } from "./database.ts"

/** The chat of a record that belongs to no chat. */
export const NO_CHAT = ""

const Row = Schema.Struct({ chat: Schema.String, key: Schema.String, value: Schema.String })

/**
 * Typed records under one name, by chat and key, for state that needs no table of its own. Records follow a chat that
 * gets a new id, and with `keep` they lapse that long after they were last set.
 */
export const collection = <A, I>(name: string, schema: Schema.Schema<A, I>, keep?: Duration.DurationInput) =>
  Effect.map(Database, ({ sql, run, rows, fromJson }) => {
    const encode = (value: A) => JSON.stringify(Schema.encodeSync(schema)(value))
    const decode = (row: typeof Row.Type) => Effect.map(fromJson(schema, row.value), (value) => ({ ...row, value }))
    const current = (query: (now: number) => Parameters<typeof run>[0]) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) => Effect.flatMap(rows(Row, query(now)), Effect.forEach(decode)))
    const one = (query: Parameters<typeof current>[0]) => Effect.map(current(query), (found) => found[0]?.value)
    return {
      get: (chat: string, key: string) =>
        one(
          (now) => sql`SELECT chat, key, value FROM records
            WHERE collection = ${name} AND chat = ${chat} AND key = ${key} AND coalesce(expires_at > ${now}, 1)`,
        ),
      /** Gets and removes, so that of two callers only one has it. */
      take: (chat: string, key: string) =>
        one(
          (now) => sql`DELETE FROM records
            WHERE collection = ${name} AND chat = ${chat} AND key = ${key} AND coalesce(expires_at > ${now}, 1)
            RETURNING chat, key, value`,
        ),
      set: (chat: string, key: string, value: A) =>
        Effect.flatMap(Clock.currentTimeMillis, (now) => {
          const expiry = keep === undefined ? null : now + Duration.toMillis(keep)
          return run(sql`INSERT OR REPLACE INTO records VALUES (${name}, ${chat}, ${key}, ${encode(value)}, ${expiry})`)
        }),
      /** Without a key, all of the chat's. */
      remove: (chat: string, key?: string) =>
        key === undefined
          ? run(sql`DELETE FROM records WHERE collection = ${name} AND chat = ${chat}`)
          : run(sql`DELETE FROM records WHERE collection = ${name} AND chat = ${chat} AND key = ${key}`),
      /** Of one chat, or of all. */
      list: (chat?: string) =>
        current(
          (now) => sql`SELECT chat, key, value FROM records
            WHERE collection = ${name} AND ${chat === undefined ? sql`1` : sql`chat = ${chat}`}
            AND coalesce(expires_at > ${now}, 1) ORDER BY rowid`,
        ),
    }
  })
