// When a link is given up, and when it is tried again.
import { Clock, Effect } from "effect"
import { BEAT_MILLIS } from "../wire/relay-protocol.ts"
import type { Outage } from "./outage.ts"

/** So silence is noticed after 20 to 25 seconds. */
const SILENT_BEATS = 4

/** Beats are counted rather than time, so that a link is not given up merely because this process was held up. */
export const untilSilent = Effect.fnUntraced(function* (heard: () => boolean, ping: Effect.Effect<unknown>) {
  for (let silent = 0; silent < SILENT_BEATS; ) {
    const before = yield* Clock.currentTimeMillis
    yield* ping
    yield* Effect.sleep(BEAT_MILLIS)
    const slept = (yield* Clock.currentTimeMillis) - before > SILENT_BEATS * BEAT_MILLIS
    silent = heard() ? 0 : silent + 1
    // Few links outlive a suspend, so this one gets a single beat to show that it has.
    if (slept) silent = SILENT_BEATS - 1
  }
})

/** Milliseconds before the next attempt. Servers ban an address whose logins keep failing, so those wait longer. */
export const backOff = (failures: number, { kind }: Pick<Outage, "kind">): number => {
  const [first, longest] = kind === "refused" ? [15_000, 300_000] : [250, 15_000]
  return Math.min(first * 2 ** failures, longest)
}

/** A link that has lasted this long was sound, so the count of failures starts again. */
export const STEADY_MILLIS = 10_000
