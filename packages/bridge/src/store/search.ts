// The full-text index of prompts and answers. Triggers queue each new run for it, and take a pruned one out.
import { setImmediate } from "node:timers/promises"
import { Effect, Schema } from "effect"
import { Database } from "./database.ts"
import { type Phrase, wordsOf } from "./search-words.ts"

const BATCH = 200

const Unindexed = Schema.Struct({ seq: Schema.Number, text: Schema.String })
const Count = Schema.Struct({ count: Schema.Number })
const Match = Schema.Struct({ id: Schema.String })

/** Indexes the newest runs that wait, and says how many that was. FTS5 is quickest with its rowids rising. */
const indexBatch = Effect.flatMap(Database, ({ sql, run, rows, transaction }) =>
  Effect.gen(function* () {
    const batch = yield* rows(
      Unindexed,
      sql`SELECT seq, (run ->> '$.prompt') || ' ' || (run ->> '$.answer') AS text FROM history
        WHERE seq IN (SELECT seq FROM history_unindexed ORDER BY seq DESC LIMIT ${BATCH}) ORDER BY seq`,
    )
    for (const { seq, text } of batch)
      yield* run(sql`INSERT INTO history_search (rowid, words) VALUES (${seq}, ${wordsOf(text).join(" ")})`)
    if (batch[0]) yield* run(sql`DELETE FROM history_unindexed WHERE seq >= ${batch[0].seq}`)
    return batch.length
  }).pipe(transaction),
)

/** Indexes up to about `most` runs, newest first, letting messages in between batches. Gives how many still wait. */
export const indexHistory = Effect.fnUntraced(function* (most = Number.POSITIVE_INFINITY) {
  const { sql, rows } = yield* Database
  for (let done = 0; done < most && (yield* indexBatch) === BATCH; done += BATCH)
    yield* Effect.promise(() => setImmediate())
  const [waiting] = yield* rows(Count, sql`SELECT count(*) AS count FROM history_unindexed`)
  return waiting?.count ?? 0
})

/** A word holds no quote, so nothing in it can be read as FTS5's syntax. */
const asQuery = ({ words, isPrefix }: Phrase) => `"${words.join(" ")}"${isPrefix ? "*" : ""}`

/**
 * The id of the latest matching run of each of a chat's sessions, newest first. Where no run has all the phrases, a
 * session may have them in different runs.
 */
export const searchHistory = Effect.fnUntraced(function* (chat: string, phrases: ReadonlyArray<Phrase>, most: number) {
  const { sql, rows } = yield* Database
  const sessionsWithEach = (queries: ReadonlyArray<string>) =>
    rows(
      Match,
      sql`SELECT id FROM history WHERE seq IN (
          SELECT max(seq) FROM json_each(${JSON.stringify(queries)}) AS query
            CROSS JOIN history_search (query.value) AS found
            CROSS JOIN history INDEXED BY history_scope ON seq = found.rowid
          WHERE chat = ${chat} GROUP BY session HAVING count(DISTINCT query.key) = ${queries.length}
          ORDER BY 1 DESC LIMIT ${most})
        ORDER BY seq DESC`,
    )
  const queries = phrases.map(asQuery)
  const together = queries.length > 0 ? yield* sessionsWithEach([queries.join(" AND ")]) : []
  const found = together.length === 0 && queries.length > 1 ? yield* sessionsWithEach(queries) : together
  return found.map(({ id }) => id)
})
