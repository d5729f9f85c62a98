import { type Command, collection, newId, Origin, usage, words } from "@untether/bridge/api"
import type { Content } from "@untether/chat"
import { Effect, Schema } from "effect"
import { replyingTo } from "../destination.ts"
import { locate, requireAccess, type Site, siteOf } from "./access.ts"
import { Step, viewOf } from "./browse-view.ts"
import { sendPath } from "./get.ts"

/** Never changed once stored, so a button does what it did when it was shown, or nothing. */
const Shown = Schema.Struct({
  ...Origin.pick("machine", "project", "branch", "folder").fields,
  root: Schema.String,
  rows: Schema.Array(Schema.Array(Step)),
})
const shownViews = collection("browse", Shown, "7 days")

const LAPSED = { removeButtons: true, reply: "That listing has lapsed. Send `/browse` again." }

/** A path can be far longer than a button's data, so a button holds only its place in a stored view. */
const show = Effect.fnUntraced(function* (chat: string, { context, label, workspace, fence }: Site, step: Step) {
  const found = yield* workspace.browse({ ...fence, path: step.path, offset: step.offset })
  const { body, rows } = viewOf(label, found, step)
  const id = newId()
  const steps = rows.map((row) => row.map((choice) => choice.step))
  yield* (yield* shownViews).set(chat, id, { ...context, root: fence.root, rows: steps })
  const buttons = rows.map((row, y) =>
    row.map((choice, x) => ({ label: choice.label, data: `browse:${y}.${x}:${id}` })),
  )
  return { body, buttons } satisfies Content
})

export const browseCommand: Command = {
  name: "browse",
  description: "Look through the project's files",
  overtakable: true,
  listed: ({ chat }) => chat.files.enabled,

  onText: Effect.fnUntraced(function* ({ place, message, args }) {
    yield* requireAccess(place)
    const { site, rest } = yield* locate(place, { ...message, text: args })
    const [path = "", ...surplus] = yield* words(rest)
    if (surplus.length > 0) return yield* usage('/browse ["a path"]')
    return yield* show(place.at.chat, site, { action: "open", path })
  }),

  onTap: Effect.fnUntraced(function* (tap) {
    const { place, action, id } = tap
    yield* requireAccess(place)
    const shown = yield* (yield* shownViews).get(place.at.chat, id)
    const [y = -1, x = -1] = action.split(".").map(Number)
    const step = shown?.rows[y]?.[x]
    if (!shown || !step) return LAPSED
    const site = yield* siteOf(shown)
    if (site.fence.root !== shown.root || site.context.machine !== shown.machine) return LAPSED
    if (step.action === "open") return { replace: yield* show(place.at.chat, site, step) }
    yield* sendPath(site, step.path, replyingTo(tap))
    return { toast: "On its way." }
  }),
}
