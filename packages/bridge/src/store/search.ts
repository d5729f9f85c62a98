// The full-text index of prompts and answers. Triggers queue each new run for it, and take a pruned one out.
import { yieldToIo } from "@untether/core"
import { Effect, Schema } from "effect"
import { Database } from "./database.ts"
import { type Phrase, wordsOf } from "./search-words.ts"

const BATCH = 200

const Unindexed = Schema.Struct({ seq: Schema.Number, text: Schema.String })
const Count = Schema.Struct({ count: Schema.Number })
const Match = Schema.Struct({ session: Schema.String, seq: Schema.Number })
const Id = Schema.Struct({ id: Schema.String })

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
  for (let done = 0; done < most && (yield* indexBatch) === BATCH; done += BATCH) yield* yieldToIo
  const [waiting] = yield* rows(Count, sql`SELECT count(*) AS count FROM history_unindexed`)
  return waiting?.count ?? 0
})

/** A word holds no quote, so nothing in it can be read as FTS5's syntax. */
const asQuery = ({ words, isPrefix }: Phrase) => `"${words.join(" ")}"${isPrefix ? "*" : ""}`

/** The latest matching run of each of a chat's sessions, newest first. A limit of -1 is none. */
const latestMatches = (chat: string, query: string, most: number, among?: Iterable<string>) =>
  Effect.flatMap(Database, ({ sql, rows }) => {
    // The plus keeps FTS5 from running the query afresh for each of those runs.
    const narrowing = among
      ? sql`AND +found.rowid IN (SELECT seq FROM history WHERE session IN (SELECT value FROM json_each(${JSON.stringify([...among])})))`
      : sql``
    return rows(
      Match,
      sql`SELECT session, max(seq) AS seq FROM history_search (${query}) AS found
          CROSS JOIN history INDEXED BY history_scope ON seq = found.rowid
        WHERE chat = ${chat} ${narrowing} GROUP BY session ORDER BY 2 DESC LIMIT ${most}`,
    )
  })

/** The same for sessions that match each query in any of their runs. The rarest goes first, and leaves few to look at. */
const latestMatchesOfEach = Effect.fnUntraced(function* (chat: string, queries: ReadonlyArray<string>, most: number) {
  const { sql, rows } = yield* Database
  const counted = yield* Effect.forEach(queries, (query) =>
    yieldToIo.pipe(
      Effect.zipRight(rows(Count, sql`SELECT count(*) AS count FROM history_search (${query})`)),
      Effect.map(([found]) => ({ query, count: found?.count ?? 0 })),
    ),
  )
  let latest: ReadonlyMap<string, number> | undefined
  for (const { query } of counted.toSorted((a, b) => a.count - b.count)) {
    if (latest?.size === 0) break
    const matches = yield* Effect.zipRight(yieldToIo, latestMatches(chat, query, -1, latest?.keys()))
    latest = new Map(matches.map(({ session, seq }) => [session, Math.max(seq, latest?.get(session) ?? 0)]))
  }
  return Array.from(latest ?? [], ([session, seq]) => ({ session, seq }))
    .sort((a, b) => b.seq - a.seq)
    .slice(0, most)
})

/**
 * The id of the latest matching run of each of a chat's sessions, newest first. Where no run has all the phrases, a
 * session may have them in different runs.
 */
export const searchHistory = Effect.fnUntraced(function* (chat: string, phrases: ReadonlyArray<Phrase>, most: number) {
  const { sql, rows } = yield* Database
  const queries = phrases.map(asQuery)
  const together = queries.length > 0 ? yield* latestMatches(chat, queries.join(" AND "), most) : []
  const found = together.length === 0 && queries.length > 1 ? yield* latestMatchesOfEach(chat, queries, most) : together
  const seqs = found.map(({ seq }) => seq)
  const runs = yield* rows(Id, sql`SELECT id FROM history WHERE seq IN ${sql.in(seqs)} ORDER BY seq DESC`)
  return runs.map(({ id }) => id)
})
