import { collection, Database, NO_CHAT, Scheduler } from "@untether/bridge/api"
import { Configuration, type Cron, type Triggers } from "@untether/config"
import { Clock, Effect, type Ref, Schema } from "effect"
import { MINUTE, nextTime } from "../schedule/cron-times.ts"
import type { Firings } from "./firings.ts"
import { spentCrons } from "./records.ts"

/** A clock that was set back by less than this repeats no firing. By more, it was simply wrong before. */
const CLOCK_CORRECTION = 180 * MINUTE

export const activeCrons = ({ enabled, crons }: Triggers) => (enabled ? crons : [])

/** Keeps an alarm set for each cron's next time. */
export const makeCrons = Effect.fnUntraced(function* (firings: Firings, paused: Ref.Ref<boolean>) {
  const { alarms } = yield* Scheduler
  const { transaction } = yield* Database
  const triggers = Effect.map((yield* Configuration).current, (config) => config.triggers)
  const spent = yield* spentCrons
  // Kept apart from the last firings, where a webhook may have the same id.
  const lastMinutes = yield* collection("cron-minutes", Schema.Number)

  /** The minute under way counts, unless it has been dealt with. Earlier ones are never made up. */
  const dueAt = Effect.fnUntraced(function* (cron: Cron) {
    if (cron.run_once && (yield* spent.get(NO_CHAT, cron.id)) !== undefined) return undefined
    const now = yield* Clock.currentTimeMillis
    const last = yield* lastMinutes.get(NO_CHAT, cron.id)
    const after = Math.max(now - MINUTE, last !== undefined && last < now + CLOCK_CORRECTION ? last : now - MINUTE)
    return nextTime(cron.schedule, after, { timezone: cron.timezone ?? (yield* triggers).default_timezone })
  })

  const fireIfDue = Effect.fnUntraced(function* (cron: Cron) {
    const due = yield* dueAt(cron)
    const now = yield* Clock.currentTimeMillis
    if (due === undefined || due > now) return due
    yield* lastMinutes.set(NO_CHAT, cron.id, due)
    // One firing waits for a machine that is away. A weekend's worth would all run when it is back.
    if (!(yield* paused) && !(yield* firings.awaitsMachine(cron))) {
      if (cron.run_once) yield* spent.set(NO_CHAT, cron.id, now)
      yield* firings.accept(cron)
    }
    return yield* dueAt(cron)
  }, transaction)

  /** Reads the config afresh each time, so the alarm of a cron that has gone rings to no effect. */
  const tend = (id: string): Effect.Effect<void> =>
    Effect.gen(function* () {
      const cron = activeCrons(yield* triggers).find((each) => each.id === id)
      if (!cron) return
      const soon = (yield* Clock.currentTimeMillis) + MINUTE
      const next = yield* Effect.catchAllDefect(fireIfDue(cron), (defect) => Effect.as(Effect.logError(defect), soon))
      if (next !== undefined) yield* alarms.set(`cron:${id}`, next, tend(id))
    })

  /** A spent cron that has left the config is forgotten, so that its id may be used again. */
  const sync = Effect.gen(function* () {
    const now = yield* triggers
    for (const { key } of yield* spent.list(NO_CHAT))
      if (!now.crons.some(({ id }) => id === key)) yield* spent.remove(NO_CHAT, key)
    for (const { id } of activeCrons(now)) yield* tend(id)
  })

  return { dueAt, sync }
})
export type Crons = Effect.Effect.Success<ReturnType<typeof makeCrons>>
