import { Schema } from "effect"
import { keyed, maybe, typed } from "../fields.ts"

const text = maybe(Schema.String)

export const Content = Schema.Union(Schema.String, Schema.Array(Schema.Struct({ text })))
export const textOf = (content: typeof Content.Type = ""): string =>
  typeof content === "string" ? content : content.map((part) => part.text ?? "").join("")

const PiUsage = Schema.Struct({
  input: Schema.Number,
  output: Schema.Number,
  cacheRead: Schema.Number,
  cacheWrite: Schema.Number,
  totalTokens: Schema.Number,
  cost: Schema.Struct({ total: Schema.Number }),
})
export type PiUsage = typeof PiUsage.Type

export const ToolInput = keyed(Schema.Unknown)
export type ToolInput = typeof ToolInput.Type

const UiRequest = typed("extension_ui_request", {
  id: Schema.String,
  method: Schema.String,
  title: text,
  message: text,
  options: maybe(Schema.Array(Schema.String)),
  statusKey: text,
  statusText: text,
})
export type UiRequest = typeof UiRequest.Type

export const PiEvent = Schema.Union(
  typed("response", {
    id: text,
    command: Schema.String,
    success: Schema.Boolean,
    data: maybe(ToolInput),
    error: text,
  }),
  typed("agent_start", {}),
  typed("agent_settled", { aborted: maybe(Schema.Boolean) }),
  typed("message_update", { assistantMessageEvent: typed("text_delta", { delta: Schema.String }) }),
  typed("message_end", {
    message: Schema.Struct({
      role: Schema.Literal("user", "assistant", "toolResult"),
      timestamp: maybe(Schema.Number),
      content: Content,
      usage: maybe(PiUsage),
      stopReason: text,
      errorMessage: text,
    }),
  }),
  typed("tool_execution_start", { toolCallId: Schema.String, toolName: Schema.String, args: ToolInput }),
  typed("tool_execution_end", {
    toolCallId: Schema.String,
    isError: Schema.Boolean,
    result: Schema.Struct({ content: maybe(Content), structuredContent: maybe(Schema.Unknown) }),
  }),
  typed("auto_retry_start", { attempt: Schema.Number, maxAttempts: Schema.Number, errorMessage: Schema.String }),
  typed("compaction_start", {}),
  typed("compaction_end", { result: maybe(Schema.Struct({ usage: maybe(PiUsage) })) }),
  UiRequest,
)
export type PiEvent = typeof PiEvent.Type

/** What our extension asks. */
export const Call = Schema.parseJson(
  Schema.Union(
    typed("briefing", {}),
    typed("approval", { tool: Schema.String, input: ToolInput, custom: Schema.optional(Schema.Boolean) }),
    typed("question", {
      questions: Schema.Array(
        Schema.Struct({
          question: Schema.String,
          options: Schema.Array(Schema.Struct({ label: Schema.String, description: text })),
          multiple: maybe(Schema.Boolean),
        }),
      ),
    }),
  ),
)

/** What our extension says once it is loaded: the session's directory, and the user's defaults. */
export const Hello = Schema.parseJson(
  Schema.Struct({
    cwd: Schema.String,
    defaultProvider: text,
    defaultModel: text,
    defaultThinkingLevel: text,
    modelThinkingLevels: maybe(keyed(Schema.String)),
    namesNoExtension: maybe(Schema.Boolean),
  }),
)
export type Hello = typeof Hello.Type

const PiModel = Schema.Struct({
  id: Schema.String,
  provider: Schema.String,
  name: text,
  reasoning: maybe(Schema.Boolean),
  contextWindow: maybe(Schema.Number),
  thinkingLevelMap: maybe(keyed(Schema.Unknown)),
})
export type PiModel = typeof PiModel.Type

export const SessionState = Schema.Struct({
  sessionId: Schema.String,
  sessionFile: text,
  model: maybe(PiModel),
  thinkingLevel: Schema.String,
  messageCount: Schema.Number,
})
export const Models = Schema.Struct({ models: Schema.Array(PiModel) })
export const Commands = Schema.Struct({
  commands: Schema.Array(Schema.Struct({ name: Schema.String, description: text })),
})
export const Switched = Schema.Struct({ cancelled: Schema.Boolean })
