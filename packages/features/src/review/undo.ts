import { type Call, type Command, Delivery, newId, problem, Runs, type TapCall, usage } from "@untether/bridge/api"
import { bold, counted, dotted, lines, type Piece, paragraphs, sentence } from "@untether/chat"
import { type Restoration, sawNoChange, type TurnSnapshots, Workspace } from "@untether/machine"
import { Data, Effect, Option, Stream } from "effect"
import { underConfirmation, underUndone } from "./buttons.ts"
import type { Notes } from "./notes.ts"
import { answer, type Reader, readerOf } from "./reader.ts"
import { type Reversal, records, type TurnRecord } from "./records.ts"
import { requestFor, type Turns, whyNoSnapshots } from "./turns.ts"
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
  if (!turn.before || !turn.after) return stuck(whyNoSnapshots(turn))
  const found = yield* Effect.either((yield* Workspace).planUndo(yield* requestFor(turn)))
  if (found._tag === "Left") return found.left.reason === "failed" ? yield* found.left : stuck(found.left.message)
  const plan = found.right
  if (plan.files.length + plan.skipped.length === 0) return Prospect.Empty({ plan })
  if (turn.unsafeReason)
    return stuck(`${turn.unsafeReason}, so undoing it could cost other work. Ask the agent to take its changes back.`)
  return plan.files.length > 0
    ? Prospect.Undoable({ plan })
    : stuck("Nothing in that turn can be undone.", leftAlone(plan))
})

const mayNeedUndoing = ({ before, after, passed, usedNoTool }: TurnRecord) =>
  !passed && !usedNoTool && !(before && after && sawNoChange({ before, after }))

const requireQuiet = Effect.fnUntraced(function* (
  { after: { directory } }: TurnSnapshots,
  paths: ReadonlyArray<string>,
) {
  const others = (yield* Runs).all().flatMap(({ job, state }) => (state === "queued" ? [] : job.directory))
  if ((yield* (yield* Workspace).withinReach({ directory, paths, others })).length > 0)
    return yield* problem("A run is working in that directory now. Wait for it or `/cancel` it, then try again.")
})

/** Gives the id that its buttons carry. */
const keep = Effect.fnUntraced(function* (chat: string, reversal: Reversal) {
  const id = newId()
  yield* (yield* records).reversals.set(chat, id, reversal)
  return id
})

const heading = (words: string, { title, origin }: TurnRecord) =>
  bold(dotted(words, title, origin?.branch && `@${origin.branch}`))

/** Asks for the confirmation, or says why there is none to ask for. */
const present = Effect.fnUntraced(function* (reader: Reader, turn: TurnRecord, prospect: Prospect) {
  const { origin } = turn
  if (prospect._tag === "Stuck")
    return yield* answer(reader, [{ body: lines(heading("No undo", turn), prospect.why), origin }])
  const { plan } = prospect
  if (prospect._tag === "Empty")
    return yield* answer(reader, [{ body: paragraphs("There is nothing to undo.", leftAlone(plan)), origin }])
  const paths = plan.files.map(({ path }) => path)
  yield* requireQuiet(yield* requestFor(turn), paths)
  const buttons = underConfirmation(yield* keep(reader.to.chat, { way: "undo", turnId: turn.id, paths }))
  const body = paragraphs(lines(heading("Undo this turn?", turn), planned(plan)), leftAlone(plan))
  yield* answer(reader, [{ body, buttons, origin }])
})

const offer = (reader: Reader, turn: TurnRecord) =>
  Effect.flatMap(prospectOf(turn), (prospect) => present(reader, turn, prospect))

export const undoCommand = (turns: Turns, notes: Notes): Command => {
  /** Offers the newest turn that has changes left. One that cannot be undone is explained once, and then passed. */
  const walkBack = Effect.fnUntraced(function* (call: Call) {
    const { at } = call.place
    const reader = readerOf(call)
    const last = yield* turns.last(at)
    const newest = yield* turns.backFrom(at.chat, last).pipe(
      Stream.filter(mayNeedUndoing),
      Stream.mapEffect((turn) => Effect.map(prospectOf(turn), (prospect) => ({ turn, prospect }))),
      Stream.filter(({ prospect }) => prospect._tag !== "Empty"),
      Stream.runHead,
    )
    if (Option.isNone(newest))
      return yield* last.passed
        ? answer(reader, [{ body: sentence("There is nothing to undo.") }])
        : offer(reader, last)
    const { turn, prospect } = newest.value
    if (prospect._tag !== "Stuck") return yield* present(reader, turn, prospect)
    const why = paragraphs(prospect.why, turn.previous !== undefined && FURTHER_BACK)
    const once: Reader["once"] = (sending) =>
      reader.once(Effect.zipRight(turns.setPassed(at.chat, turn, true), sending))
    yield* present({ ...reader, once }, turn, Prospect.Stuck({ why }))
  })

  const carryOut = Effect.fnUntraced(function* ({ place, messageId, id, once }: TapCall) {
    const { chat } = place.at
    const { reversals } = yield* records
    const reversal = yield* reversals.get(chat, id)
    if (!reversal) return LAPSED
    const { way } = reversal
    const turn = yield* turns.find(chat, reversal.turnId)
    const request = yield* requestFor(turn)
    yield* requireQuiet(request, reversal.paths)
    const outcome = yield* (yield* Workspace)[way]({ ...request, paths: reversal.paths })
    // Not `outcome.files`: a tap that is handled again after a crash finds some of its work done.
    const skipped = new Set(outcome.skipped.map(({ path }) => path))
    const paths = reversal.paths.filter((path) => !skipped.has(path))

    yield* Effect.gen(function* () {
      const changed = paths.length > 0
      const title = changed
        ? `${way === "undo" ? "Undone" : "Redone"}: ${counted(paths.length, "file")}`
        : "Nothing was changed"
      const body = paragraphs(lines(heading(title, turn), named(paths)), leftAlone(outcome))
      // A redo that left files out can be tried again, since the snapshot may hold their only copy.
      const undone = way === "undo" ? paths : [...skipped]
      const redo = undone.length > 0 && (yield* keep(chat, { ...reversal, way: "redo", paths: undone }))
      const buttons = redo ? underUndone(redo, turn.id) : undefined
      if (changed) yield* notes.add(turn, { ...reversal, paths })
      if (changed) yield* turns.setPassed(chat, turn, way === "undo")
      yield* reversals.remove(chat, id)
      yield* (yield* Delivery).post({ to: place.at, edits: messageId, body, buttons, origin: turn.origin })
    }).pipe(once)
    return {}
  })

  return {
    name: "undo",
    description: "Take back a turn's changes",
    onText: Effect.fnUntraced(function* (call) {
      const { place, message, args } = call
      if (args !== "") return yield* usage("/undo")
      if (!message.replyTo) return yield* walkBack(call)
      yield* offer(readerOf(call), yield* turns.repliedTo(place.at.chat, message.replyTo.id))
    }),
    onTap: Effect.fnUntraced(function* (tap) {
      const { chat } = tap.place.at
      if (tap.action === "go") return yield* carryOut(tap)
      if (tap.action === "ask") return yield* Effect.as(offer(readerOf(tap), yield* turns.find(chat, tap.id)), {})
      return (yield* (yield* records).reversals.take(chat, tap.id)) ? { replace: "Kept. Nothing was changed." } : LAPSED
    }),
  }
}
