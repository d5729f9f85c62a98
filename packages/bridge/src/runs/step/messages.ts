// What can happen to a run, and what a run can have done about it.

import type { Action, AgentMessage, Capabilities, Completed, Prompt, Started } from "@untether/core"
import type { Limit, SteerOutcome } from "@untether/machine"
import { Data } from "effect"
import type { Gesture } from "../../requests/card.ts"
import type { Grant } from "../../requests/grants.ts"
import type { OpenRequest } from "../../requests/open-request.ts"
import type { Allowance, Job } from "../../routing/job.ts"
import type { Resolved } from "../../settings/resolve.ts"
import type { RunState, Stop } from "../state/state.ts"
import type { RetryPolicy } from "./retries.ts"

type Nothing = Record<never, never>
type Chosen = { readonly settings: Resolved; readonly allowance: Allowance }

export type Input = Data.TaggedEnum<{
  /** It was submitted, adopted or read from the store, and nothing is being done for it yet. */
  Entered: Nothing
  /** Its machine is back, and has given it a folder. */
  Placed: { readonly job: Job; readonly lane: string }
  Admitted: Nothing
  HeldUp: { readonly why: string | undefined }
  /** Its group has become a supergroup, with this id. */
  ChatMoved: { readonly chat: string }
  ProgressShown: { readonly messageId: string }

  Stopped: { readonly reason: Stop }
  Detached: Nothing
  Amended: { readonly prompt: Prompt; readonly typed: string | undefined; readonly moreUntil?: number | undefined }

  /** Its level may have changed. With `chosen`, a person has just set it. */
  LevelInDoubt: { readonly chosen: boolean }
  LevelChanged: Chosen & { readonly turnId: string; readonly taken: boolean }
  RestWithdrawn: Nothing

  CardAheadSettled: Nothing
  UsedAsAnswer: Nothing

  SteerWanted: Nothing
  SteerGivenUp: { readonly remark?: string | undefined }
  SteerAimed: { readonly runId: string; readonly turnId: string; readonly sessionId: string | undefined }
  SteerEnded: { readonly outcome: SteerOutcome }

  SessionChosen: Chosen & { readonly resumes: string | undefined }
  Prepared: {
    readonly notes: ReadonlyArray<string>
    readonly background?: string | undefined
    readonly maxCostUsd: number | undefined
  }
  TurnOpened: Chosen & { readonly turnId: string; readonly now: number; readonly atOnce?: boolean }
  TurnBegan: { readonly turnId: string; readonly event: Started }
  /** `token`, `granted`, `kind` and `said`, the turn's messages so far, are for an action that raises a request. */
  Acted: {
    readonly turnId: string
    readonly seq: number
    readonly event: Action
    readonly token: string
    readonly granted: boolean
    readonly kind?: Grant | undefined
    readonly said?: ReadonlyArray<AgentMessage> | undefined
  }
  TurnEnded: {
    readonly turnId: string
    readonly event: Completed
    readonly limit: Limit | undefined
    readonly retries: RetryPolicy
    readonly capabilities: Pick<Capabilities, "plans">
  }
  /** The worker that had its turn has gone. */
  TurnLost: { readonly turnId: string; readonly said?: ReadonlyArray<AgentMessage> }
  /** Its branch has moved, or lost its worktree, so its prompt has not gone. */
  TurnMisplaced: { readonly turnId: string }
  Failed: { readonly message: string }

  /** With no ids, it could not be shown. */
  CardShown: { readonly cardId: string; readonly messageIds: ReadonlyArray<string> }
  Answered: { readonly cardId: string; readonly gesture: Gesture; readonly messageId?: string }
}>
export const Input = Data.taggedEnum<Input>()

/** A change to the store. It is committed together with the state that asked for it. */
export type Write = Data.TaggedEnum<{
  RememberSession: { readonly sessionId: string }
  /** The engine no longer has it. */
  DropSession: { readonly sessionId: string | undefined; readonly tell: boolean }
  Grant: { readonly grant: Grant }
  GrantPlan: Nothing
  PostApprovedPlan: { readonly text: string }
  Say: { readonly messages: ReadonlyArray<AgentMessage>; readonly notify?: boolean }
  Warn: { readonly text: string }
  RetireCard: { readonly open: OpenRequest; readonly verdict: string }
  /** Its run is ending, and its buttons are to go on working. */
  KeepQuestion: { readonly open: OpenRequest; readonly sessionId: string }
  RedrawCard: { readonly open: OpenRequest }
}>
export const Write = Data.taggedEnum<Write>()

/** Work in the world. It starts once the state that asked for it is stored, and reports back with inputs. */
export type Task = Data.TaggedEnum<{
  Place: Nothing
  AimSteer: Nothing
  Steer: Nothing
  Prepare: Nothing
  OpenTurn: { readonly afterMillis: number }
  /** `resumed` is true after a restart. */
  FollowTurn: { readonly resumed: boolean }
  Finish: Nothing
  StopTurn: { readonly turnId: string }
  ChangeLevel: { readonly chosen: boolean }
  ShowCard: { readonly open: OpenRequest }
  Respond: { readonly turnId: string; readonly open: OpenRequest }
}>
export const Task = Data.taggedEnum<Task>()

export interface Step {
  readonly state: RunState
  readonly writes?: ReadonlyArray<Write>
  readonly tasks?: ReadonlyArray<Task>
  /** The state must be stored even though it differs only in its event number. */
  readonly store?: boolean
  /** For the person whose tap this was. */
  readonly toast?: string | undefined
}

/** One step, and then another from where it ended. */
export const andThen = (first: Step, next: (state: RunState) => Step): Step => {
  const second = next(first.state)
  return {
    state: second.state,
    writes: [...(first.writes ?? []), ...(second.writes ?? [])],
    tasks: [...(first.tasks ?? []), ...(second.tasks ?? [])],
    store: first.store || second.store,
    toast: second.toast ?? first.toast,
  }
}
