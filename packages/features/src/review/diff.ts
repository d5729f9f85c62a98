import { basename } from "node:path"
import { type Command, type OutgoingMessage, Router, Spool, usage } from "@untether/bridge/api"
import { dotted, italic, type Piece, paragraphs, rich, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { type Diff, Workspace } from "@untether/machine"
import { Effect } from "effect"
import { underDiff } from "./buttons.ts"
import { answer, type Reader, readerOf } from "./reader.ts"
import type { TurnRecord } from "./records.ts"
import { requestFor, type Turns } from "./turns.ts"
import { notCompared, shortPatch, summary } from "./view.ts"

const denied = Effect.gen(function* () {
  return (yield* (yield* Configuration).current).chat.files.deny_globs
})

interface Frame extends Pick<OutgoingMessage, "buttons" | "origin"> {
  readonly title: string
  /** Said when nothing differs, and all was compared. */
  readonly allClear: string
  readonly caveat?: Piece
}

const send = Effect.fnUntraced(function* (reader: Reader, diff: Diff, frame: Frame) {
  const { title, allClear, caveat, buttons, origin } = frame
  if (diff.files.length === 0) {
    const doubtful = notCompared(diff)
    const body = doubtful ? paragraphs("What could be compared is the same.", doubtful) : sentence(allClear)
    return yield* answer(reader, [{ body, origin }])
  }
  const short = shortPatch(diff)
  const file = !short && diff.patch !== "" && (yield* (yield* Spool).text("changes.diff", diff.patch))
  yield* answer(reader, [
    { body: paragraphs(summary(title, diff), caveat, short), buttons, origin },
    ...(file ? [{ body: rich(""), file, silent: true, origin }] : []),
  ])
})

const ofTurn = Effect.fnUntraced(function* (reader: Reader, turn: TurnRecord) {
  const { id, title, unsafeReason, caution = unsafeReason, origin } = turn
  const diff = yield* (yield* Workspace).diff({ ...(yield* requestFor(turn)), denyGlobs: yield* denied })
  yield* send(reader, diff, {
    title: dotted("Diff", title),
    allClear: "That turn changed no files. `/diff all` shows what is uncommitted.",
    caveat: caution && italic(`${caution}, so some of this may not be its work.`),
    buttons: unsafeReason ? undefined : underDiff(id),
    origin,
  })
})

const ofDirectory = Effect.fnUntraced(function* (reader: Reader, root: string, origin?: OutgoingMessage["origin"]) {
  const request = { root, denyGlobs: yield* denied }
  yield* send(reader, yield* (yield* Workspace).uncommitted(request), {
    title: dotted("Uncommitted", basename(root)),
    allClear: `Nothing is uncommitted in \`${root}\`.`,
    origin,
  })
})

export const diffCommand = (turns: Turns): Command => ({
  name: "diff",
  description: "What the last turn changed",
  onText: Effect.fnUntraced(function* (call) {
    const { place, message, args } = call
    if (args === "") {
      const turn = yield* message.replyTo ? turns.repliedTo(place.at.chat, message.replyTo.id) : turns.last(place.at)
      return yield* ofTurn(readerOf(call), turn)
    }
    if (args.toLowerCase() !== "all") return yield* usage("/diff [all]")
    const router = yield* Router
    const routed = yield* router.resolve(place, { text: "", replyTo: message.replyTo })
    const origin = message.replyTo && (yield* turns.originOf(place.at.chat, message.replyTo.id))
    yield* ofDirectory(readerOf(call), (yield* router.target(place, routed)).directory, origin)
  }),
  onTap: Effect.fnUntraced(function* (tap) {
    const turn = yield* turns.find(tap.place.at.chat, tap.id)
    if (tap.action !== "all") return yield* ofTurn(readerOf(tap), turn)
    yield* ofDirectory(readerOf(tap), (yield* requestFor(turn)).after.directory, turn.origin)
  }),
})
