import { Schema } from "effect"
import { keyed, maybe } from "../fields.ts"

const text = maybe(Schema.String)

export const Table = keyed(Schema.Unknown)
export type Table = typeof Table.Type

const item = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), id: Schema.String, status: text, ...fields })

const Change = Schema.Struct({
  path: Schema.String,
  kind: Schema.Struct({ type: Schema.Literal("add", "update", "delete"), move_path: text }),
  /** Hunks for an update; otherwise the file's content. */
  diff: Schema.String,
})
export type Change = typeof Change.Type

const Item = Schema.Union(
  item("agentMessage", {
    text: Schema.String,
    phase: text,
    delivery: text,
    questions: maybe(
      Schema.Array(Schema.Struct({ title: Schema.String, options: maybe(Schema.Array(Schema.String)) })),
    ),
  }),
  item("plan", { text: Schema.String }),
  item("commandExecution", { command: Schema.String, aggregatedOutput: text, exitCode: maybe(Schema.Number) }),
  item("fileChange", { changes: Schema.Array(Change) }),
  item("mcpToolCall", { server: Schema.String, tool: Schema.String }),
  item("webSearch", { query: Schema.String }),
  item("imageView", { path: Schema.String }),
  item("imageGeneration", {}),
  item("subAgentActivity", { kind: Schema.String, agentThreadId: Schema.String, agentPath: Schema.String }),
  item("collabAgentToolCall", { tool: Schema.String, prompt: text, receiverThreadIds: Schema.Array(Schema.String) }),
  item("contextCompaction", {}),
)
export type Item = typeof Item.Type

const TurnError = Schema.Struct({
  message: Schema.String,
  /** A name, or an object with that name as its one key. */
  codexErrorInfo: maybe(Schema.Union(Schema.String, Table)),
  additionalDetails: text,
})
export type TurnError = typeof TurnError.Type

const Tokens = Schema.Struct({ totalTokens: Schema.Number, inputTokens: Schema.Number, outputTokens: Schema.Number })

const Window = maybe(
  Schema.Struct({
    usedPercent: Schema.Number,
    windowDurationMins: maybe(Schema.Number),
    resetsAt: maybe(Schema.Number),
  }),
)
const Limit = Schema.Struct({ limitId: text, limitName: text, primary: Window, secondary: Window })
export type Limit = typeof Limit.Type
export const RateLimits = Schema.Struct({ rateLimits: Limit, rateLimitsByLimitId: maybe(keyed(Limit)) })
export type RateLimits = typeof RateLimits.Type

export const notice = <const Method extends string, Fields extends Schema.Struct.Fields>(
  method: Method,
  fields: Fields,
) => Schema.Struct({ method: Schema.Literal(method), params: Schema.Struct(fields) })

/** A notice or a request about one thread. */
const call = <const Method extends string, Fields extends Schema.Struct.Fields>(method: Method, fields: Fields) =>
  notice(method, { threadId: Schema.String, ...fields })

const RequestId = Schema.Union(Schema.Number, Schema.String)

export const ThreadNotice = Schema.Union(
  call("turn/started", { turn: Schema.Struct({ id: Schema.String }) }),
  call("turn/completed", {
    turn: Schema.Struct({ id: Schema.String, status: Schema.String, error: maybe(TurnError) }),
  }),
  call("item/started", { turnId: Schema.String, item: Item }),
  call("item/completed", { turnId: Schema.String, item: Item }),
  call("item/agentMessage/delta", { itemId: Schema.String, delta: Schema.String }),
  call("turn/plan/updated", { plan: Schema.Array(Schema.Struct({ step: Schema.String, status: Schema.String })) }),
  call("thread/tokenUsage/updated", {
    turnId: Schema.String,
    tokenUsage: Schema.Struct({ total: Tokens, last: Tokens, modelContextWindow: maybe(Schema.Number) }),
  }),
  call("error", { error: TurnError, willRetry: Schema.Boolean }),
  call("serverRequest/resolved", { requestId: RequestId }),
  call("thread/closed", {}),
  call("model/rerouted", { fromModel: Schema.String, toModel: Schema.String }),
)
export type ThreadNotice = typeof ThreadNotice.Type

export const AccountNotice = Schema.Union(
  notice("warning", { threadId: text, message: Schema.String }),
  notice("account/rateLimits/updated", RateLimits.fields),
  notice("account/login/completed", { loginId: Schema.String, success: Schema.Boolean, error: text }),
)

export const ServerRequest = Schema.Union(
  call("item/commandExecution/requestApproval", {
    itemId: text,
    kind: text,
    command: text,
    cwd: text,
    reason: text,
    networkApprovalContext: maybe(Schema.Struct({ host: Schema.String })),
    additionalPermissions: maybe(Table),
  }),
  call("item/fileChange/requestApproval", { itemId: Schema.String, reason: text, grantRoot: text }),
  call("item/permissions/requestApproval", { reason: text, permissions: Table }),
  call("item/tool/requestUserInput", {
    questions: Schema.Array(
      Schema.Struct({
        id: Schema.String,
        question: Schema.String,
        isSecret: maybe(Schema.Boolean),
        options: maybe(Schema.Array(Schema.Struct({ label: Schema.String, description: text }))),
      }),
    ),
  }),
  call("mcpServer/elicitation/request", {
    serverName: Schema.String,
    message: text,
    url: text,
    requestedSchema: maybe(Schema.Unknown),
    _meta: maybe(Schema.Struct({ tool_params: maybe(Schema.Unknown) })),
  }),
)
export type ServerRequest = typeof ServerRequest.Type

/** What a PreToolUse hook is given. `cwd` is where the command runs. */
export const HookCall = Schema.Struct({
  session_id: Schema.String,
  tool_use_id: Schema.String,
  tool_name: Schema.String,
  tool_input: Schema.Struct({ command: Schema.String }),
  cwd: Schema.String,
})
export type HookCall = typeof HookCall.Type

/** An MCP call comes to the hook only so that it can be held. Codex itself asks about it. */
export const AnyHookCall = Schema.Union(
  Schema.Struct({ session_id: Schema.String, tool_name: Schema.String.pipe(Schema.startsWith("mcp__")) }),
  HookCall,
)
export type AnyHookCall = typeof AnyHookCall.Type

const McpServer = Schema.Struct({
  default_tools_approval_mode: text,
  tools: maybe(keyed(Schema.Struct({ approval_mode: text }))),
})

export const Config = Schema.Struct({
  mcp_servers: maybe(keyed(McpServer)),
  model: text,
  model_provider: text,
  default_permissions: text,
  sandbox_workspace_write: maybe(
    Schema.Struct({
      writable_roots: maybe(Schema.Array(Schema.String)),
      network_access: maybe(Schema.Boolean),
      exclude_tmpdir_env_var: maybe(Schema.Boolean),
      exclude_slash_tmp: maybe(Schema.Boolean),
    }),
  ),
})
export type Config = typeof Config.Type

const listOf = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({ data: Schema.Array(Schema.Struct(fields)) })

export const Greeting = Schema.Struct({ userAgent: Schema.String })
export const Loaded = Schema.Struct({
  thread: Schema.Struct({ id: Schema.String }),
  model: Schema.String,
  reasoningEffort: text,
  activePermissionProfile: maybe(Schema.Struct({ id: Schema.String })),
})
export const Features = Schema.Struct({
  data: Schema.Array(Schema.Struct({ name: Schema.String, enabled: Schema.Boolean })),
})
export const Executed = Schema.Struct({ exitCode: Schema.Number })
export const Unsubscribed = Schema.Struct({ status: Schema.String })
export const Terminals = listOf({ itemId: Schema.String, processId: Schema.String })
export const Turns = listOf({ id: Schema.String })
export const Threads = listOf({ id: Schema.String, preview: Schema.String, name: text, updatedAt: Schema.Number })
export const Skills = listOf({
  skills: Schema.Array(Schema.Struct({ name: Schema.String, description: Schema.String, enabled: Schema.Boolean })),
})
export const Hooks = listOf({
  hooks: Schema.Array(
    Schema.Struct({ key: Schema.String, source: Schema.String, command: text, currentHash: Schema.String }),
  ),
})
export const Models = listOf({
  id: Schema.String,
  displayName: Schema.String,
  isDefault: Schema.Boolean,
  supportedReasoningEfforts: Schema.Array(Schema.Struct({ reasoningEffort: Schema.String })),
})
export const Account = Schema.Struct({ account: maybe(Table), requiresOpenaiAuth: Schema.Boolean })
export const Login = Schema.Struct({ loginId: Schema.String, verificationUrl: Schema.String, userCode: Schema.String })
