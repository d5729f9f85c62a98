import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { begun, init, out, result, resumed, sessionOn, takes, turn } from "./claude-helpers.ts"
import { put, scratch } from "./support.ts"

/** A result as Claude Code 2.1.290 gives it, with only the running total. */
const totalling = (total_cost_usd: number, session_id = "s1") =>
  result({ total_cost_usd, session_id, user_message_uuids: undefined })
const nextTurn = (...given: Parameters<typeof totalling>) => [takes({ type: "user" }), init, totalling(...given)]

it.scopedLive("where only a running total is told, a turn costs what it grew by, and /clear starts it again", () =>
  Effect.gen(function* () {
    const later = [...nextTurn(0.75), ...nextTurn(0), ...nextTurn(1), ...nextTurn(2, "s2")]
    const { session } = yield* sessionOn([...begun, totalling(0.25), ...later])
    const turns = yield* Effect.replicateEffect(turn(session), 5)
    expect(turns.map(({ end }) => end.usage?.costUsd)).toEqual([0.25, 0.5, 0, 0.25, 2])
  }),
)

for (const fork of [false, true])
  it.scopedLive(`a ${fork ? "forked" : "resumed"} session's total starts where the last process saved it`, () =>
    Effect.gen(function* () {
      const home = yield* scratch
      const rows = [{ type: "cost-state", totalCostUSD: 1 }, { type: "cost-state", totalCostUSD: 3 }, { type: "user" }]
      put(join(home, ".claude/projects/-project/s1.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""))
      const recording = [...resumed, totalling(3.5, fork ? "s2" : "s1")]
      const { session } = yield* sessionOn(recording, { resume: "s1", fork, machine: { home } })
      expect((yield* turn(session)).end.usage?.costUsd).toBe(0.5)
    }),
  )

it.scopedLive("a move to paid extra usage is reported during the turn", () =>
  Effect.gen(function* () {
    const limit = (isUsingOverage: boolean) =>
      out({ type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 100, isUsingOverage } })
    const { session } = yield* sessionOn([...begun, limit(false), limit(true), result()])
    expect((yield* turn(session)).of("usage")).toEqual([{ kind: "usage", usage: { overage: { until: 100_000 } } }])
  }),
)
