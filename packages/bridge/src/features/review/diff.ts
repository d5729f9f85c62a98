import { basename } from "node:path"
import { Effect } from "effect"
import { type Command, usage } from "../../commands/command.ts"
import { Configuration } from "../../config/configuration.ts"
import { Delivery } from "../../delivery/delivery.ts"
import type { Parcel } from "../../delivery/parcel.ts"
import { Spool } from "../../delivery/spool.ts"
import { Router } from "../../routing/router.ts"
import type { Once } from "../../store/inbox.ts"
import { dotted } from "../../text/format.ts"
import { italic, type Piece, paragraphs, rich } from "../../text/rich.ts"
import type { Button } from "../../transport/transport.ts"
import type { Diff } from "../../workspace/snapshots/diff.ts"
import { Workspace } from "../../workspace/workspace.ts"
import type { TrackedTurn, Tracker } from "./tracker.ts"
import { undoButton } from "./undo.ts"
import { shortPatch, summary } from "./view.ts"

export const diffButton = (turnId: string): Button => ({ label: "Diff", data: `diff:show:${turnId}` })

interface Reader extends Pick<Parcel, "to" | "replyTo"> {
  readonly once: Once
}

const denied = Effect.gen(function* () {
  return (yield* (yield* Configuration).current).chat.files.deny_globs
})

const send = Effect.fnUntraced(function* (
  { once, ...envelope }: Reader,
  diff: Diff,
  { title, caveat, buttons }: { title: string; caveat?: Piece; buttons?: Parcel["buttons"] },
) {
  const short = shortPatch(diff)
  const parcels: Array<Parcel> = [{ ...envelope, body: paragraphs(summary(title, diff), caveat, short), buttons }]
  if (!short && diff.patch !== "") {
    const file = yield* (yield* Spool).text("changes.diff", diff.patch)
    parcels.push({ ...envelope, body: rich(""), file, silent: true })
  }
  yield* once((yield* Delivery).post(...parcels))
  return undefined
})

const ofTurn = Effect.fnUntraced(function* (reader: Reader, { id, title, doubt, before, after }: TrackedTurn) {
  const diff = yield* (yield* Workspace).diff({ before, after, denyGlobs: yield* denied })
  if (diff.files.length === 0) return "That turn changed no files. `/diff all` shows what is uncommitted."
  return yield* send(reader, diff, {
    title: dotted("Diff", title),
    caveat: doubt && italic(`${doubt}, so some of this may not be its work.`),
    buttons: doubt ? undefined : [[undoButton(id)]],
  })
})

export const diffCommand = (tracker: Tracker): Command => ({
  name: "diff",
  description: "What the last turn changed",
  onText: Effect.fnUntraced(function* ({ place, message, args, once }) {
    const reader = { to: place.at, replyTo: message.id, once }
    if (args === "") return yield* ofTurn(reader, yield* tracker.last(place.at))
    if (args.toLowerCase() !== "all") return yield* usage("/diff [all]")
    const { directory } = yield* (yield* Router).here(place)
    const diff = yield* (yield* Workspace).uncommitted({ root: directory, denyGlobs: yield* denied })
    if (diff.files.length === 0) return `Nothing is uncommitted in \`${directory}\`.`
    return yield* send(reader, diff, { title: dotted("Uncommitted", basename(directory)) })
  }),
  onTap: Effect.fnUntraced(function* ({ place, messageId, id, once }) {
    const reply = yield* ofTurn({ to: place.at, replyTo: messageId, once }, yield* tracker.find(place.at.chat, id))
    return reply === undefined ? {} : { reply }
  }),
})
