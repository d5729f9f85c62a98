import { Schema } from "effect"
import { Usage } from "./usage.ts"

const kind = <const Kind extends string, Fields extends Schema.Struct.Fields>(name: Kind, fields: Fields) =>
  Schema.Struct({ kind: Schema.Literal(name), ...fields })

/** The agent wants to do something that its permission level does not cover. */
export const Approval = kind("approval", {
  tool: Schema.String,
  access: Schema.Literal("command", "edit", "read", "other"),
  /** All that is being approved, never shortened: the command, the paths (one a line), or the tool's input. */
  subject: Schema.String,
  /** Absolute paths that an edit or a read touches. */
  paths: Schema.optional(Schema.Array(Schema.String)),
  /** The read covers all that lies beneath its paths. */
  search: Schema.optional(Schema.Boolean),
  /** Those of an edit's paths that it deletes. */
  deletes: Schema.optional(Schema.Array(Schema.String)),
  /** Where a command runs. A request has it only if that is not the project. */
  folder: Schema.optional(Schema.String),
  /** At the `sandbox` level: true if this command would leave the sandbox, and false if the engine holds it inside. */
  unsandboxed: Schema.optional(Schema.Boolean),
  /** The user's own rule or hook asks for this, so no level covers it. */
  rule: Schema.optional(Schema.Boolean),
  /** The engine did not tell all that the call does, so it can only be approved once. */
  opaque: Schema.optional(Schema.Boolean),
  /** The reason for its denial reaches the agent, even on an engine that does not declare `denyReason`. */
  takesReason: Schema.optional(Schema.Boolean),
  diff: Schema.optional(Schema.String),
  /** The engine's or the agent's own words on why it asks. */
  reason: Schema.optional(Schema.String),
  /** Added by `toAsk`: where those of its paths that are links lead, and what is at stake. */
  links: Schema.optional(Schema.Array(Schema.Struct({ path: Schema.String, target: Schema.String }))),
  concern: Schema.optional(Schema.String),
  /** Added by `toAsk`, for a command that is one program with fixed arguments, none of which leads out of the project. */
  words: Schema.optional(Schema.Array(Schema.String)),
  subagent: Schema.optional(Schema.Boolean),
})
export type Approval = typeof Approval.Type

export const Question = Schema.Struct({
  text: Schema.String,
  options: Schema.Array(Schema.Struct({ label: Schema.String, description: Schema.optional(Schema.String) })),
  multiple: Schema.optional(Schema.Boolean),
  /** The answer is a password or the like, which must not be shown or kept. */
  secret: Schema.optional(Schema.Boolean),
})
export type Question = typeof Question.Type

/** An action that holds the turn up until `Session.respond` settles it. */
export const Request = Schema.Union(
  Approval,
  kind("question", {
    questions: Schema.Array(Question),
    /** Set if the agent goes on without waiting. Unless it is answered in time, the turn's answer ends with this text. */
    ifUnanswered: Schema.optional(Schema.String),
  }),
  kind("plan", { text: Schema.String }),
)
export type Request = typeof Request.Type

export const FileChange = Schema.Struct({ path: Schema.String, change: Schema.Literal("add", "update", "delete") })
export type FileChange = typeof FileChange.Type

export const TodoItem = Schema.Struct({ text: Schema.String, status: Schema.Literal("pending", "active", "done") })
export type TodoItem = typeof TodoItem.Type

/** The start and end of a command's output, or the last words of another tool's. */
const output = Schema.optional(Schema.String)

export const ActionDetail = Schema.Union(
  kind("command", { command: Schema.String, exitCode: Schema.optional(Schema.Number), output }),
  kind("tool", {
    name: Schema.String,
    target: Schema.optional(Schema.String),
    mcp: Schema.optional(Schema.Boolean),
    output,
  }),
  kind("search", { query: Schema.String }),
  kind("files", { changes: Schema.Array(FileChange) }),
  kind("subagent", { task: Schema.String }),
  /** One message of the agent's, whole so far. */
  kind("text", { text: Schema.String }),
  /** The whole to-do list as it now stands. */
  kind("todo", { items: Schema.Array(TodoItem) }),
  /** `retrying` marks a wait on the provider, which is no stall. */
  kind("notice", {
    text: Schema.String,
    retrying: Schema.optional(Schema.Boolean),
    /** Nothing goes on until the person acts on it, so they are notified. */
    urgent: Schema.optional(Schema.Boolean),
  }),
  /** Something lasting that the person should know. A chat is told each text once. */
  kind("warning", { text: Schema.String }),
  /** What the turn has used so far, from engines that tell before the end. */
  kind("usage", { usage: Usage }),
  /** A wake-up that the agent set for itself, or with `cancelled` withdrew. */
  kind("schedule", {
    name: Schema.String,
    prompt: Schema.optional(Schema.String),
    cron: Schema.optional(Schema.String),
    delaySeconds: Schema.optional(Schema.Number),
    recurring: Schema.optional(Schema.Boolean),
    cancelled: Schema.optional(Schema.Boolean),
  }),
  ...Request.members,
)
export type ActionDetail = typeof ActionDetail.Type

export const isRequest = (detail: ActionDetail): detail is Request =>
  detail.kind === "approval" || detail.kind === "question" || detail.kind === "plan"

const WORK: ReadonlySet<ActionDetail["kind"]> = new Set(["command", "tool", "search", "files", "subagent"])

/** It uses a tool, and so may change files. */
export const isWork = ({ kind }: ActionDetail): boolean => WORK.has(kind)

/** Such a request can outlast the turn. */
export const isSubagents = (request: Request): boolean => request.kind === "approval" && request.subagent === true

/** Its answer is a password or the like, which a chat would keep. */
export const asksForSecret = (request: Request): boolean =>
  request.kind === "question" && request.questions.some(({ secret }) => secret)
