import { type Feature, Scheduler } from "@untether/bridge/api"
import { Clock, Effect } from "effect"
import { at } from "./at.ts"
import { describeEntry } from "./waiting.ts"

/** `/at`, and the scheduler's place in `/status` and `/cancel`. */
export const schedule: Feature = Effect.map(Scheduler, (scheduler) => ({
  commands: [at],
  chore: scheduler.run,
  scheduled: Effect.fnUntraced(function* (chat) {
    const now = yield* Clock.currentTimeMillis
    return (yield* scheduler.pending(chat)).map((entry) => ({
      ...describeEntry(entry, now),
      cancel: { id: entry.job.id, drop: scheduler.remove(entry.job.id) },
    }))
  }),
}))
