import { Clock, Duration, Effect } from "effect"

const STEP_MS = 5000

/**
 * Runs an effect with timers that count only the time that the machine is awake. Node's timers stand still during a
 * suspend on Linux but run on through it on macOS, where every deadline would be missed at once on waking. So a long
 * wait is made of short ones, and a suspend of any length uses up one of them at most. The time of day is unchanged.
 */
export const withAwakeTimers = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.clockWith((clock) => {
    const sleep = (millis: number): Effect.Effect<void> =>
      millis <= STEP_MS
        ? clock.sleep(Duration.millis(millis))
        : Effect.flatMap(clock.sleep(Duration.millis(STEP_MS)), () => sleep(millis - STEP_MS))
    return Effect.withClock(effect, {
      [Clock.ClockTypeId]: Clock.ClockTypeId,
      currentTimeMillis: clock.currentTimeMillis,
      currentTimeNanos: clock.currentTimeNanos,
      unsafeCurrentTimeMillis: () => clock.unsafeCurrentTimeMillis(),
      unsafeCurrentTimeNanos: () => clock.unsafeCurrentTimeNanos(),
      sleep: (duration) => (Duration.isFinite(duration) ? sleep(Duration.toMillis(duration)) : clock.sleep(duration)),
    } satisfies Clock.Clock)
  })

/** Lets the event loop take a turn. Until then no message comes in, and Node writes no HTTP request that was made. */
export const yieldToIo: Effect.Effect<void> = Effect.async((resume) => {
  setImmediate(resume, Effect.void)
})
