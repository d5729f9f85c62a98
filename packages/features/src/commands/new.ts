import {
  type Call,
  type Command,
  Delivery,
  downloadImages,
  Extensions,
  Machines,
  ownerOf,
  PendingContext,
  Runs,
  refuseFiles,
  SessionStore,
  startAhead,
  startPrompt,
  tenantOf,
} from "@untether/bridge/api"
import { counted } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { scheduledAt, withScheduled } from "../schedule/waiting.ts"

/** With no words, they wait for the next message. */
const keepPictures = Effect.fnUntraced(function* (call: Call) {
  const images = yield* downloadImages(call.message.attachments)
  if (images.length > 0) yield* (yield* PendingContext).add(call, { text: "", images })
})

export const startAnew: Command = {
  name: "new",
  description: "Start a new session",
  onText: Effect.fnUntraced(function* (call) {
    const { place, message, args } = call
    const { chat } = place.at
    yield* refuseFiles(message.attachments)
    const begin = startPrompt(call, { text: args, session: { _tag: "New" }, steer: false })
    const owner = ownerOf(yield* (yield* Configuration).current, place)
    if (owner === undefined)
      return args
        ? yield* begin
        : yield* Effect.as(
            keepPictures(call),
            "Each message here starts a new session already. Reply to an answer to continue that one.",
          )

    const sessions = yield* SessionStore
    const runs = (yield* Runs).all().filter(({ job }) => job.place.at.chat === chat && job.owner === owner)
    for (const run of runs) {
      yield* (yield* Runs).detach(run)
      yield* (yield* Runs).cancel(run)
    }
    const dropped = yield* (yield* Extensions).each((hooks) => hooks.drop?.("new", place))
    yield* sessions.forget({ chat, owner })
    yield* startAhead(place)
    const tenant = tenantOf({ place, owner })
    yield* (yield* Delivery).background((yield* Machines).askEach(({ calls }) => calls.CloseIdle({ tenant })))

    const stopped = [...(runs.length > 0 ? [counted(runs.length, "run")] : []), ...dropped]
    const swept = `🧹 ${stopped.length > 0 ? `Stopped ${stopped.join(" and ")}. ` : ""}`
    const said = `${swept}${args ? "This" : "Your next message"} starts a new session.`
    const content = withScheduled(said, yield* scheduledAt(place.at))
    if (args === "") return yield* Effect.as(keepPictures(call), content)
    yield* (yield* Delivery).post({ ...content, to: place.at, replyTo: message.id, silent: true })
    return yield* begin
  }),
}
