import { expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { SILENCE_TICK_MS, silenceSince } from "../src/index.ts"

const next = (tick: Effect.Effect<number>, passing = SILENCE_TICK_MS) =>
  Effect.flatMap(Effect.fork(tick), (fiber) => Effect.zipRight(TestClock.adjust(passing), Fiber.join(fiber)))

it.effect("silence grows with each tick, and starts again from the last sign of life", () =>
  Effect.gen(function* () {
    let lastSignAt = 0
    const tick = silenceSince(() => lastSignAt)
    expect([yield* next(tick), yield* next(tick)]).toEqual([SILENCE_TICK_MS, 2 * SILENCE_TICK_MS])
    lastSignAt = 3 * SILENCE_TICK_MS - 1000
    expect([yield* next(tick), yield* next(tick)]).toEqual([1000, 1000 + SILENCE_TICK_MS])
  }),
)

it.effect("hours asleep count as one tick, with or without a sign just before them", () =>
  Effect.gen(function* () {
    let lastSignAt = 0
    const tick = silenceSince(() => lastSignAt)
    yield* TestClock.adjust("2 hours")
    expect(yield* next(tick)).toBe(SILENCE_TICK_MS)
    lastSignAt = yield* TestClock.currentTimeMillis
    yield* TestClock.adjust("2 hours")
    expect(yield* next(tick)).toBe(SILENCE_TICK_MS)
  }),
)

it.effect("a clock that was put back gives no negative silence", () =>
  Effect.gen(function* () {
    let lastSignAt = 0
    const tick = silenceSince(() => lastSignAt)
    lastSignAt = 10 * SILENCE_TICK_MS
    expect(yield* next(tick)).toBe(0)
  }),
)
