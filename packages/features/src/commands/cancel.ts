import {
  type Call,
  type Command,
  Delivery,
  Machines,
  origins,
  type Run,
  Runs,
  type ScheduledWork,
  tenantOf,
} from "@untether/bridge/api"
import { counted, lines, sameAddress, untappable } from "@untether/chat"
import { Effect } from "effect"
import { cancelDeskHere, cancelDeskOf, cancelDeskTapped } from "../desk/cancel.ts"
import { scheduledAt, scheduledIn, withScheduled } from "../schedule/waiting.ts"
import { runningIn } from "./running.ts"

const OVER = "That run has ended already."

const stop = (run: Run) => Effect.flatMap(Runs, (runs) => runs.cancel(run))

/** Drops scheduled work, and names it. */
const drop = (scheduled: ReadonlyArray<ScheduledWork>) =>
  Effect.as(
    Effect.forEach(scheduled, ({ cancel }) => cancel?.drop ?? Effect.void),
    lines(...scheduled.map(({ text }) => untappable(`Cancelled: ${text}`))),
  )

const cancelRepliedTo = Effect.fnUntraced(function* ({ place, message, once }: Call, messageId: string) {
  const { chat } = place.at
  const origin = yield* (yield* origins).get(chat, messageId)
  const run = (yield* Runs)
    .all()
    .find(({ job }) => job.id === origin?.runId || (job.place.at.chat === chat && job.replyTo === messageId))
  if (run) return yield* stop(run)
  const running = (yield* runningIn(chat)).find(({ messageIds }) => messageIds.includes(messageId))
  if (running) return yield* running.cancel
  if (yield* cancelDeskOf(chat, origin)) return

  const meant = (yield* scheduledIn(chat)).filter(
    ({ cancel, ...work }) => cancel && (cancel.id === origin?.runId || work.messageId === messageId),
  )
  if (meant.length === 0) return withScheduled(OVER, yield* scheduledAt(place.at))
  const delivery = yield* Delivery
  yield* once(Effect.flatMap(drop(meant), (said) => delivery.say(place.at, said, { replyTo: message.id })))
})

const cancelHere = Effect.fnUntraced(function* (call: Call) {
  const { place } = call
  const runs = (yield* Runs).all().filter(({ job, status }) => sameAddress(job.place.at, place.at) && !status.stop)
  const others = (yield* runningIn(place.at.chat)).filter(({ at }) => sameAddress(at, place.at))
  const here = [...runs.map(stop), ...others.map(({ cancel }) => cancel)]
  if (here.length > 1)
    return `${here.length} runs are under way or queued here. Reply to one with /cancel, or tap its cancel button.`
  const [only] = here
  if (only) yield* only
  const scheduled = yield* scheduledAt(place.at)
  if (only) return scheduled.length > 0 ? withScheduled(undefined, scheduled) : undefined
  const atDesk = yield* cancelDeskHere(call)
  if (atDesk) return atDesk === true ? undefined : atDesk

  const asked = yield* (yield* Machines).askEach(({ calls }) => calls.CloseIdle({ tenantPrefix: tenantOf({ place }) }))
  const closed = asked.reduce((sum, { answer = 0 }) => sum + answer, 0)
  const said =
    closed > 0
      ? `Closed ${counted(closed, "idle session")}, which can still be resumed. Any timer there has ended, and any background task that you had not kept.`
      : "There is nothing to stop here."
  return withScheduled(closed === 0 && scheduled.length > 0 ? "Nothing is running here." : said, scheduled)
})

export const cancel: Command = {
  name: "cancel",
  description: "Stop the run",
  bare: true,
  onText: (call) => (call.message.replyTo ? cancelRepliedTo(call, call.message.replyTo.id) : cancelHere(call)),
  onTap: Effect.fnUntraced(function* (tap) {
    const { place, messageId, action, id, once } = tap
    if (action === "desk") return yield* cancelDeskTapped(tap)
    const { at } = place
    const run = (yield* Runs).all().find(({ job }) => job.id === id && job.place.at.chat === at.chat)
    if (run) return yield* Effect.as(stop(run), { toast: "Stopping…" })
    // Progress that a crash kept from being recorded would otherwise keep its button for ever.
    if (action === "run")
      return { toast: OVER, removeButtons: (yield* (yield* origins).get(at.chat, messageId)) === undefined }

    const meant = (yield* scheduledIn(at.chat)).filter(({ cancel }) => cancel?.id === id)
    const isOwnButton = action === "scheduled"
    if (meant.length === 0) return { toast: "That is no longer scheduled.", removeButtons: isOwnButton }
    // A list stays as it is, or a double tap would land on the next one's button.
    const where = isOwnButton ? { edits: messageId } : { replyTo: messageId, silent: true }
    const delivery = yield* Delivery
    yield* once(Effect.flatMap(drop(meant), (said) => delivery.say(at, said, where)))
    return { toast: "Cancelled." }
  }),
}
