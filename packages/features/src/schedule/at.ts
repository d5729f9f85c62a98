import {
  type Call,
  type Command,
  collection,
  Delivery,
  doubtPromptBranch,
  type Job,
  newId,
  problem,
  type Routed,
  Router,
  Scheduler,
  usage,
} from "@untether/bridge/api"
import { dotted, gist, lines } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Duration, Effect, Schema } from "effect"
import { clockTime, confirmScheduled } from "./confirm.ts"
import { MINUTE } from "./cron-times.ts"
import type { Reading } from "./when.ts"

const MOST_PENDING = 20
const FURTHEST = Duration.toMillis("30 days")
const FORM = "/at <when> <prompt>"
const EXAMPLES = "Start with a delay or a time, such as `1h30m`, `5 min`, `21:30` or `tomorrow 9am`."

/** An `/at` that could be read in two ways, until its sender chooses. */
const undecided = collection(
  "undecided-at",
  Schema.Struct({
    messageId: Schema.String,
    readings: Schema.Array(Schema.Struct({ at: Schema.Number, prompt: Schema.String, isDelay: Schema.Boolean })),
  }),
  "1 day",
)

const zone = Effect.flatMap(Configuration, ({ current }) =>
  Effect.map(current, ({ triggers }) => triggers.default_timezone),
)

/** Checks a reading, and gives the step that stores and confirms it. */
const plan = Effect.fnUntraced(function* (
  place: Call["place"],
  messageId: string,
  { at, prompt }: Reading,
  guess?: Routed["guess"],
) {
  const now = yield* Clock.currentTimeMillis
  if (at <= now) return yield* problem(`${clockTime(at, yield* zone)} has passed. Give a later time.`)
  if (!(at <= now + FURTHEST))
    return yield* problem("That is over 30 days away. Give an earlier time, or set up a cron.")

  const router = yield* Router
  const scheduler = yield* Scheduler
  const route = yield* router.resolve(place, { text: prompt })
  if (route.prompt === "") return yield* usage(FORM, "Say what to run, after the time.")
  if ((yield* scheduler.pending(place.at.chat)).length >= MOST_PENDING)
    return yield* problem(`${MOST_PENDING} runs are scheduled in this chat already. Wait for one, or use /cancel.`)
  const job: Job = {
    ...(yield* router.jobTarget(place, { ...route, guess: guess ?? route.guess })),
    id: newId(),
    replyTo: messageId,
    owner: undefined,
    session: { _tag: "New" },
    prompt: { text: route.prompt },
    trigger: "⏰ at",
  }
  const label = gist(route.prompt, 48)
  const confirm = confirmScheduled(job, at, messageId, (when) => lines(`⏳ Scheduled: it runs ${when}.`, label))
  return Effect.zipRight(scheduler.add({ job, at, label }), confirm)
})

const askWhich = Effect.fnUntraced(function* ({ place, message }: Call, readings: ReadonlyArray<Reading>) {
  const id = newId()
  const timeZone = yield* zone
  yield* (yield* undecided).set(place.at.chat, id, { messageId: message.id, readings })
  const choices = readings.map(({ at, prompt }) => dotted(clockTime(at, timeZone), gist(prompt, 48)))
  yield* (yield* Delivery).post({
    to: place.at,
    replyTo: message.id,
    body: lines("Nothing is scheduled yet. Which do you mean?", ...choices.map((choice) => `• ${choice}`)),
    buttons: choices.map((choice, index) => [{ label: gist(choice, 60), data: `at:${index}:${id}` }]),
  })
})

export const at: Command = {
  name: "at",
  description: "Run a prompt later",
  onText: Effect.fnUntraced(function* (call) {
    const { readWhen } = yield* Effect.promise(() => import("./when.ts"))
    const now = yield* Clock.currentTimeMillis
    const readings = readWhen(call.args, now, yield* zone)
    const [reading, other] = readings
    if (!reading) return yield* usage(FORM, EXAMPLES)
    const route = yield* doubtPromptBranch(call, yield* (yield* Router).resolve(call.place, { text: reading.prompt }))
    if (!route) return
    if (other && reading.prompt !== "") return yield* call.once(askWhich(call, readings))
    if (reading.isDelay && reading.at - now < MINUTE) return yield* problem("Give a delay of a minute or more.")
    yield* call.once(yield* plan(call.place, call.message.id, reading, route.guess))
  }),
  onTap: Effect.fnUntraced(function* ({ place, action, id, once }) {
    const waiting = yield* undecided
    const found = yield* waiting.get(place.at.chat, id)
    const reading = found?.readings[Number(action)]
    if (!found || !reading) return { toast: "That has been chosen already, or has lapsed.", removeButtons: true }
    yield* once(Effect.zipRight(waiting.remove(place.at.chat, id), yield* plan(place, found.messageId, reading)))
    return { removeButtons: true }
  }),
}
