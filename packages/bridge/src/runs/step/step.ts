import { inChat, laneInChat, laneOf } from "../../routing/job.ts"
import type { RunState, Stop } from "../state/state.ts"
import { levelChanged } from "./level.ts"
import { type Input, type Step, Task } from "./messages.ts"
import { answer, cardShown, pursue } from "./requests.ts"
import { withSaid } from "./said.ts"
import { acted, CANCELLED, finish, learnSession, nextId, openTurn, turnEnded, withStart } from "./turns.ts"

export const CUT_OFF: Stop = {
  outcome: "interrupted",
  note: "untether stopped while this was running. Nothing has been run again.",
}
const UNCONFIRMED: Stop = {
  ...CUT_OFF,
  note: "The engine never said whether it took this message. Nothing has been run again.",
}

const LOST: Stop = { ...CUT_OFF, note: "untether's worker ended while this was running. Nothing has been run again." }
const LOST_SIGHT: Stop = {
  ...CUT_OFF,
  note: "untether's worker ended while this was running. The terminal went on without it.",
}

const AT_DESK = { atDesk: true, permissions: undefined, hasReasoning: false }

/** The engine has the prompt, so only its `Completed` can end the turn. */
const sentTurn = ({ turn }: RunState) => (turn?.sent === undefined ? undefined : turn)

/** Whatever a run was doing when it was stored, it takes up again. */
const enter = (state: RunState): Step => {
  const turn = sentTurn(state)
  if (state.phase === "finished") return { state, tasks: [Task.Finish()] }
  if (turn) {
    const halt =
      state.stop || turn.outdated || turn.sent !== (state.revision ?? 0) ? [Task.StopTurn({ turnId: turn.id })] : []
    const requests = state.requests.map((open) => pursue(state, open))
    return {
      state,
      tasks: [Task.FollowTurn({ resumed: true }), ...requests, ...halt, Task.ChangeLevel({ chosen: false })],
    }
  }
  if (state.stop) return finish(state, CANCELLED)
  if (state.job.unplaced) return { state, tasks: [Task.Place()] }
  if (state.steering) return { state, tasks: [Task.Steer()] }
  if (state.startedAt === undefined)
    return { state: { ...state, phase: "queued", turn: undefined }, tasks: state.wantsToSteer ? [Task.AimSteer()] : [] }
  // With no turn, it began under a release whose runs ended with the bridge.
  return state.turn ? { state, tasks: [Task.OpenTurn({ afterMillis: 0 })] } : finish(state, CUT_OFF)
}

const stop = (before: RunState, reason: Stop): Step => {
  if (before.stop) return { state: before }
  const state = { ...before, stop: reason }
  const turn = sentTurn(state)
  return turn ? { state, tasks: [Task.StopTurn({ turnId: turn.id })] } : finish(state, CANCELLED)
}

/** Its messages stayed behind, and their ids would name others in the new chat. */
const chatMoved = (state: RunState, chat: string): RunState => ({
  ...state,
  job: inChat(state.job, chat),
  lane: laneInChat(state.lane ?? laneOf(state.job), state.job.place.at.chat, chat),
  messageId: undefined,
  requests: state.requests.map((open) => ({ ...open, messageIds: [] })),
})

const whileQueued = (state: RunState, input: Input): Step => {
  const { steering } = state
  switch (input._tag) {
    case "Placed":
      return { state: { ...state, job: input.job, lane: input.lane } }
    case "Admitted":
      return steering
        ? { state }
        : { state: { ...state, phase: "starting", holdUp: undefined, wantsToSteer: false }, tasks: [Task.Prepare()] }
    case "CardAheadSettled":
      return { state: { ...state, behindCard: undefined } }
    case "UsedAsAnswer":
      return steering ? { state } : { state: { ...state, phase: "finished" }, tasks: [Task.Finish()], store: true }
    case "SteerWanted":
      return state.wantsToSteer || state.job.unplaced
        ? { state }
        : { state: { ...state, wantsToSteer: true }, tasks: [Task.AimSteer()] }
    case "SteerGivenUp":
      return { state: { ...state, wantsToSteer: false, remark: input.remark ?? state.remark } }
    case "SteerAimed": {
      const { runId, turnId, sessionId } = input
      // What is forwarded from now on could not go with it.
      const aimed = { steering: { id: nextId(state), runId, turnId }, sessionId, openUntil: undefined }
      return steering ? { state } : { state: { ...state, ...aimed }, tasks: [Task.Steer()] }
    }
    case "SteerEnded": {
      if (!steering) return { state }
      if (input.outcome === "taken") return { state: { ...state, phase: "finished" }, tasks: [Task.Finish()] }
      if (input.outcome === "unconfirmed") return finish(state, UNCONFIRMED)
      const earlier = [...(state.earlier ?? []), steering.id]
      return { state: { ...state, earlier, steering: undefined, wantsToSteer: false, sessionId: undefined } }
    }
    default:
      return { state }
  }
}

const whileUnderWay = (state: RunState, input: Input): Step => {
  const { job, turn } = state
  if (input._tag === "SessionChosen")
    return { state: { ...state, resumes: input.resumes, settings: input.settings, ...input.allowance } }
  if (input._tag === "Prepared" && !turn) {
    const fork = job.session._tag === "Given" ? job.session.fork : undefined
    const { notes, background, maxCostUsd } = input
    return openTurn({ ...state, notes, background, maxCostUsd }, { resume: state.resumes, fork })
  }
  if (input._tag === "LevelInDoubt") return { state, tasks: [Task.ChangeLevel({ chosen: input.chosen })] }
  if (input._tag === "RestWithdrawn") return { state: { ...state, restAllowed: undefined }, store: true }
  if (input._tag === "CardShown") return cardShown(state, input.cardId, input.messageIds)
  if (input._tag === "Answered") return answer(state, input.cardId, input.gesture, input.messageId)
  // A late report from an earlier turn is ignored.
  if (!("turnId" in input) || turn?.id !== input.turnId) return { state }
  switch (input._tag) {
    case "TurnOpened": {
      if (turn.sent !== undefined) return { state }
      const begun = { phase: "working", holdUp: undefined, startedAt: state.startedAt ?? input.now } as const
      return {
        state: {
          ...state,
          ...begun,
          ...input.allowance,
          settings: input.settings,
          turn: { ...turn, sent: state.revision ?? 0, ...(input.atOnce && { atOnce: true }) },
        },
        tasks: [Task.FollowTurn({ resumed: false })],
      }
    }
    case "TurnBegan":
      return learnSession(
        {
          ...withStart(state, turn, input.event),
          hasReasoning: input.event.hasReasoning,
          ...(input.event.atDesk && AT_DESK),
        },
        input.event,
      )
    case "Acted":
      return acted(state, turn, input)
    case "LevelChanged":
      return levelChanged(state, input)
    case "TurnEnded":
      return turnEnded(state, turn, input)
    case "TurnMisplaced":
      return enter({ ...state, phase: "queued", startedAt: undefined, turn: undefined, job: { ...job, unplaced: {} } })
    case "TurnLost":
      return finish(withSaid(state, input.said), state.atDesk ? LOST_SIGHT : LOST)
    default:
      return { state }
  }
}

/** All that can become of a run. It is pure: the same state and input always give the same step. */
export const step = (state: RunState, input: Input): Step => {
  if (input._tag === "Entered") return enter(state)
  if (state.phase === "finished") return { state }
  switch (input._tag) {
    case "HeldUp":
      return { state: input.why === state.holdUp ? state : { ...state, holdUp: input.why } }
    case "ChatMoved":
      return { state: chatMoved(state, input.chat) }
    case "ProgressShown":
      return { state: { ...state, messageId: input.messageId } }
    case "Stopped":
      return stop(state, input.reason)
    case "Detached":
      return { state: { ...state, detached: true } }
    case "Amended": {
      const { prompt, typed, moreUntil } = input
      const window = moreUntil === undefined ? {} : { openUntil: moreUntil, notBefore: moreUntil }
      const turn = sentTurn(state)
      return {
        state: { ...state, ...window, job: { ...state.job, prompt, typed }, revision: (state.revision ?? 0) + 1 },
        tasks: turn ? [Task.StopTurn({ turnId: turn.id })] : [],
      }
    }
    case "Failed":
      return finish(state, { outcome: "error", failure: { kind: "other", message: input.message } })
    default:
      return state.phase === "queued" ? whileQueued(state, input) : whileUnderWay(state, input)
  }
}
