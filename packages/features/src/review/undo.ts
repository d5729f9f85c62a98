import { type Call, type Command, Delivery, type TapCall, usage } from "@untether/bridge/api"
import { bold, counted, dotted, lines, type Piece, paragraphs, sentence, untappable } from "@untether/chat"
import type { Restoration } from "@untether/machine"
import { Data, Effect, Option, Stream } from "effect"
import { beneath, sayingIfAway } from "../away.ts"
import { alongWith, type Destination, post, replyingTo } from "../destination.ts"
import { underConfirmation } from "./buttons.ts"
import { records, type TurnRecord } from "./records.ts"
import { keep, pathsIn, type Reverser } from "./reverse.ts"
import { folderOfTurn, mayHaveChanges, neededNoSnapshot, type Turns } from "./turns.ts"
import { isEmpty, leftByAll, planUndo, requireQuiet } from "./undo-plan.ts"
import { leftAlone, named, planned } from "./view.ts"

const LAPSED = { toast: "That has been settled already, or has lapsed." }
const FURTHER_BACK = sentence("Send `/undo` again to go further back.")

type Prospect = Data.TaggedEnum<{
  Undoable: { readonly plan: Restoration }
  /** It changed files, or may have, but none can be taken back. */
  Stuck: { readonly why: Piece }
  /** It changed no files, or they are all as they were again. */
  Empty: { readonly plan: Restoration }
}>
const Prospect = Data.taggedEnum<Prospect>()

const prospectOf = Effect.fnUntraced(function* (turn: TurnRecord) {
  const stuck = (why: string, more?: Piece): Prospect => Prospect.Stuck({ why: paragraphs(sentence(why), more) })
  if (neededNoSnapshot(turn)) return Prospect.Empty({ plan: leftByAll([]) })
  const found = yield* planUndo(turn)
  if (found._tag === "Left") return stuck(found.left)
  const plan = found.right
  if (isEmpty(plan)) return Prospect.Empty({ plan })
  return plan.files.length > 0
    ? Prospect.Undoable({ plan })
    : stuck("Nothing in that turn can be undone.", leftAlone(plan))
})

const heading = (words: string, { title, origin }: TurnRecord) =>
  bold(untappable(dotted(words, title, origin?.branch && `@${origin.branch}`)))

/** Asks for the confirmation, or says why there is none to ask for. */
const present = Effect.fnUntraced(function* (destination: Destination, turn: TurnRecord, prospect: Prospect) {
  const { origin } = turn
  if (prospect._tag === "Stuck")
    return yield* post(destination, { body: lines(heading("No undo", turn), prospect.why), origin })
  const { plan } = prospect
  if (prospect._tag === "Empty")
    return yield* post(destination, { body: paragraphs("There is nothing to undo.", leftAlone(plan)), origin })
  const paths = plan.files.map(({ path }) => path)
  yield* requireQuiet(yield* folderOfTurn(turn), paths)
  const buttons = underConfirmation(yield* keep(destination.to.chat, { way: "undo", turnId: turn.id, paths }))
  const body = paragraphs(lines(heading("Undo this turn?", turn), planned(plan)), leftAlone(plan))
  yield* post(destination, { body, buttons, origin })
})

const offer = (destination: Destination, turn: TurnRecord) =>
  Effect.flatMap(prospectOf(turn), (prospect) => present(destination, turn, prospect))

export const undoCommand = (turns: Turns, reverser: Reverser): Command => {
  /** Offers the newest turn that has changes left. One that cannot be undone is explained once, and then passed. */
  const walkBack = Effect.fnUntraced(function* (call: Call) {
    const { at } = call.place
    const destination = replyingTo(call)
    const last = yield* turns.last(at)
    const newest = yield* turns.backFrom(at.chat, last).pipe(
      Stream.filter((turn) => !turn.passed && mayHaveChanges(turn)),
      Stream.mapEffect((turn) => Effect.map(prospectOf(turn), (prospect) => ({ turn, prospect }))),
      Stream.filter(({ prospect }) => prospect._tag !== "Empty"),
      Stream.runHead,
    )
    if (Option.isNone(newest))
      return yield* last.passed
        ? post(destination, { body: sentence("There is nothing to undo.") })
        : offer(destination, last)
    const { turn, prospect } = newest.value
    if (prospect._tag !== "Stuck") return yield* present(destination, turn, prospect)
    const why = paragraphs(prospect.why, turn.previous !== undefined && FURTHER_BACK)
    const pass = turns.update(at.chat, turn, { passed: true })
    yield* present(alongWith(destination, pass), turn, Prospect.Stuck({ why }))
  })

  const carryOut = Effect.fnUntraced(function* (tap: TapCall) {
    const { place, messageId, id, once } = tap
    const { chat } = place.at
    const { reversals } = yield* records
    const reversal = yield* reversals.get(chat, id)
    if (!reversal) return LAPSED
    const turn = yield* turns.find(chat, reversal.turnId)
    yield* requireQuiet(yield* folderOfTurn(turn), pathsIn(reversal))
    const carried = yield* reverser
      .restore(chat, reversal, (soFar) => reversals.set(chat, id, soFar))
      .pipe(sayingIfAway(turn, beneath(tap)))

    yield* Effect.gen(function* () {
      const { paths, left, buttons } = yield* reverser.record(chat, carried)
      const title =
        paths.length > 0
          ? `${reversal.way === "undo" ? "Undone" : "Redone"}: ${counted(paths.length, "file")}`
          : "Nothing was changed"
      const wayBack =
        reversal.rerunId !== undefined && "Reply to this message to go on from where those turns left off."
      const body = paragraphs(lines(heading(title, turn), named(paths)), leftAlone(left), wayBack)
      yield* reversals.remove(chat, id)
      yield* (yield* Delivery).post({ to: place.at, edits: messageId, body, buttons, origin: turn.origin })
    }).pipe(once)
    return {}
  })

  return {
    name: "undo",
    description: "Take back a turn's changes",
    overtakable: true,
    onText: Effect.fnUntraced(function* (call) {
      const { place, message, args } = call
      if (args !== "") return yield* usage("/undo")
      if (!message.replyTo) return yield* walkBack(call)
      yield* offer(replyingTo(call), yield* turns.repliedTo(place.at.chat, message.replyTo.id))
    }),
    onTap: Effect.fnUntraced(function* (tap) {
      const { chat } = tap.place.at
      if (tap.action === "go") return yield* carryOut(tap)
      if (tap.action === "ask") return yield* Effect.as(offer(replyingTo(tap), yield* turns.find(chat, tap.id)), {})
      return (yield* (yield* records).reversals.take(chat, tap.id)) ? { replace: "Kept. Nothing was changed." } : LAPSED
    }),
  }
}
