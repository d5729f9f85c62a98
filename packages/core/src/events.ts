import { Schema } from "effect"
import { ActionDetail } from "./actions.ts"
import { Failure } from "./failure.ts"
import { Usage } from "./usage.ts"

const session = {
  engine: Schema.String,
  /** What resumes this session. Absent when the engine failed before telling. */
  sessionId: Schema.optional(Schema.String),
  model: Schema.optional(Schema.String),
  /** Where in its session the turn began, for `copySession`. Some engines can tell only by the turn's end. */
  mark: Schema.optional(Schema.String),
}

export class Started extends Schema.TaggedClass<Started>()("Started", {
  ...session,
  /** False if the model has no reasoning levels, so that a chosen one has no effect. */
  hasReasoning: Schema.optional(Schema.Boolean),
  /** It runs in a terminal, whose own permission mode is in charge. */
  atDesk: Schema.optional(Schema.Boolean),
}) {}

/** An action is `started`, `updated` any number of times, then `completed`; a brief one is only `completed`. */
export class Action extends Schema.TaggedClass<Action>()("Action", {
  engine: Schema.String,
  id: Schema.String,
  phase: Schema.Literal("started", "updated", "completed"),
  detail: ActionDetail,
  ok: Schema.optional(Schema.Boolean),
}) {}

/** What an event says, if it is a message of the agent's. */
export const textIn = (event: RunEvent): string | undefined =>
  event._tag === "Action" && event.detail.kind === "text" ? event.detail.text : undefined

/** It is a message that is still being written, which a later event repeats and extends. */
export const isDraft = (event: RunEvent): boolean =>
  event._tag === "Action" && event.detail.kind === "text" && event.phase !== "completed"

/** One thing that the agent said. `narration` marks a short line that only announces its next step. */
export const AgentMessage = Schema.Struct({ text: Schema.String, narration: Schema.optional(Schema.Boolean) })
export type AgentMessage = typeof AgentMessage.Type

export class Completed extends Schema.TaggedClass<Completed>()("Completed", {
  ...session,
  outcome: Schema.Literal("done", "error", "cancelled"),
  /** All that the agent said, less its narration. An engine need only give its last words: the contract adds the rest. */
  answer: Schema.String,
  /** All that the agent said, in order. The contract supplies it. */
  messages: Schema.optional(Schema.Array(AgentMessage)),
  failure: Schema.optional(Failure),
  usage: Schema.optional(Usage),
}) {}

export const RunEvent = Schema.Union(Started, Action, Completed)
export type RunEvent = typeof RunEvent.Type

type Identity = Pick<Started, "sessionId" | "model" | "mark">
type RunResult = Identity & Partial<Pick<Completed, "answer" | "usage">>

// The fields were typed or decoded already, and a run can have 100,000 events.
const skipValidation = { disableValidation: true }

/** Makes the events of one engine's runs. */
export const eventsOf = (engine: string) => {
  const action = (id: string, phase: Action["phase"], detail: ActionDetail, ok?: boolean) =>
    new Action({ engine, id, phase, detail, ok }, skipValidation)
  const completed = (outcome: Completed["outcome"], result: RunResult, failure?: Failure) =>
    new Completed({ ...result, engine, outcome, answer: result.answer ?? "", failure }, skipValidation)
  return {
    started: (identity: Identity & Pick<Started, "hasReasoning" | "atDesk"> = {}) =>
      new Started({ ...identity, engine }, skipValidation),
    begin: (id: string, detail: ActionDetail) => action(id, "started", detail),
    update: (id: string, detail: ActionDetail) => action(id, "updated", detail),
    finish: (id: string, detail: ActionDetail, ok = true) => action(id, "completed", detail, ok),
    done: (result: RunResult = {}) => completed("done", result),
    cancelled: (result: RunResult = {}) => completed("cancelled", result),
    failed: (failure: Failure, result: RunResult = {}) => completed("error", result, failure),
  }
}
export type Events = ReturnType<typeof eventsOf>
