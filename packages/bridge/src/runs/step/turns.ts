import { duration } from "@untether/chat"
import { addUsage, answerOf, type Completed, finalMessagesOf, GO_AHEAD, isRequest, needsGoAhead } from "@untether/core"
import type { Limit } from "@untether/machine"
import { budgetLeft, OVER_BUDGET, type Result, type RunState, type Stop, type Turn } from "../state/state.ts"
import { CARRY_ON } from "./level.ts"
import { andThen, type Input, type Step, Task, Write } from "./messages.ts"
import { approvePlan, leaveQuestionsOpen, raise, settledAtDesk, textIfUnanswered, withdraw } from "./requests.ts"
import { LOCK_RETRY, retryFor } from "./retries.ts"
import { sayBefore, withSaid } from "./said.ts"

type Given<Tag extends Input["_tag"]> = Extract<Input, { readonly _tag: Tag }>

/** How a run ended. What it said and spent is in its state. */
export type RunEnding = Pick<Result, "outcome" | "failure" | "note">

export const CANCELLED: RunEnding = { outcome: "cancelled" }

/** An engine calls every halt `cancelled`; the bridge knows why it asked. An answer that got in first stands. */
export const finish = (before: RunState, ending: RunEnding): Step =>
  andThen(withdraw(before, before.requests), (state) => {
    const { stop, usage, said = [] } = state
    const messages = finalMessagesOf(said)
    const result = {
      ...(stop && ending.outcome !== "done" ? stop : ending),
      answer: answerOf(messages),
      messages,
      usage,
    }
    return { state: { ...state, phase: "finished", said: undefined, result }, tasks: [Task.Finish()] }
  })

/** Turn ids follow from the run's, so a step needs no source of them. */
export const nextId = ({ job, earlier = [] }: RunState) => `${job.id}/${earlier.length + 1}`

export const openTurn = (state: RunState, how: Pick<Turn, "resume" | "fork" | "text">, afterMillis = 0): Step => {
  const past = state.turn ? { ...state, earlier: [...(state.earlier ?? []), state.turn.id] } : state
  const turn = {
    resume: how.resume,
    fork: how.fork,
    text: how.text,
    id: nextId(past),
    seen: 0,
    usageBefore: state.usage,
  }
  return { state: { ...past, turn }, tasks: [Task.OpenTurn({ afterMillis })] }
}

export const learnSession = (state: RunState, told: Pick<Completed, "sessionId" | "model">): Step => {
  const { sessionId = state.sessionId, model = state.model } = told
  const isNews = sessionId !== undefined && sessionId !== state.sessionId
  return {
    state: { ...state, sessionId, model },
    writes: isNews && !state.unprompted && !state.detached ? [Write.RememberSession({ sessionId })] : [],
  }
}

/** The run begins at the first turn that put its own prompt into the session, whatever turns follow that. */
export const withStart = (state: RunState, turn: Turn, told: Pick<Completed, "sessionId" | "mark">): RunState => {
  const { sessionId = state.sessionId, mark } = told
  if (state.start || state.unprompted || turn.text !== undefined) return state
  if (turn.resume === undefined) return { ...state, start: "new session" }
  return sessionId === undefined || mark === undefined ? state : { ...state, start: { sessionId, mark } }
}

export const acted = (
  before: RunState,
  turn: Turn,
  { seq, event: { id, phase, detail, ok }, ...given }: Given<"Acted">,
): Step => {
  if (seq <= turn.seen) return { state: before }
  const state = { ...before, promptAccepted: true, turn: { ...turn, seen: seq } }
  if (detail.kind === "usage") return { state: { ...state, usage: addUsage(turn.usageBefore, detail.usage) } }
  if (detail.kind === "warning") return { state, writes: [Write.Warn({ text: detail.text })] }
  if (detail.kind === "notice" && detail.urgent)
    return { state, writes: [Write.Say({ messages: [{ text: detail.text }], notify: true })] }
  if (!isRequest(detail)) return { state, store: detail.kind === "schedule" }
  if (phase !== "completed") return raise(state, id, detail, given)
  const gone = state.requests.filter((open) => open.id === id && textIfUnanswered(open) === undefined)
  if (state.atDesk) return settledAtDesk(state, gone, ok)
  // Nobody answered it here, so a new level let it through.
  return withdraw(state, gone, ok ? "✅ Allowed at the new level" : undefined)
}

const stopFor = (limit: Limit): Stop =>
  limit._tag === "Cost"
    ? OVER_BUDGET
    : {
        outcome: "error",
        note: `It was stopped after ${duration(limit.millis)} of silence. Try again, or send a message to go on.`,
      }

/** The run's next turn, if this one calls for another. */
const sequelOf = (state: RunState, turn: Turn, { event, retries, capabilities }: Given<"TurnEnded">) => {
  const retry = !state.atDesk && event.failure && retryFor(state, event.failure.kind, retries)
  const same = state.sessionId === undefined ? turn : { resume: state.sessionId }
  const amended = turn.sent !== (state.revision ?? 0)
  if (retry === "new session") {
    // A session that forwards cut short at its very start may never have been stored, which is no news.
    const writes = [Write.DropSession({ sessionId: turn.resume, tell: state.notBefore === undefined })]
    return andThen({ state: { ...state, sessionId: undefined, start: undefined }, writes }, (next) =>
      openTurn(next, {}),
    )
  }
  if (retry === "wait for the lock")
    return openTurn(
      { ...state, holdUp: "Waiting for the terminal to let go of this session." },
      turn,
      LOCK_RETRY.everyMillis,
    )
  if (amended) return openTurn(state, same)
  if (turn.outdated && event.outcome === "cancelled")
    return openTurn({ ...state, cutShort: true }, { ...same, text: state.promptAccepted ? CARRY_ON : turn.text })
  if (retry === "continue") return openTurn(state, { ...same, text: "continue" })
  if (needsGoAhead(state.permissions, capabilities, event) && turn.text !== GO_AHEAD)
    return andThen(
      andThen(sayBefore(state, [], event.answer), (next) => approvePlan(next, event.answer)),
      (next) => openTurn(next, { ...same, text: GO_AHEAD }),
    )
}

export const turnEnded = (before: RunState, turn: Turn, ended: Given<"TurnEnded">): Step => {
  const { event, limit } = ended
  const { outcome, failure } = event
  const counted: RunState = {
    ...withSaid(withStart(before, turn, event), event.messages),
    usage: event.usage ? addUsage(turn.usageBefore, event.usage) : before.usage,
    failures: failure ? [...(before.failures ?? []), failure.kind] : before.failures,
    stop: before.stop ?? (limit && stopFor(limit)),
  }
  const left = andThen(learnSession(counted, event), leaveQuestionsOpen)
  const settled = andThen(left, (state) => withdraw(state, state.requests))
  return andThen(settled, (state) => {
    const sequel = state.unprompted ? undefined : sequelOf(state, turn, ended)
    if (!sequel) return finish(state, { outcome, failure })
    const stop = state.stop ?? ((budgetLeft(state) ?? 1) <= 0 ? OVER_BUDGET : undefined)
    if (!stop) return sequel
    // A plan that was stopped before it was carried out is not work done.
    const unfinished = sequel.state.turn?.text === GO_AHEAD
    return finish({ ...state, stop }, { outcome: unfinished ? "cancelled" : outcome, failure })
  })
}
