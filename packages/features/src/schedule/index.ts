import { type Feature, Scheduler } from "@untether/bridge/api"
import { counted, dotted, duration } from "@untether/chat"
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
    }))
  }),
  drop: Effect.fnUntraced(function* (command, { at }) {
    if (command !== "cancel") return undefined
    const here = (yield* scheduler.pending(at.chat)).filter(({ job }) => job.place.at.topic === at.topic)
    yield* Effect.forEach(here, ({ job }) => scheduler.remove(job.id))
    return here.length > 0 ? counted(here.length, "scheduled run") : undefined
  }),
}))
