import { Clock, Duration, Effect, Schema } from "effect"
import { LIMITS } from "../limits.ts"
import { Database } from "./database.ts"

/** Longer than a transport keeps an update that was not confirmed. */
const REPEATS_POSSIBLE_FOR = Duration.days(2)
const BATCH = 500

/** Removes what has lapsed, a little at a time so that no message waits behind it. */
export const prune = Effect.gen(function* () {
  const { sql, rows } = yield* Database
  const now = yield* Clock.currentTimeMillis
  const lapsed = {
    inbox: sql`incoming IS NULL AND received_at < ${now - Duration.toMillis(REPEATS_POSSIBLE_FOR)}`,
    records: sql`expires_at < ${now}`,
    history: sql`ended_at < ${now - Duration.toMillis(Duration.days(LIMITS.historyDays))}`,
  }
  for (const [table, condition] of Object.entries(lapsed)) {
    const batch = sql`DELETE FROM ${sql(table)}
      WHERE rowid IN (SELECT rowid FROM ${sql(table)} WHERE ${condition} LIMIT ${BATCH}) RETURNING 1`
    while ((yield* rows(Schema.Unknown, batch)).length === BATCH) yield* Effect.sleep("10 millis")
  }
})
