import { Effect } from "effect"
import type { Benchmark, Row } from "../report.ts"
import { makeScaleStage } from "./stage.ts"

const CHATS = 25
const TURNS_IN_SESSION = 4
const SESSIONS = 5
const SETTLE_SECONDS = 30
const IDLE_SECONDS = 10

export const turns: Benchmark = {
  id: "turns",
  method: `Turn after turn, shared among ${CHATS} chats so that flood limits allow them in a minute, with \`/new\` after every ${TURNS_IN_SESSION}. The heap is read after a collection.`,
  rows: Effect.gen(function* () {
    const { start, guests, vitalsAfterCollecting } = yield* makeScaleStage(CHATS)
    const bridge = yield* start
    const rows: Array<Row> = []
    for (let session = 1; session <= SESSIONS; session++) {
      yield* Effect.forEach(
        guests,
        (guest) => Effect.zipRight(guest.command("/new"), Effect.replicateEffect(guest.ask("hello"), TURNS_IN_SESSION)),
        { concurrency: "unbounded" },
      )
      const { rssMb, heapMb, descriptors } = yield* vitalsAfterCollecting
      rows.push({
        turns: session * CHATS * TURNS_IN_SESSION,
        "rss MB": rssMb,
        "heap MB": heapMb.toFixed(1),
        descriptors,
        processes: (yield* bridge.family).length,
      })
    }
    return rows
  }).pipe(Effect.scoped),
}

export const idle: Benchmark = {
  id: "idle",
  method: `${IDLE_SECONDS} seconds, beginning ${SETTLE_SECONDS} after one turn, by when V8 has given back what it can. A wake-up is a voluntary context switch of any thread.`,
  rows: Effect.gen(function* () {
    const { start, owner, vitals } = yield* makeScaleStage()
    yield* start
    yield* owner.ask("hello")
    const before = yield* Effect.delay(vitals, SETTLE_SECONDS * 1000)
    const after = yield* Effect.delay(vitals, IDLE_SECONDS * 1000)
    const rate = (name: "wakeUps" | "cpuMs") => (after[name] - before[name]) / IDLE_SECONDS
    return [{ "wake-ups/s": rate("wakeUps"), "CPU ms/s": rate("cpuMs"), "rss MB": after.rssMb }]
  }).pipe(Effect.scoped),
}
