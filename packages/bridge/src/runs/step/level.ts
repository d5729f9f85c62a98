import { allowsLess } from "@untether/core"
import type { Allowance } from "../../routing/job.ts"
import type { RunState, Stop } from "../state/state.ts"
import { andThen, type Input, type Step, Task } from "./messages.ts"
import { reconsider, withdraw } from "./requests.ts"

/** The prompt that takes a turn up again at its new level. */
export const CARRY_ON =
  "You were stopped only so that the user could change your permission level. Nothing was denied. Carry on from where you were, and run again any step that was cut short."

export const LOWERED: Stop = {
  outcome: "cancelled",
  note: "The agent began this by itself, and permissions were lowered since. Send a message to go on.",
}

/** Whether anything that ran unasked would now ask. */
export const isLowered = (state: RunState, { permissions, strict, askEdits }: Allowance): boolean =>
  allowsLess(permissions, state.permissions ?? "plan") ||
  (askEdits && !state.askEdits) ||
  (strict && !state.strict && permissions === "ask")

/** A turn takes its new level at once if its engine can. Otherwise it is stopped, and goes on at that level. */
export const levelChanged = (before: RunState, change: Extract<Input, { _tag: "LevelChanged" }>): Step => {
  const { turnId, allowance, settings, taken } = change
  const { turn } = before
  if (!turn || before.stop || before.atDesk) return { state: before }
  const lowered = isLowered(before, allowance)
  const state = lowered ? { ...before, restAllowed: undefined } : before
  if (taken) return { ...reconsider({ ...state, ...allowance, settings }), store: true }
  const halt = [Task.StopTurn({ turnId })]
  // Only a prompt can open such a session again, and there is none to go on with.
  if (state.unprompted) return lowered ? { state: { ...state, stop: LOWERED }, tasks: halt } : { state }
  const stopped = andThen({ state: { ...state, turn: { ...turn, outdated: true } }, tasks: halt }, (next) =>
    withdraw(next, next.requests, `↪️ Going on at the ${allowance.permissions} level`),
  )
  return { ...stopped, store: true }
}
