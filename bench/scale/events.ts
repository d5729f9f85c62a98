import { runToEnd } from "@untether/testkit/live/index"
import { Array as Arr, Clock, Effect, Fiber, Schema } from "effect"
import { bundled } from "../programs/paths.ts"
import { atBothSizes, type Benchmark, median, ratio } from "../report.ts"
import { commandLines } from "../stream-json.ts"
import { HEAP_CAP, makeScaleStage } from "./stage.ts"

const recording = (count: number) => [Arr.makeBy(count / 2, commandLines).join("")]

const Figures = Schema.parseJson(
  Schema.Struct({ events: Schema.Number, libraryMs: Schema.Number, bareMs: Schema.Number, peakMb: Schema.Number }),
)

const throughLibrary = Effect.fnUntraced(function* (count: number) {
  const { save, place, home } = yield* makeScaleStage()
  const args = [HEAP_CAP, bundled("library"), yield* save(recording(count))]
  const output = yield* runToEnd(process.execPath, args, { ...place, cwd: home })
  const { events, libraryMs, bareMs, peakMb } = yield* Schema.decode(Figures)(output)
  return {
    lines: count,
    "events seen": events,
    ms: libraryMs,
    "lines/s": (count / libraryMs) * 1000,
    "bare lines/s": (count / bareMs) * 1000,
    "of bare": ratio(bareMs, libraryMs),
    "peak MB": peakMb,
  }
}, Effect.scoped)

export const library: Benchmark = {
  id: "library",
  method: "One run through the library, from a pipe, beside a bare `JSON.parse` loop over the same lines in memory.",
  rows: atBothSizes(10_000, throughLibrary),
}

/** Enough that pings at this pace never meet a flood limit. */
const PINGERS = 40
const PING_EVERY = "100 millis"

const throughBridge = Effect.fnUntraced(function* (count: number) {
  const { save, start, owner, guests } = yield* makeScaleStage(PINGERS)
  const file = yield* save(recording(count))
  const bridge = yield* start
  yield* owner.ask("hello")
  yield* Effect.delay(owner.command("/ping"), "3200 millis")
  const before = yield* Effect.delay(bridge.vitalsAfterCollecting, "3200 millis")

  const since = yield* Clock.currentTimeMillis
  const run = yield* Effect.forkScoped(owner.ask(`[[replay: ${file}]]`))
  const pings: Array<Fiber.Fiber<number, Error>> = []
  const pingEach = Effect.forEach(guests, (guest) => {
    const ping = Effect.zipWith(Clock.currentTimeMillis, guest.command("/ping"), (sentAt, { at }) => at - sentAt)
    return Effect.delay(
      Effect.map(Effect.forkScoped(ping), (fiber) => pings.push(fiber)),
      PING_EVERY,
    )
  })
  const final = yield* Effect.raceFirst(Fiber.join(run), Effect.forever(pingEach))
  const waits = yield* Fiber.joinAll(pings)
  const after = yield* bridge.vitalsAfterCollecting
  return {
    events: count,
    ms: final.at - since,
    pings: waits.length,
    "/ping median ms": median(waits),
    "/ping worst ms": waits.length > 0 ? Math.max(...waits) : undefined,
    "peak MB": after.peakMb,
    "heap kept MB": after.heapMb - before.heapMb,
  }
}, Effect.scoped)

export const events: Benchmark = {
  id: "events",
  method: "One run through the bridge, from prompt to answer, while other chats send `/ping` ten times a second.",
  rows: atBothSizes(10_000, throughBridge),
}
