import { Schema } from "effect"
import { maybe } from "../fields.ts"

const Text = maybe(Schema.String)
const Count = maybe(Schema.Number)

export const Initialized = Schema.Struct({
  protocolVersion: Schema.Number,
  agentInfo: maybe(Schema.Struct({ version: Text })),
  agentCapabilities: maybe(
    Schema.Struct({
      loadSession: maybe(Schema.Boolean),
      promptCapabilities: maybe(Schema.Struct({ image: maybe(Schema.Boolean) })),
      sessionCapabilities: maybe(
        Schema.Struct({ resume: maybe(Schema.Object), list: maybe(Schema.Object), close: maybe(Schema.Object) }),
      ),
    }),
  ),
})
export type Initialized = typeof Initialized.Type

const Value = Schema.Struct({ value: Schema.String, name: Schema.String })
const ConfigOption = Schema.Struct({
  id: Schema.String,
  category: Text,
  currentValue: Schema.Unknown,
  options: maybe(Schema.Array(Schema.Union(Value, Schema.Struct({ options: Schema.Array(Value) })))),
})

/** What a session can be set to. `configOptions` is the newer form of the other two. */
export const Offer = Schema.Struct({
  configOptions: maybe(Schema.Array(ConfigOption)),
  modes: maybe(
    Schema.Struct({
      currentModeId: Schema.String,
      availableModes: Schema.Array(Schema.Struct({ id: Schema.String, name: Schema.String })),
    }),
  ),
  models: maybe(
    Schema.Struct({
      currentModelId: Schema.String,
      availableModels: Schema.Array(Schema.Struct({ modelId: Schema.String, name: Schema.String })),
    }),
  ),
})
export type Offer = typeof Offer.Type

export const NewSession = Schema.Struct({ sessionId: Schema.String, ...Offer.fields })

export const SessionList = Schema.Struct({
  sessions: Schema.Array(Schema.Struct({ sessionId: Schema.String, title: Text, updatedAt: Text })),
})

export const PromptResult = Schema.Struct({
  stopReason: Schema.String,
  usage: maybe(Schema.Struct({ inputTokens: Count, outputTokens: Count })),
})
export type PromptResult = typeof PromptResult.Type

const Block = Schema.Struct({ text: Text })

export const ToolCall = Schema.Struct({
  toolCallId: Schema.String,
  title: Text,
  kind: Text,
  status: Text,
  locations: maybe(Schema.Array(Schema.Struct({ path: Schema.String }))),
  /** Text has `content`; a diff has the other three. */
  content: maybe(Schema.Array(Schema.Struct({ content: maybe(Block), path: Text, oldText: Text, newText: Text }))),
  rawInput: Schema.optional(Schema.Unknown),
  rawOutput: Schema.optional(Schema.Unknown),
})
export type ToolCall = typeof ToolCall.Type

const update = <const Kind extends string, Fields extends Schema.Struct.Fields>(kind: Kind, fields: Fields) =>
  Schema.Struct({ sessionUpdate: Schema.Literal(kind), ...fields })

export const Todos = Schema.Array(Schema.Struct({ content: Schema.String, status: Schema.String }))

const Update = Schema.Union(
  update("agent_message_chunk", {
    content: Block,
    messageId: Text,
    _meta: maybe(Schema.Struct({ reset: maybe(Schema.Boolean) })),
  }),
  update("agent_thought_chunk", { content: Block }),
  update("tool_call", ToolCall.fields),
  update("tool_call_update", ToolCall.fields),
  update("plan", { entries: Todos }),
  update("usage_update", {
    used: Schema.Number,
    size: Schema.Number,
    cost: maybe(Schema.Struct({ amount: Schema.Number, currency: Schema.String })),
  }),
  update("available_commands_update", {
    availableCommands: Schema.Array(Schema.Struct({ name: Schema.String, description: Schema.String })),
  }),
  update("current_mode_update", { currentModeId: Schema.String }),
  update("config_option_update", { configOptions: Schema.Array(ConfigOption) }),
)
/** `retry` is ours: ACP has no word for it, so a profile derives it. */
export type Update = typeof Update.Type | { readonly sessionUpdate: "retry"; readonly text: string }

export const Notification = Schema.Struct({ sessionId: Schema.String, update: Update })

export const PermissionRequest = Schema.Struct({
  sessionId: Schema.String,
  toolCall: ToolCall,
  options: Schema.Array(Schema.Struct({ optionId: Schema.String, kind: Schema.String })),
})
export type PermissionRequest = typeof PermissionRequest.Type
