import { type Call, type Command, Extensions, Machine, origins, type Run, Runs, tenantOf } from "@untether/bridge/api"
import { counted, sameAddress } from "@untether/chat"
import { Effect } from "effect"

const OVER = "That run has ended already."

const stop = (run: Run) => Effect.flatMap(Runs, (runs) => runs.cancel(run))

const cancelRepliedTo = Effect.fnUntraced(function* ({ place }: Call, messageId: string) {
  const origin = yield* (yield* origins).get(place.at.chat, messageId)
  const run = (yield* Runs)
    .all()
    .find(({ job }) => job.id === origin?.runId || (job.place.at.chat === place.at.chat && job.replyTo === messageId))
  return run ? yield* stop(run) : OVER
})

const cancelHere = Effect.fnUntraced(function* ({ place }: Call) {
  const here = (yield* Runs).all().filter(({ job, status }) => sameAddress(job.place.at, place.at) && !status.stop)
  if (here.length > 1)
    return `${here.length} runs are under way or queued here. Reply to one with /cancel, or tap its cancel button.`
  const dropped = yield* (yield* Extensions).each((hooks) => hooks.drop?.("cancel", place))
  const [only] = here
  if (only) yield* stop(only)
  const closed = only ? 0 : yield* (yield* Machine).CloseIdle({ tenantPrefix: tenantOf({ place }) })
  const said = [
    dropped.length > 0 && `Dropped ${dropped.join(" and ")}.`,
    closed > 0 && `Closed ${counted(closed, "idle session")}, which can still be resumed.`,
  ]
  return said.filter(Boolean).join(" ") || (only ? undefined : "There is nothing to stop here.")
})

export const cancel: Command = {
  name: "cancel",
  description: "Stop the run",
  onText: (call) => (call.message.replyTo ? cancelRepliedTo(call, call.message.replyTo.id) : cancelHere(call)),
  onTap: Effect.fnUntraced(function* ({ place, id }) {
    const run = (yield* Runs).all().find(({ job }) => job.id === id && job.place.at.chat === place.at.chat)
    if (run) yield* stop(run)
    return { toast: run ? "Stopping…" : OVER }
  }),
}
