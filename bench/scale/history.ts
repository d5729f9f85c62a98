import { join } from "node:path"
import { Database, History, indexHistory, layerDatabase, type PastRun } from "@untether/bridge"
import { OWNER } from "@untether/testkit/telegram/index"
import { Array as Arr, Clock, Duration, Effect, Layer } from "effect"
import { type Benchmark, millisOf, stepsAtBothSizes } from "../report.ts"
import { makeScaleStage } from "./stage.ts"

/** Short of the age at which runs are pruned. */
const SPAN = Duration.toMillis("80 days")

const COMMON = "The fault is fixed and a test covers that case now".split(" ")

/** A quarter of the words are common, and the rest come from 50,000 others. */
const answerOf = (run: number) =>
  Arr.makeBy(100, (at) =>
    at % 4 === 0 ? COMMON[(at / 4) % COMMON.length] : `w${(run * 7919 + at * at * 31) % 50_000}`,
  ).join(" ")

const pastRun = (index: number, directory: string, endedAt: number): PastRun => ({
  id: `run-${index}`,
  at: { chat: String(OWNER.id) },
  engine: "claude",
  directory,
  sessionId: `session-${Math.floor(index / 10)}`,
  prompt: `Fix fault ${index}`,
  outcome: "done",
  answer: answerOf(index),
  steps: 3,
  actions: ["read src/app.ts", "edit src/app.ts", "npm test"],
  usage: { costUsd: 0.05, inputTokens: 4000, outputTokens: 300 },
  startedAt: endedAt - 30_000,
  endedAt,
})

const fill = Effect.fnUntraced(function* (count: number, directory: string) {
  const history = yield* History
  const now = yield* Clock.currentTimeMillis
  const add = (index: number) => history.add(pastRun(index, directory, Math.round(now - SPAN * (1 - index / count))))
  const all = Effect.loop(0, { while: (index) => index < count, step: (index) => index + 1, body: add, discard: true })
  yield* (yield* Database).transaction(all)
})

const withHistory = Effect.fnUntraced(function* (count: number) {
  const { start, home, project, timed, expect, poll, untether } = yield* makeScaleStage()
  const store = yield* Layer.build(
    Layer.provideMerge(History.Default, layerDatabase(join(home, ".untether/untether.db"))),
  )
  yield* Effect.provide(fill(count, project), store)
  const indexed = Effect.map(Effect.provide(indexHistory(0), store), (waiting) => waiting === 0)
  const whenIndexed = Effect.map(Effect.zipRight(poll("the index", indexed), Clock.currentTimeMillis), (at) => ({ at }))

  return {
    "start-up": { ms: (yield* start).readyMs },
    "indexing them all, as after an upgrade": yield* timed(whenIndexed),
    "`/stats all`": yield* timed(expect("/stats all", /runs/)),
    "`/sessions`, a rare word": yield* timed(expect(`/sessions ${count - 7}`, /^1 session/)),
    "a word in every run": yield* timed(expect("/sessions fault", /^The newest/)),
    "11 such words and one in none": yield* timed(expect(`/sessions ${COMMON.join(" ")} zebra`, /^Nothing/)),
    "10 such words and two in different runs": yield* timed(
      expect(`/sessions ${COMMON.slice(1).join(" ")} ${count - 7} ${count - 8}`, /^1 session/),
    ),
    "`untether status`": { ms: yield* millisOf(untether("status")) },
  }
}, Effect.scoped)

export const history: Benchmark = {
  id: "history",
  method: "A bridge started on a full history, whose answers have 100 words each.",
  rows: stepsAtBothSizes(10_000, "runs", withHistory),
}
