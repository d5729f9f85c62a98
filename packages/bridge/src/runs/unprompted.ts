import { afterPlan, allowsLess, startingLevel } from "@untether/core"
import type { UnpromptedTurn } from "@untether/machine"
import { Clock, Effect, Schema } from "effect"
import { problem } from "../problem.ts"
import { deskPlace } from "../routing/desk-place.ts"
import { Job, sequel } from "../routing/job.ts"
import type { MachineRef } from "../store/keys.ts"
import { levelNow } from "./level.ts"
import { Checkpoint, type RunState } from "./state/state.ts"
import { LOWERED } from "./step/level.ts"
import { TurnContexts } from "./turn-contexts.ts"

const TurnContext = Schema.parseJson(
  Schema.Struct({ ...Checkpoint.pick("lane", "settings", "permissions", "strict", "askEdits").fields, job: Job }),
)

/** What a turn that the engine starts by itself inherits from this run, which may be long gone by then. */
export const encodeTurnContext = (state: RunState): string =>
  Schema.encodeSync(TurnContext)({ ...state, job: sequel(state.job, "", "") })

const deskRun = Effect.fnUntraced(function* (
  { machine }: MachineRef,
  { turnId: id, sessionId = "" }: UnpromptedTurn,
  { engine, cwd, prompt, workingMillis }: NonNullable<UnpromptedTurn["desk"]>,
) {
  const found = yield* deskPlace({ machine, engine, sessionId, cwd })
  if (!found)
    return yield* problem("A terminal outside any project has no chat to go to. Set `desk.owner_id` in the config.")
  const session = { _tag: "Given", sessionId } as const
  const job: Job = {
    id,
    place: found.place,
    ...found.context,
    machine,
    engine,
    directory: cwd,
    session,
    prompt: { text: prompt },
  }
  const state: RunState = {
    ...{ job, sessionId, phase: "working", unprompted: true, atDesk: true, promptAccepted: true, requests: [] },
    startedAt: (yield* Clock.currentTimeMillis) - workingMillis,
    turn: { id, sent: 0, seen: 0 },
  }
  return state
})

/** The run for a turn that the engine has begun by itself, or at a word from its terminal. It has the turn's id. */
export const unpromptedRun = Effect.fnUntraced(function* (from: MachineRef, turn: UnpromptedTurn) {
  const { turnId, sessionId, model, level } = turn
  // Any other id could be that of a run or a turn on another machine.
  if (from.machine !== undefined) yield* Schema.decode(Schema.UUID)(turnId)
  if (turn.desk) return yield* deskRun(from, turn, turn.desk)
  const context = yield* (yield* TurnContexts).verify(from, turn.context)
  const { job: earlier, permissions: opening = level, ...inherited } = yield* Schema.decode(TurnContext)(context)
  const job = { ...sequel(earlier, sessionId ?? "", ""), id: turnId }
  const permissions = level === startingLevel(opening) ? opening : afterPlan(opening)
  // The process is still at the level of its last prompt, and only a prompt can change that.
  const lowered = allowsLess((yield* levelNow(job, sessionId)).allowance.permissions, permissions)
  const state: RunState = {
    ...{ ...inherited, job, sessionId, model, permissions },
    ...{ phase: "working", unprompted: true, promptAccepted: true, requests: [] },
    startedAt: yield* Clock.currentTimeMillis,
    turn: { id: turnId, sent: 0, seen: 0 },
    ...(lowered && { detached: true, stop: LOWERED }),
  }
  return state
})
