import { expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { coalesce } from "../src/coalesce.ts"

/** Takes a second, and gives the number of its run. */
const counting = () => {
  let runs = 0
  return coalesce(Effect.suspend(() => Effect.delay(Effect.succeed(++runs), "1 second")))
}

it.effect("those who ask during a run share the next one, and a later caller gets a fresh one", () =>
  Effect.gen(function* () {
    const look = counting()
    const first = yield* Effect.fork(look)
    yield* TestClock.adjust("500 millis")
    const others = yield* Effect.fork(Effect.replicateEffect(look, 20, { concurrency: "unbounded" }))
    yield* TestClock.adjust("2 seconds")
    const last = yield* Effect.fork(look)
    yield* TestClock.adjust("1 second")
    expect([yield* first, new Set(yield* others), yield* last]).toEqual([1, new Set([2]), 3])
  }),
)

it.effect("a caller who is interrupted leaves the others to run it", () =>
  Effect.gen(function* () {
    const look = counting()
    const [first, second] = [yield* Effect.fork(look), yield* Effect.fork(look)]
    yield* TestClock.adjust("500 millis")
    yield* Fiber.interrupt(first)
    yield* TestClock.adjust("1 second")
    expect(yield* second).toBe(2)
  }),
)
