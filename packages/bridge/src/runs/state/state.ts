import { AgentMessage, Failure, FailureKind, Permissions, SessionMark, Usage } from "@untether/core"
import { Schema } from "effect"
import { optional } from "effect/Schema"
import { OpenRequest } from "../../requests/open-request.ts"
import { Job } from "../../routing/job.ts"
import { Resolved } from "../../settings/resolve.ts"
import { Outcome } from "../../store/history.ts"

/** Why a run was told to stop, as its last message will say. */
export const Stop = Schema.Struct({
  outcome: Schema.Literal("error", "cancelled", "interrupted"),
  note: optional(Schema.String),
})
export type Stop = typeof Stop.Type

export const Result = Schema.Struct({
  outcome: Outcome,
  /** All that the agent said in the run, less its narration. */
  answer: Schema.String,
  /** All that it said, in order. */
  messages: optional(Schema.Array(AgentMessage)),
  failure: optional(Failure),
  /** A word from the bridge on how it ended. */
  note: optional(Schema.String),
  usage: optional(Usage),
})
export type Result = typeof Result.Type

export const OVER_BUDGET: Stop = { outcome: "cancelled", note: "It was stopped at the budget's limit." }

/** The turn that a run is opening or following. A run usually has one, and more where a failure is retried. */
export const Turn = Schema.Struct({
  id: Schema.String,
  resume: optional(Schema.String),
  fork: optional(Schema.Boolean),
  /** In place of the job's own prompt. */
  text: optional(Schema.String),
  /** The run's `revision` when the prompt was sent. Until then it is absent. */
  sent: optional(Schema.Number),
  /** It is opened by the same call that sends its prompt. */
  atOnce: optional(Schema.Boolean),
  /** The number of its last event that had an effect, so that a replay repeats none. */
  seen: Schema.Number,
  /** It is being stopped because its engine could not take a new level. */
  outdated: optional(Schema.Boolean),
  /** Of the run's earlier turns. */
  usageBefore: optional(Usage),
})
export type Turn = typeof Turn.Type

/** A run's prompt on its way into another run's turn. */
export const Steering = Schema.Struct({ id: Schema.String, runId: Schema.String, turnId: Schema.String })
export type Steering = typeof Steering.Type

/** A run's own row. Every field but the phase may be absent, as in a run that was only just queued. */
export const Checkpoint = Schema.Struct({
  phase: Schema.optionalWith(Schema.Literal("queued", "starting", "working", "finished"), { default: () => "queued" }),
  /** Runs in one lane go one at a time. */
  lane: optional(Schema.String),
  /** The engine began it by itself. */
  unprompted: optional(Schema.Boolean),
  /** It runs in a terminal, whose own permission mode is in charge. So it has no level, and no grant counts. */
  atDesk: optional(Schema.Boolean),
  /** Its progress message. */
  messageId: optional(Schema.String),
  /** Why it is not moving, when that is more than the queue. */
  holdUp: optional(Schema.String),
  /** Shown for as long as it is queued. */
  remark: optional(Schema.String),
  /** The approval or plan that was waiting in its lane when it was typed, until that is settled. */
  behindCard: optional(Schema.String),

  /** Counts the changes to its prompt. */
  revision: optional(Schema.Number),
  /** Forwards from its sender belong to it until then. */
  openUntil: optional(Schema.Number),
  /** Forwards have begun to come, so it waits until then for the rest. */
  notBefore: optional(Schema.Number),
  wantsToSteer: optional(Schema.Boolean),
  steering: optional(Steering),

  settings: optional(Resolved),
  /** The level in force. With the next two, it is the run's `Allowance`. */
  permissions: optional(Permissions),
  strict: optional(Schema.Boolean),
  askEdits: optional(Schema.Boolean),
  /** The person has allowed the rest of this run's routine requests. */
  restAllowed: optional(Schema.Boolean),
  /** One of its turns was stopped for a change of level, and with it any steer that the engine had not read. */
  cutShort: optional(Schema.Boolean),
  /** What features had to tell the agent ahead of the prompt. */
  notes: optional(Schema.Array(Schema.String)),
  /** What they had to tell it of earlier work, after the prompt. */
  background: optional(Schema.String),
  /** For all of its turns together. */
  maxCostUsd: optional(Schema.Number),

  /** The session that it set out to continue. */
  resumes: optional(Schema.String),
  sessionId: optional(Schema.String),
  /** Where in that session its prompt went. Absent if the engine has not told. */
  start: optional(Schema.Union(Schema.Literal("new session"), SessionMark)),
  model: optional(Schema.String),
  /** False if that model has no reasoning levels. */
  hasReasoning: optional(Schema.Boolean),
  /** Its owner has started afresh, so its session must not become the stored one. */
  detached: optional(Schema.Boolean),

  /** Stored before a prompt goes to the engine. From then on the job is never run again unasked. */
  startedAt: optional(Schema.Number),
  turn: optional(Turn),
  /** The turns and steers before this one. The worker keeps them until the run's outcome is stored. */
  earlier: optional(Schema.Array(Schema.String)),
  /** The engine has acted on the prompt, so its session holds it. */
  promptAccepted: optional(Schema.Boolean),
  /** Of all its turns so far. */
  usage: optional(Usage),
  /** What the agent said in the turns that have ended. */
  said: optional(Schema.Array(AgentMessage)),
  /** A fingerprint of each message that the chat has had already, ahead of a card or on one. */
  sent: optional(Schema.Array(Schema.String)),
  failures: optional(Schema.Array(FailureKind)),
  stop: optional(Stop),
  /** Absent from a finished run whose prompt became part of another. */
  result: optional(Result),
})
export type Checkpoint = typeof Checkpoint.Type

/** All that there is to a run. The job and each request have rows of their own, as they can be large. */
export const RunState = Schema.Struct({ ...Checkpoint.fields, job: Job, requests: Schema.Array(OpenRequest) })
export type RunState = typeof RunState.Type

/** Every id that the worker holds for a run. */
export const heldIds = ({ earlier = [], turn, steering }: RunState): ReadonlyArray<string> => [
  ...earlier,
  ...(turn ? [turn.id] : []),
  ...(steering ? [steering.id] : []),
]

/** It is queued, and its prompt is not on its way into another run's turn. */
export const isUnsent = ({ phase, steering }: RunState): boolean => phase === "queued" && !steering

/** What the run may still spend. */
export const budgetLeft = ({ maxCostUsd, usage }: RunState): number | undefined =>
  maxCostUsd === undefined ? undefined : maxCostUsd - (usage?.costUsd ?? 0)
