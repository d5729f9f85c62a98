import { expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { Waitable } from "../src/index.ts"

const waiting = <A>(wait: Effect.Effect<A>) => Effect.zipLeft(Effect.fork(wait), Effect.yieldNow())

it.effect("a value that is there already is found, even a zero", () =>
  Effect.map(
    new Waitable(0).until((value) => value),
    (found) => expect(found).toBe(0),
  ),
)

it.effect("each waiter gets the first value that suits it, however briefly that lasted", () =>
  Effect.gen(function* () {
    const count = new Waitable(0)
    const waiters = yield* Effect.forEach([1, 3], (least) => waiting(count.until((now) => now >= least && now)))
    for (const next of [2, 4, 0]) count.set(next)
    expect(yield* Fiber.joinAll(waiters)).toEqual([2, 4])
  }),
)

it.effect("a waiter goes on only once whoever made the change has finished", () =>
  Effect.gen(function* () {
    const steps = new Waitable<Array<string>>([])
    const waiter = yield* waiting(
      Effect.map(
        steps.until((now) => now[0]),
        () => [...steps.value],
      ),
    )
    steps.value.push("first")
    steps.touch()
    steps.value.push("second")
    expect(yield* Fiber.join(waiter)).toEqual(["first", "second"])
  }),
)

it.effect("a waiter that has finished or was interrupted is not called again", () =>
  Effect.gen(function* () {
    const count = new Waitable(0)
    const seen: Array<number> = []
    const wait = count.until((now) => seen.push(now) > 0 && now === 1)
    yield* Fiber.interrupt(yield* waiting(wait))
    const waiter = yield* waiting(wait)
    yield* count.update((now) => now + 1)
    yield* Fiber.join(waiter)
    count.set(2)
    expect(seen).toEqual([0, 0, 1])
    expect(yield* count.get).toBe(2)
  }),
)
