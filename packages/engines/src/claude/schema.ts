import { Schema } from "effect"
import { keyed, maybe, nullish, typed } from "../fields.ts"
import { Assistant, Tokens, ToolInput, User } from "../stream-json/messages.ts"

const system = <const Subtype extends string, Fields extends Schema.Struct.Fields>(subtype: Subtype, fields: Fields) =>
  typed("system", { subtype: Schema.Literal(subtype), ...fields })

const System = Schema.Union(
  system("init", { session_id: Schema.String, model: maybe(Schema.String), permissionMode: maybe(Schema.String) }),
  system("status", { status: maybe(Schema.String), permissionMode: maybe(Schema.String) }),
  system("session_state_changed", { state: Schema.String }),
  system("background_tasks_changed", { tasks: Schema.Array(Schema.Struct({ ambient: maybe(Schema.Boolean) })) }),
  system("api_retry", {
    attempt: Schema.Number,
    max_retries: Schema.Number,
    retry_delay_ms: Schema.Number,
    error_status: maybe(Schema.Number),
  }),
  system("compact_boundary", { compact_metadata: Schema.Struct({ post_tokens: maybe(Schema.Number) }) }),
  system("informational", { content: Schema.String }),
  system("permission_denied", {
    tool_name: Schema.String,
    decision_reason: maybe(Schema.String),
    decision_reason_code: maybe(Schema.String),
  }),
)
export type System = typeof System.Type

const Result = typed("result", {
  is_error: Schema.Boolean,
  result: maybe(Schema.String),
  errors: maybe(Schema.Array(Schema.String)),
  terminal_reason: maybe(Schema.String),
  /** The CLI ended the turn itself, after too many refusals. */
  stopped_by_permission_check: maybe(Schema.Boolean),
  api_error_status: maybe(Schema.Number),
  /** The prompts that it answers. */
  user_message_uuids: maybe(Schema.Array(Schema.String)),
  /** Set on a turn that no prompt began. */
  origin: Schema.optional(Schema.Unknown),
  session_id: maybe(Schema.String),
  /** Of the whole session, earlier processes included. */
  total_cost_usd: maybe(Schema.Number),
  num_turns: maybe(Schema.Number),
  usage: maybe(Tokens),
  modelUsage: maybe(keyed(Schema.Struct({ contextWindow: maybe(Schema.Number) }))),
  model_usage_since_last_result: maybe(keyed(Schema.Struct({ costUSD: Schema.Number }))),
})
export type Result = typeof Result.Type

/** Times are epoch seconds, and `utilization` runs from 0 to 1. */
const RateLimit = Schema.Struct({
  status: Schema.String,
  resetsAt: maybe(Schema.Number),
  isUsingOverage: maybe(Schema.Boolean),
  unifiedWindows: maybe(keyed(Schema.Struct({ utilization: Schema.Number, resetsAt: maybe(Schema.Number) }))),
})
export type RateLimit = typeof RateLimit.Type

/** A piece of the model's reply. Each block still comes whole afterwards, as an `assistant` event. */
const StreamEvent = typed("stream_event", {
  parent_tool_use_id: nullish(Schema.String),
  event: Schema.Struct({ type: Schema.String, delta: nullish(Schema.Struct({ text: nullish(Schema.String) })) }),
})
export type StreamEvent = typeof StreamEvent.Type

const Event = Schema.Union(
  StreamEvent,
  Assistant,
  User,
  System,
  Result,
  typed("command_lifecycle", { command_uuid: Schema.String, state: Schema.String, session_id: maybe(Schema.String) }),
  typed("rate_limit_event", { rate_limit_info: RateLimit }),
)
export type Event = typeof Event.Type

export const ToolRequest = Schema.Struct({
  subtype: Schema.Literal("can_use_tool"),
  tool_name: Schema.String,
  input: ToolInput,
  blocked_path: maybe(Schema.String),
  decision_reason: maybe(Schema.String),
  /** Absent when only the mode made it ask. */
  decision_reason_type: maybe(Schema.String),
  /** A hook asked, and so did something else, which `decision_reason_type` then names. */
  hook_asked: maybe(Schema.Boolean),
  matched_ask_rule: maybe(Schema.Unknown),
  requires_user_interaction: maybe(Schema.Boolean),
  agent_id: maybe(Schema.String),
})
export type ToolRequest = typeof ToolRequest.Type

export const HookCall = Schema.Struct({
  subtype: Schema.Literal("hook_callback"),
  input: Schema.Struct({
    tool_name: Schema.String,
    tool_input: ToolInput,
    /** Where the agent's shell now is: a `cd` lasts from one command to the next. */
    cwd: maybe(Schema.String),
    agent_id: maybe(Schema.String),
  }),
})

export const Elicitation = Schema.Struct({
  subtype: Schema.Literal("elicitation"),
  mcp_server_name: Schema.String,
  message: Schema.String,
  url: maybe(Schema.String),
  requested_schema: maybe(Schema.Unknown),
})

export const PermissionRules = Schema.Struct({
  state: Schema.Struct({ rules: Schema.Array(Schema.Struct({ behavior: Schema.String, rule: Schema.String })) }),
})

export const HooksListing = Schema.Struct({
  hooks: Schema.Array(
    Schema.Struct({ event: Schema.String, matcher: Schema.String, pluginName: maybe(Schema.String) }),
  ),
  /** The ways in which hooks are switched off, and the count of an organisation's own, which are not listed. */
  policy: keyed(Schema.Unknown),
})

/** Its body is decoded later, because even one that we cannot read needs an answer. */
const ControlRequest = typed("control_request", { request_id: Schema.String, request: Schema.Unknown })
export type ControlRequest = typeof ControlRequest.Type

const ControlResponse = typed("control_response", {
  response: Schema.Struct({
    request_id: Schema.String,
    response: Schema.optional(Schema.Unknown),
    error: maybe(Schema.String),
  }),
})

export const Output = Schema.Union(
  Event,
  ControlRequest,
  ControlResponse,
  typed("control_cancel_request", { request_id: Schema.String }),
)
export type Output = typeof Output.Type
