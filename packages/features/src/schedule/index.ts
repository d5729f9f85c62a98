import { type Feature, Scheduler } from "@untether/bridge/api"
import { dotted, duration } from "@untether/chat"
import { Clock, Effect } from "effect"
import { at } from "./at.ts"

/** `/at`, and the scheduler's place in `/status` and `/cancel`. */
export const schedule: Feature = Effect.map(Scheduler, (scheduler) => ({
  commands: [at],
  chore: scheduler.run,
  scheduled: Effect.fnUntraced(function* (chat) {
    const now = yield* Clock.currentTimeMillis
    return (yield* scheduler.pending(chat)).map(({ job, at, label }) => ({
      at: job.place.at,
      messageId: job.replyTo,
      text: dotted(label, `in ${duration(at - now)}`),
      cancel: { id: job.id, drop: scheduler.remove(job.id) },
    }))
  }),
}))
