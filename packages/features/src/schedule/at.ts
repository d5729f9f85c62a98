import { type Command, Delivery, type Job, newId, problem, Router, Scheduler, usage } from "@untether/bridge/api"
import { duration, gist } from "@untether/chat"
import { Clock, Effect } from "effect"

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000]
const MOST_PENDING = 20
const FORM = "/at <n>s|m|h <prompt>"

export const at: Command = {
  name: "at",
  description: "Run a prompt later",
  onText: Effect.fnUntraced(function* ({ place, message, args, once }) {
    const [, count, unit = "", text = ""] = /^(\d+)([smh])\s+(.+)$/is.exec(args.trim()) ?? []
    if (count === undefined) return yield* usage(FORM)
    const delay = Number(count) * ({ s: SECOND, m: MINUTE }[unit.toLowerCase()] ?? HOUR)
    if (delay < MINUTE || delay > 24 * HOUR) return yield* problem("Give a delay from `60s` to `24h`.")

    const router = yield* Router
    const scheduler = yield* Scheduler
    const route = yield* router.resolve(place, { text })
    if (route.prompt === "") return yield* usage(FORM)
    if ((yield* scheduler.pending(place.at.chat)).length >= MOST_PENDING)
      return yield* problem(`${MOST_PENDING} runs are scheduled in this chat already. Wait for one, or use /cancel.`)
    const job: Job = {
      ...(yield* router.target(place, route)),
      id: newId(),
      replyTo: message.id,
      owner: undefined,
      session: { _tag: "New" },
      prompt: { text: route.prompt },
      trigger: "⏰ at",
    }
    const entry = { job, at: (yield* Clock.currentTimeMillis) + delay, label: gist(route.prompt, 48) }
    const confirmation = `⏳ Scheduled: it runs in ${duration(delay)}. /cancel drops it.`
    const confirm = (yield* Delivery).say(place.at, confirmation, { replyTo: message.id })
    yield* once(Effect.zipRight(scheduler.add(entry), confirm))
  }),
}
