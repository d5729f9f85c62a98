import { expect, it } from "@effect/vitest"
import { type Clock, Duration, Effect, Fiber, TestClock } from "effect"
import { withAwakeTimers } from "../src/clock.ts"

it.effect("a wait is as long as ever while the machine is awake", () =>
  Effect.gen(function* () {
    const waiting = yield* Effect.fork(withAwakeTimers(Effect.sleep("12 seconds")))
    yield* TestClock.adjust(11_999)
    expect(waiting.unsafePoll()).toBeNull()
    yield* TestClock.adjust(1)
    yield* Fiber.join(waiting)
  }),
)

it.effect("a suspend that ends every pending timer, as on macOS, costs a deadline one step", () =>
  Effect.gen(function* () {
    const clock = yield* Effect.clock
    const pending = new Set<Effect.Latch>()
    const sleep = (duration: Duration.Duration) => {
      const woken = Effect.unsafeMakeLatch()
      pending.add(woken)
      return Effect.raceFirst(clock.sleep(duration), woken.await)
    }
    const mac: Clock.Clock = Object.create(clock, { sleep: { value: sleep } })
    const deadline = Effect.timeoutOption(Effect.never, "5 minutes")
    const waiting = yield* Effect.fork(Effect.withClock(withAwakeTimers(deadline), mac))
    yield* TestClock.adjust("1 minute")
    yield* Effect.forEach([...pending], (woken) => woken.open)
    yield* TestClock.adjust(Duration.seconds(234))
    expect(waiting.unsafePoll()).toBeNull()
    yield* TestClock.adjust("1 second")
    yield* Fiber.join(waiting)
  }),
)
