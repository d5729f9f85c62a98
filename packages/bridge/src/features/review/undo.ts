import { Effect } from "effect"
import { type Command, type TapCall, usage } from "../../commands/command.ts"
import { Delivery } from "../../delivery/delivery.ts"
import { newId } from "../../ids.ts"
import { problem } from "../../problem.ts"
import { overlaps } from "../../runs/neighbours.ts"
import { RunQueue } from "../../runs/queue.ts"
import { counted, dotted } from "../../text/format.ts"
import { bold, lines, paragraphs } from "../../text/rich.ts"
import type { Button } from "../../transport/transport.ts"
import { Workspace } from "../../workspace/workspace.ts"
import type { Notes } from "./notes.ts"
import { type Reversal, records } from "./records.ts"
import type { TrackedTurn, Tracker } from "./tracker.ts"
import { leftAlone, named, planned } from "./view.ts"

/** It only asks for the confirmation. */
export const undoButton = (turnId: string): Button => ({ label: "Undo…", data: `undo:ask:${turnId}` })

const LAPSED = { toast: "That has been settled already, or has lapsed." }

const requireQuiet = Effect.fnUntraced(function* ({ after }: TrackedTurn) {
  const busy = (yield* RunQueue).all().flatMap(({ job, state }) => (state === "queued" ? [] : job.directory))
  if (yield* overlaps(after.directory, busy))
    return yield* problem("A run is working in that directory now. Wait for it or `/cancel` it, then try again.")
})

/** Gives the id that its buttons carry. */
const keep = Effect.fnUntraced(function* (chat: string, reversal: Reversal) {
  const id = newId()
  yield* (yield* records).reversals.set(chat, id, reversal)
  return id
})

const confirmation = Effect.fnUntraced(function* (chat: string, turn: TrackedTurn) {
  if (turn.doubt && turn.before.tree !== turn.after.tree)
    return yield* problem(`${turn.doubt}, so undoing it could cost other work. Ask the agent to take its changes back.`)
  yield* requireQuiet(turn)
  const plan = yield* (yield* Workspace).planUndo({ before: turn.before, after: turn.after })
  if (plan.files.length === 0) return paragraphs("There is nothing to undo in that turn.", leftAlone(plan))
  const id = yield* keep(chat, { way: "undo", turnId: turn.id, paths: plan.files.map(({ path }) => path) })
  const buttons: ReadonlyArray<Button> = [
    { label: "Undo", data: `undo:go:${id}`, style: "danger" },
    { label: "Keep", data: `undo:keep:${id}` },
  ]
  const body = paragraphs(lines(bold(dotted("Undo this turn?", turn.title)), planned(plan)), leftAlone(plan))
  return { body, buttons: [buttons] }
})

export const undoCommand = (tracker: Tracker, notes: Notes): Command => {
  const carryOut = Effect.fnUntraced(function* ({ place, messageId, id, once }: TapCall) {
    const { chat } = place.at
    const { reversals } = yield* records
    const reversal = yield* reversals.get(chat, id)
    if (!reversal) return LAPSED
    const { way } = reversal
    const turn = yield* tracker.find(chat, reversal.turnId)
    yield* requireQuiet(turn)
    const outcome = yield* (yield* Workspace)[way]({ before: turn.before, after: turn.after, paths: reversal.paths })
    // Not `outcome.files`: a tap that is handled again after a crash finds some of its work done.
    const skipped = new Set(outcome.skipped.map(({ path }) => path))
    const paths = reversal.paths.filter((path) => !skipped.has(path))

    yield* Effect.gen(function* () {
      const changed = paths.length > 0
      const title = changed
        ? `${way === "undo" ? "Undone" : "Redone"}: ${counted(paths.length, "file")}`
        : "Nothing was changed"
      const body = paragraphs(lines(bold(dotted(title, turn.title)), named(paths)), leftAlone(outcome))
      const redo = changed && way === "undo" && (yield* keep(chat, { ...reversal, way: "redo", paths }))
      const buttons = redo ? [[{ label: "Redo", data: `undo:go:${redo}` }]] : undefined
      if (changed) yield* notes.add(turn, { ...reversal, paths })
      yield* reversals.remove(chat, id)
      yield* (yield* Delivery).post({ to: place.at, edits: messageId, body, buttons })
    }).pipe(once)
    return {}
  })

  return {
    name: "undo",
    description: "Take back the last turn's changes",
    onText: Effect.fnUntraced(function* ({ place, args }) {
      if (args !== "") return yield* usage("/undo")
      return yield* confirmation(place.at.chat, yield* tracker.last(place.at))
    }),
    onTap: Effect.fnUntraced(function* (tap) {
      const { chat } = tap.place.at
      if (tap.action === "go") return yield* carryOut(tap)
      if (tap.action === "ask") return { reply: yield* confirmation(chat, yield* tracker.find(chat, tap.id)) }
      return (yield* (yield* records).reversals.take(chat, tap.id)) ? { replace: "Kept. Nothing was changed." } : LAPSED
    }),
  }
}
