import { type Call, type Command, words } from "@untether/bridge/api"
import { italic, sentence } from "@untether/chat"
import { Effect, Either } from "effect"
import { type Destination, post, replyingTo } from "../destination.ts"
import { underDiff } from "./buttons.ts"
import { folderMeant } from "./folder.ts"
import type { TurnRecord } from "./records.ts"
import { narrow, type Subject, show, showNarrowed, turnPage } from "./show.ts"
import { NO_CHANGES } from "./source.ts"
import { neededNoSnapshot, requestFor, type Turns } from "./turns.ts"

const ofTurn = Effect.fnUntraced(function* (turn: TurnRecord) {
  const { id, title, unsafeReason, caution = unsafeReason, origin = {} } = turn
  return {
    source: { _tag: "Turn", ...(yield* requestFor(turn)), title },
    origin,
    caveat: caution && italic(`${caution}, so some of this may not be its work.`),
    buttons: unsafeReason ? undefined : underDiff(id),
  } satisfies Subject
})

const showTurn = Effect.fnUntraced(function* (destination: Destination, turn: TurnRecord) {
  if (neededNoSnapshot(turn)) return yield* post(destination, { body: sentence(NO_CHANGES), origin: turn.origin })
  yield* show(destination, yield* ofTurn(turn))
})

export const diffCommand = (turns: Turns): Command => {
  const ofFolder = Effect.fnUntraced(function* (call: Call, _tag: "Uncommitted" | "Branch") {
    const { directory, origin } = yield* folderMeant(call)
    return { source: { _tag, directory, project: origin.project, branch: origin.branch }, origin } satisfies Subject
  })

  const turnMeant = ({ place, message: { replyTo } }: Call) =>
    replyTo ? turns.repliedTo(place.at.chat, replyTo.id) : turns.last(place.at)

  return {
    name: "diff",
    description: "What the last turn changed, or the whole branch",
    overtakable: true,
    onText: Effect.fnUntraced(function* (call) {
      const destination = replyingTo(call)
      const [, word, typed = ""] = /^(?:(all|branch)(?:\s+|$))?(.*)$/is.exec(call.args) ?? []
      const folder = ofFolder(call, word?.toLowerCase() === "all" ? "Uncommitted" : "Branch")
      if (typed === "")
        return yield* word ? show(destination, yield* folder) : showTurn(destination, yield* turnMeant(call))
      // A name with a space or an apostrophe in it is seldom quoted.
      const paths = [typed, ...Either.getOrElse(words(typed), () => [])]
      const inFolder = Effect.flatMap(folder, (subject) => narrow(subject, paths))
      const inTurn = Effect.flatMap(Effect.flatMap(turnMeant(call), ofTurn), (subject) => narrow(subject, paths))
      const changedInTurn = Effect.filterOrFail(inTurn, ({ diff }) => diff.files.length > 0)
      yield* showNarrowed(destination, typed, yield* word ? inFolder : Effect.orElse(changedInTurn, () => inFolder))
    }),
    onTap: Effect.fnUntraced(function* (tap) {
      if (tap.action !== "show" && tap.action !== "all") return yield* turnPage(tap)
      const subject = yield* ofTurn(yield* turns.find(tap.place.at.chat, tap.id))
      const { source, origin } = subject
      const all: Subject = { source: { _tag: "Uncommitted", directory: source.after.directory }, origin }
      yield* show(replyingTo(tap), tap.action === "all" ? all : subject)
    }),
  }
}
