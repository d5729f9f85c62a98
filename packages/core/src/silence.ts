import { Clock, Effect } from "effect"

export const SILENCE_TICK_MS = 15_000

/**
 * Gives a wait for the next tick, which tells how long it has been silent since `lastSignAt`. Silence is counted tick by
 * tick rather than read off the clock, which jumps when the machine has slept.
 */
export const silenceSince = (lastSignAt: () => number): Effect.Effect<number> => {
  let known = lastSignAt()
  let silentFor = 0
  return Effect.map(Effect.delay(Clock.currentTimeMillis, SILENCE_TICK_MS), (now) => {
    const latest = lastSignAt()
    silentFor = latest === known ? silentFor + SILENCE_TICK_MS : Math.min(Math.max(now - latest, 0), SILENCE_TICK_MS)
    known = latest
    return silentFor
  })
}
