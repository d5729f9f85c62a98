import { Address } from "@untether/chat"
import { Usage } from "@untether/core"
import { Effect, Schema } from "effect"
import { Database } from "./database.ts"
import { type EngineRef, engineKey } from "./keys.ts"

export const Outcome = Schema.Literal("done", "error", "cancelled", "interrupted")
export type Outcome = typeof Outcome.Type

export const PastRun = Schema.Struct({
  id: Schema.String,
  at: Address,
  machine: Schema.optional(Schema.String),
  engine: Schema.String,
  /** Runs from before format 3 have neither of these two, only their directory. */
  project: Schema.optional(Schema.String),
  branch: Schema.optional(Schema.String),
  directory: Schema.String,
  sessionId: Schema.optional(Schema.String),
  model: Schema.optional(Schema.String),
  /** What started it, when no person did. */
  trigger: Schema.optional(Schema.String),
  /** The run whose conversation it carried on in a new session. */
  predecessor: Schema.optional(Schema.String),
  /** It ran in the engine's own terminal. */
  atDesk: Schema.optional(Schema.Boolean),
  prompt: Schema.String,
  outcome: Outcome,
  /** Those that were shown on cards. */
  plans: Schema.optional(Schema.Array(Schema.String)),
  answer: Schema.String,
  error: Schema.optional(Schema.String),
  steps: Schema.Number,
  /** A line for each of the first steps. */
  actions: Schema.Array(Schema.String),
  usage: Schema.optional(Usage),
  startedAt: Schema.Number,
  endedAt: Schema.Number,
})
export type PastRun = typeof PastRun.Type

export const Totals = Schema.Struct({
  engine: Schema.String,
  runs: Schema.Number,
  triggered: Schema.Number,
  actions: Schema.Number,
  durationMs: Schema.Number,
  costUsd: Schema.Number,
  inputTokens: Schema.Number,
  outputTokens: Schema.Number,
  lastAt: Schema.Number,
})
export type Totals = typeof Totals.Type

/** The local date, as `2027-01-31`. */
export const dayOf = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10)

/** The first day of each period that totals are told for. */
export const PERIODS = {
  today: dayOf,
  week: (now: number) => dayOf(new Date(now).setDate(new Date(now).getDate() - 6)),
  all: (_now: number) => "",
}

const RunJson = Schema.parseJson(PastRun)
const Row = Schema.Struct({ run: RunJson })

const totalsOf = ({ engine, trigger, steps, usage, startedAt, endedAt }: PastRun): Totals => ({
  engine,
  runs: 1,
  triggered: trigger ? 1 : 0,
  actions: steps,
  durationMs: endedAt - startedAt,
  costUsd: usage?.costUsd ?? 0,
  inputTokens: usage?.inputTokens ?? 0,
  outputTokens: usage?.outputTokens ?? 0,
  lastAt: endedAt,
})

/** Finished runs, and totals by day, which outlive the runs and keep sums from slowing as history grows. */
export class History extends Effect.Service<History>()("untether/History", {
  effect: Effect.map(Database, ({ sql, run, rows, transaction }) => {
    const runs = (query: Parameters<typeof run>[0]) =>
      Effect.map(rows(Row, query), (found) => found.map((row) => row.run))
    const addTotals = (day: string, t: Totals) =>
      run(sql`INSERT INTO totals VALUES (${day}, ${t.engine}, ${t.runs}, ${t.triggered}, ${t.actions}, ${t.durationMs},
          ${t.costUsd}, ${t.inputTokens}, ${t.outputTokens}, ${t.lastAt})
        ON CONFLICT DO UPDATE SET runs = runs + excluded.runs, triggered = triggered + excluded.triggered,
          actions = actions + excluded.actions, duration_ms = duration_ms + excluded.duration_ms,
          cost_usd = cost_usd + excluded.cost_usd, input_tokens = input_tokens + excluded.input_tokens,
          output_tokens = output_tokens + excluded.output_tokens, last_at = max(last_at, excluded.last_at)`)
    const conversationTo = Effect.fnUntraced(function* (last: string) {
      const parts: Array<ReadonlyArray<PastRun>> = []
      const seen = new Set<string>()
      for (let id: string | undefined = last; id !== undefined && !seen.has(id); id = parts[0]?.[0]?.predecessor) {
        seen.add(id)
        parts.unshift(
          yield* runs(sql`SELECT run FROM history WHERE id = ${id} OR (session = (SELECT session FROM history WHERE id = ${id})
            AND seq < (SELECT seq FROM history WHERE id = ${id})) ORDER BY seq`),
        )
      }
      return parts.flat()
    })
    return {
      /** A run and those before it in its session, and in the sessions that it carried on. Oldest first. */
      conversationTo,
      /** A run and those that ended after it in its chat. Oldest first. */
      from: (chat: string, id: string) =>
        runs(
          sql`SELECT run FROM history WHERE chat = ${chat} AND seq >= (SELECT seq FROM history WHERE id = ${id}) ORDER BY seq`,
        ),
      add: (past: PastRun) => {
        const session = past.sessionId === undefined ? null : engineKey(past, past.sessionId)
        const insert = sql`INSERT OR REPLACE INTO history (id, chat, topic, session, ended_at, run)
          VALUES (${past.id}, ${past.at.chat}, ${past.at.topic ?? ""}, ${session}, ${past.endedAt}, ${Schema.encodeSync(RunJson)(past)})`
        return transaction(Effect.zipRight(run(insert), addTotals(dayOf(past.endedAt), totalsOf(past))))
      },
      addTotals,
      get: (id: string) => Effect.map(runs(sql`SELECT run FROM history WHERE id = ${id}`), (found) => found[0]),
      latest: ({ chat, topic = "" }: Address) =>
        runs(sql`SELECT run FROM history WHERE chat = ${chat} AND topic = ${topic} ORDER BY seq DESC LIMIT 1`).pipe(
          Effect.map((found) => found[0]),
        ),
      /** Oldest first. */
      ofSession: (engine: EngineRef, sessionId: string) =>
        runs(sql`SELECT run FROM history WHERE session = ${engineKey(engine, sessionId)} ORDER BY seq`),
      latestOfSession: (engine: EngineRef, sessionId: string) =>
        runs(
          sql`SELECT run FROM history WHERE session = ${engineKey(engine, sessionId)} ORDER BY seq DESC LIMIT 1`,
        ).pipe(Effect.map((found) => found[0])),
      /** The first and the last of a session's runs in one chat. */
      endsOfSession: (engine: EngineRef, sessionId: string, chat: string) => {
        const ours = sql`history INDEXED BY history_session WHERE session = ${engineKey(engine, sessionId)} AND chat = ${chat}`
        return runs(sql`SELECT run FROM history WHERE seq IN (
          (SELECT seq FROM ${ours} ORDER BY seq LIMIT 1), (SELECT seq FROM ${ours} ORDER BY seq DESC LIMIT 1))
          ORDER BY seq`).pipe(Effect.map(([first, last = first]) => first && last && { first, last }))
      },
      /** By engine, from this day on. */
      totalsSince: (day: string) =>
        rows(
          Totals,
          sql`SELECT engine, sum(runs) AS runs, sum(triggered) AS triggered, sum(actions) AS actions,
            sum(duration_ms) AS durationMs, sum(cost_usd) AS costUsd, sum(input_tokens) AS inputTokens,
            sum(output_tokens) AS outputTokens, max(last_at) AS lastAt
            FROM totals WHERE day >= ${day} GROUP BY engine ORDER BY runs DESC`,
        ),
    }
  }),
}) {}
