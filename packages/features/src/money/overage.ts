import { collection, Database, Delivery, type Feature } from "@untether/bridge/api"
import { duration } from "@untether/chat"
import { Clock, Duration, Effect, Schema } from "effect"

/** For an engine that does not say when its quota resets, or names a time that has passed. */
const LEAST_QUIET = Duration.toMillis("1 hour")

/** Tells a chat when an engine's quota has run out and its use is being billed: once, until that quota resets. */
export const overage: Feature = Effect.gen(function* () {
  const delivery = yield* Delivery
  const { transaction } = yield* Database
  const quietUntil = yield* collection("overage-notices", Schema.Number, Duration.days(31))

  return {
    onReport: Effect.fnUntraced(function* ({ job, origin }, report) {
      if (report.kind !== "usage" || !report.usage.overage) return
      const { at } = job.place
      const now = yield* Clock.currentTimeMillis
      if (((yield* quietUntil.get(at.chat, job.engine)) ?? now) > now) return
      const { until = now } = report.usage.overage
      const resets = until > now ? ` The quota resets in ${duration(until - now)}.` : ""
      const text = `💳 ${job.engine} has used up its plan's quota, and is going on with paid extra usage.${resets} /cancel stops this run.`
      yield* transaction(
        Effect.zipRight(
          quietUntil.set(at.chat, job.engine, Math.max(until, now + LEAST_QUIET)),
          delivery.say(at, text, { origin }),
        ),
      )
    }),
  }
})
