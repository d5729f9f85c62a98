import { Schema } from "effect"
import { keyed, maybe } from "../fields.ts"

const Text = Schema.optional(Schema.String)

export const Agents = Schema.Array(
  Schema.Struct({
    name: Schema.String,
    mode: Schema.String,
    hidden: maybe(Schema.Boolean),
    permission: Schema.Array(Schema.Struct({ permission: Schema.String })),
  }),
)
export const Commands = Schema.Array(Schema.Struct({ name: Schema.String, description: maybe(Schema.String) }))
export const Config = Schema.Struct({
  model: Text,
  /** Each is a name or a URL, perhaps with its options. Those that were found in a folder are listed too. */
  plugin: Schema.optional(Schema.Array(Schema.Unknown)),
})
export const Providers = Schema.Struct({
  providers: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      models: keyed(Schema.Struct({ name: Schema.String, variants: Schema.optional(keyed(Schema.Unknown)) })),
    }),
  ),
})
export const SessionInfo = Schema.Struct({ directory: Schema.String, parentID: Text })
export const Identified = Schema.Struct({ id: Schema.String })
export const Messages = Schema.Array(Schema.Struct({ parts: Schema.Array(Schema.Struct({ text: Text })) }))

const asked = {
  id: Schema.String,
  sessionID: Schema.String,
  tool: Schema.optional(Schema.Struct({ callID: Schema.String })),
}

export const PermissionAsked = Schema.Struct({
  ...asked,
  permission: Schema.String,
  patterns: Schema.Array(Schema.String),
  metadata: keyed(Schema.Unknown),
})
export type PermissionAsked = typeof PermissionAsked.Type

export const QuestionAsked = Schema.Struct({
  ...asked,
  questions: Schema.Array(
    Schema.Struct({
      question: Schema.String,
      options: Schema.Array(Schema.Struct({ label: Schema.String, description: Text })),
      multiple: Schema.optional(Schema.Boolean),
    }),
  ),
})

const Step = Schema.Struct({
  type: Schema.Literal("step-finish"),
  cost: Schema.Number,
  tokens: Schema.Struct({
    input: Schema.Number,
    output: Schema.Number,
    reasoning: Schema.Number,
    cache: Schema.Struct({ read: Schema.Number, write: Schema.Number }),
  }),
})
export type Step = typeof Step.Type

const EndedCall = Schema.Struct({
  type: Schema.Literal("tool"),
  callID: Schema.String,
  state: Schema.Struct({ status: Schema.Literal("completed", "error") }),
})

const Summary = Schema.Struct({ id: Schema.String, summary: Schema.Literal(true) })
const UserMessage = Schema.Struct({ id: Schema.String, role: Schema.Literal("user") })

const event = <const Types extends ReadonlyArray<string>, A, I>(types: Types, properties: Schema.Schema<A, I>) =>
  Schema.Struct({ type: Schema.Literal<Array<Types[number]>>(...types), properties })
const about = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({ sessionID: Schema.String, ...fields })

const Payload = Schema.Union(
  event(["permission.asked"], PermissionAsked),
  event(["question.asked"], QuestionAsked),
  event(["permission.replied", "question.replied", "question.rejected"], about({ requestID: Schema.String })),
  event(["session.created", "session.updated"], about({ info: Schema.Struct({ parentID: Text }) })),
  event(
    ["session.status"],
    about({ status: Schema.Struct({ type: Schema.String, message: Text, attempt: maybe(Schema.Number) }) }),
  ),
  event(
    ["session.error"],
    about({ error: maybe(Schema.Struct({ data: maybe(Schema.Struct({ statusCode: maybe(Schema.Number) })) })) }),
  ),
  event(["message.updated"], about({ info: Schema.Union(Summary, UserMessage) })),
  event(
    ["message.part.updated"],
    about({
      part: Schema.Union(Step, EndedCall),
    }),
  ),
)

/** The events that we use, in the forms that we use: a message only if it is a summary or a prompt. */
export const ServerEvent = Schema.Struct({ directory: Schema.String, payload: Payload })
export type ServerEvent = typeof ServerEvent.Type

const Rule = Schema.Struct({
  name: Schema.String,
  pattern: Schema.String,
  action: Schema.Literal("allow", "ask", "deny"),
})
export type Rule = typeof Rule.Type

const stage = <const Stage extends string, Fields extends Schema.Struct.Fields>(name: Stage, fields: Fields) =>
  about({ stage: Schema.Literal(name), directory: Schema.String, ...fields })

/** What our plugin puts to the gate: a tool call, a shell that is about to start, or files attached to a message. */
export const Hook = Schema.Union(
  stage("call", { callID: Schema.String, tool: Schema.String, args: Schema.Unknown, rules: Schema.Array(Rule) }),
  stage("spawn", { callID: Schema.String }),
  stage("model", {}),
  stage("attach", { urls: Schema.Array(Schema.String) }),
)
export type Hook = typeof Hook.Type
export type HookCall = Extract<Hook, { stage: "call" }>
