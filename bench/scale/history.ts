import { join } from "node:path"
import { Database, History, layerDatabase, type PastRun } from "@untether/bridge"
import { OWNER } from "@untether/testkit/telegram/index"
import { Clock, Duration, Effect, Layer } from "effect"
import { atBothSizes, type Benchmark, median } from "../report.ts"
import { makeScaleStage } from "./stage.ts"

const ROUNDS = 3

/** Short of the age at which runs are pruned. */
const SPAN = Duration.toMillis("80 days")

const pastRun = (index: number, directory: string, endedAt: number): PastRun => ({
  id: `run-${index}`,
  at: { chat: String(OWNER.id) },
  engine: "claude",
  directory,
  sessionId: `session-${Math.floor(index / 10)}`,
  prompt: `Fix fault ${index}`,
  outcome: "done",
  answer: "The fault is fixed, and a test covers it. ".repeat(10),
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
  const { start, owner, home, project } = yield* makeScaleStage()
  const database = layerDatabase(join(home, ".untether/untether.db"))
  yield* Effect.provide(fill(count, project), Layer.provideMerge(History.Default, database))

  const timed = Effect.fnUntraced(function* (command: string) {
    const since = yield* Effect.delay(Clock.currentTimeMillis, "1100 millis")
    const { at, text } = yield* owner.command(command)
    return { ms: at - since, text }
  })
  const round = Effect.gen(function* () {
    const bridge = yield* start
    const [stats, status] = [yield* timed("/stats all"), yield* timed("/status")]
    const { peakMb } = yield* bridge.vitals
    yield* bridge.stop()
    return { ready: bridge.readyMs, stats: stats.ms, status: status.ms, peakMb, told: stats.text }
  })
  const rounds = yield* Effect.replicateEffect(round, ROUNDS)
  const middle = (name: "ready" | "stats" | "status" | "peakMb") => median(rounds.map((each) => each[name]))
  return {
    runs: count,
    "/stats counts": /([\d,]+) runs/.exec(rounds[0]?.told ?? "")?.[1],
    "start-up ms": middle("ready"),
    "/stats ms": middle("stats"),
    "/status ms": middle("status"),
    "peak MB": middle("peakMb"),
  }
}, Effect.scoped)

export const history: Benchmark = {
  id: "history",
  method: `A bridge started on a full history, then its first \`/stats all\` and \`/status\`. Medians of ${ROUNDS}.`,
  rows: atBothSizes(10_000, withHistory),
}
