import { makeFork } from "@untether/core"
import { Clock, Effect, Queue } from "effect"

/** Timers stand still while the machine sleeps and ignore a change of the clock, so none is trusted for longer. */
const LONGEST_SLEEP = 30_000

interface Alarm {
  readonly at: number
  readonly ring: Effect.Effect<void>
}

/** Wake-ups by the wall clock, kept in memory, on one timer. With none set, no timer runs. */
export const makeAlarms = Effect.gen(function* () {
  const alarms = new Map<string, Alarm>()
  const changed = yield* Queue.dropping<void>(1)
  const fork = yield* makeFork()

  const ringOrWait = Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    let next = Number.POSITIVE_INFINITY
    for (const [key, { at, ring }] of [...alarms].sort(([, a], [, b]) => a.at - b.at)) {
      next = at
      if (at > now) break
      alarms.delete(key)
      fork(Effect.catchAllDefect(ring, Effect.logError))
    }
    yield* alarms.size === 0 ? changed.take : Effect.timeoutOption(changed.take, Math.min(next - now, LONGEST_SLEEP))
  })

  return {
    /** Rings once, at or after `at` in epoch milliseconds. It replaces the alarm that has this key. */
    set: (key: string, at: number, ring: Effect.Effect<void>) =>
      Effect.suspend(() => {
        alarms.set(key, { at, ring })
        return Effect.asVoid(changed.offer())
      }),
    clear: (key: string) => Effect.sync(() => void alarms.delete(key)),
    /** Nothing rings until this runs. */
    run: Effect.forever(ringOrWait),
  }
})
