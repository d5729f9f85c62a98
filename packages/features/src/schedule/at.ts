import {
  type Call,
  type Command,
  collection,
  Delivery,
  doubtPromptBranch,
  downloadImages,
  type Job,
  newId,
  pointedAt,
  problem,
  type Routed,
  Router,
  refuseFiles,
  Scheduler,
  usage,
  withContext,
} from "@untether/bridge/api"
import { dotted, gist, lines, Message, untappable } from "@untether/chat"
import { Prompt } from "@untether/core"
import { Clock, Duration, Effect, Schema } from "effect"
import { clockTime, configuredZone, confirmScheduled } from "./confirm.ts"
import { MINUTE } from "./cron-times.ts"
import type { Reading } from "./when.ts"

const MOST_PENDING = 20
const FURTHEST = Duration.toMillis("30 days")
const FORM = "/at <when> <prompt>"
const EXAMPLES = "Start with a delay or a time, such as `1h30m`, `5 min`, `21:30` or `tomorrow 9am`."

/** What a scheduled prompt takes from its message, besides the words. */
const Sent = Schema.Struct({
  messageId: Schema.String,
  replyTo: Message.fields.replyTo,
  /** Its pictures, and what it replies to. */
  context: Schema.optional(Prompt),
})
type Sent = typeof Sent.Type

/** An `/at` that could be read in two ways, until its sender chooses. */
const undecided = collection(
  "undecided-at",
  Schema.Struct({
    ...Sent.fields,
    readings: Schema.Array(Schema.Struct({ at: Schema.Number, prompt: Schema.String, isDelay: Schema.Boolean })),
  }),
  "1 day",
)

/** Checks a reading, and gives the step that stores and confirms it. */
const plan = Effect.fnUntraced(function* (
  place: Call["place"],
  sent: Sent,
  { at, prompt }: Reading,
  guess?: Routed["guess"],
) {
  const { messageId, replyTo, context = { text: "" } } = sent
  const now = yield* Clock.currentTimeMillis
  if (at <= now) return yield* problem(`${clockTime(at, yield* configuredZone)} has passed. Give a later time.`)
  if (!(at <= now + FURTHEST))
    return yield* problem("That is over 30 days away. Give an earlier time, or set up a cron.")

  const router = yield* Router
  const scheduler = yield* Scheduler
  const route = yield* router.resolve(place, { text: prompt, replyTo })
  if (route.prompt === "") return yield* usage(FORM, "Say what to run, after the time.")
  if ((yield* scheduler.pending(place.at.chat)).length >= MOST_PENDING)
    return yield* problem(`${MOST_PENDING} runs are scheduled in this chat already. Wait for one, or use /cancel.`)
  const job: Job = {
    ...(yield* router.jobTarget(place, { ...route, guess: guess ?? route.guess })),
    id: newId(),
    replyTo: messageId,
    owner: undefined,
    session: { _tag: "New" },
    prompt: withContext({ text: route.prompt }, context),
    trigger: "⏰ at",
  }
  const label = gist(route.prompt, 48)
  const confirm = confirmScheduled(job, at, messageId, (when) =>
    lines(`⏳ Scheduled: it runs ${when}.`, untappable(label)),
  )
  return Effect.zipRight(scheduler.add({ job, at, label }), confirm)
})

const askWhich = Effect.fnUntraced(function* ({ place, message }: Call, sent: Sent, readings: ReadonlyArray<Reading>) {
  const id = newId()
  const timeZone = yield* configuredZone
  yield* (yield* undecided).set(place.at.chat, id, { ...sent, readings })
  const choices = readings.map(({ at, prompt }) => dotted(clockTime(at, timeZone), gist(prompt, 48)))
  yield* (yield* Delivery).post({
    to: place.at,
    replyTo: message.id,
    body: lines("Nothing is scheduled yet. Which do you mean?", ...choices.map((choice) => untappable(`• ${choice}`))),
    buttons: choices.map((choice, index) => [{ label: gist(choice, 60), data: `at:${index}:${id}` }]),
  })
})

export const at: Command = {
  name: "at",
  description: "Run a prompt later",
  onText: Effect.fnUntraced(function* (call) {
    const { readWhen } = yield* Effect.promise(() => import("./when.ts"))
    const now = yield* Clock.currentTimeMillis
    const readings = readWhen(call.args, now, yield* configuredZone)
    const [reading, other] = readings
    if (!reading) return yield* usage(FORM, EXAMPLES)
    const { id: messageId, replyTo, attachments } = call.message
    yield* refuseFiles(attachments)
    const named = yield* (yield* Router).resolve(call.place, { text: reading.prompt, replyTo })
    const route = yield* doubtPromptBranch(call, named)
    if (!route) return
    const replied = yield* pointedAt(call, { engine: route.engine.value, session: { _tag: "New" } })
    const context = withContext({ text: "", images: yield* downloadImages(attachments) }, replied)
    const sent = { messageId, replyTo, context }
    if (other && reading.prompt !== "") return yield* call.once(askWhich(call, sent, readings))
    if (reading.isDelay && reading.at - now < MINUTE) return yield* problem("Give a delay of a minute or more.")
    yield* call.once(yield* plan(call.place, sent, reading, route.guess))
  }),
  onTap: Effect.fnUntraced(function* ({ place, action, id, once }) {
    const waiting = yield* undecided
    const found = yield* waiting.get(place.at.chat, id)
    const reading = found?.readings[Number(action)]
    if (!found || !reading) return { toast: "That has been chosen already, or has lapsed.", removeButtons: true }
    yield* once(Effect.zipRight(waiting.remove(place.at.chat, id), yield* plan(place, found, reading)))
    return { removeButtons: true }
  }),
}
