import {
  type Approval,
  explained,
  type HostBounds,
  PLAIN_DENIAL,
  pathFrom,
  type Reply,
  type Request,
  type Settings,
  searchRoot,
  toAsk,
} from "@untether/core"
import { Effect, Schema } from "effect"
import { type Edit, editDiff } from "../edit-diff.ts"
import { lenient, maybe, textField } from "../fields.ts"
import { EDITING_TOOLS, pathOf, type ToolCall } from "../stream-json/tools.ts"
import { modeFor } from "./launch.ts"
import type { ToolRequest } from "./schema.ts"

/** The reason that our own hook gives, by which its requests are told from those of the user's hooks. */
export const OUR_REASON = "untether asks first."

/** A reason, unless it only says that approval is needed. */
export const realReason = (reason: string | undefined): string | undefined =>
  reason === OUR_REASON || /^This \w+ requires approval\.?$/.test(reason ?? "") ? undefined : reason

const SHELL_TOOLS = new Set(["Bash", "Monitor"])
const SEARCHING_TOOLS = new Set(["Grep", "Glob"])

/** A tool call as the policy sees it. `folder` is where the agent's shell is. */
export const approvalOf = ({ name: tool, input }: ToolCall, folder: string, home: string): Approval => {
  const command = SHELL_TOOLS.has(tool) ? textField(input, "command") : undefined
  if (command !== undefined) return { kind: "approval", tool, access: "command", subject: command, folder }
  const search = SEARCHING_TOOLS.has(tool) || undefined
  const access = EDITING_TOOLS.has(tool) ? "edit" : search || tool === "Read" ? "read" : "other"
  const given = pathOf(input)?.trim() ?? (search && folder)
  if (access === "other" || given === undefined)
    return { kind: "approval", tool, access: "other", subject: JSON.stringify(input, null, 2) }
  const start = pathFrom(folder, given, home)
  const path = tool === "Glob" ? searchRoot(start, textField(input, "pattern") ?? "") : start
  return { kind: "approval", tool, access, subject: path, paths: [path], search }
}

/** The user's own ask rule or hook is behind this request, or the tool cannot go on without a person. */
const isUsersOwn = (asked: ToolRequest) =>
  asked.decision_reason_type === "rule" ||
  (asked.decision_reason_type === "subcommandResults" && asked.hook_asked === true) ||
  asked.matched_ask_rule !== undefined ||
  asked.requires_user_interaction === true ||
  (asked.decision_reason_type === "hook" && asked.decision_reason !== OUR_REASON)

const decodeQuestions = lenient(
  Schema.Array(
    Schema.Struct({
      question: Schema.String,
      multiSelect: maybe(Schema.Boolean),
      options: Schema.Array(Schema.Struct({ label: Schema.String, description: maybe(Schema.String) })),
    }),
  ),
)

/** What an editing tool would do, if its input tells. */
export const editOf = (input: ToolCall["input"]): Edit | undefined => {
  const [content, from, to] = ["content", "old_string", "new_string"].map((key) => textField(input, key))
  if (content !== undefined) return { content }
  return from === undefined || to === undefined ? undefined : { from, to, all: input.replace_all === true }
}

/** A plan or a question, which no level answers. */
export const personalRequestOf = ({ name, input }: ToolCall): Request | undefined => {
  if (name === "ExitPlanMode") return { kind: "plan", text: textField(input, "plan") ?? "" }
  const questions = (name === "AskUserQuestion" ? decodeQuestions(input.questions) : undefined)?.map(
    ({ question, options, multiSelect }) => ({ text: question, options, multiple: multiSelect }),
  )
  return questions && { kind: "question", questions }
}

/** An edit shows what it would change: as a diff or, failing that, as its whole input. */
export const withChanges = Effect.fnUntraced(function* (approval: Approval, input: ToolCall["input"]) {
  if (approval.access !== "edit") return approval
  const edit = editOf(input)
  const diff = edit && (yield* editDiff(approval.subject, edit))
  return { ...approval, diff, subject: diff ? approval.subject : JSON.stringify(input, null, 2) }
})

/** What to put to the person, or nothing when the level answers for them. `own` is the call as the policy sees it. */
export const requestOf = Effect.fnUntraced(function* (
  call: ToolRequest,
  own: Approval,
  bounds: HostBounds,
): Effect.fn.Return<Request | undefined> {
  const { tool_name: name, input, blocked_path, decision_reason, decision_reason_type, agent_id } = call
  const personal = personalRequestOf({ name, input })
  if (personal) return personal
  // The CLI may have worked out a path that a command only hints at.
  const paths = own.paths ?? (blocked_path ? [blocked_path] : undefined)
  const seen = { ...own, paths, rule: isUsersOwn(call) || undefined }
  // Where the CLI has a reason of its own, such as a sensitive file or a path outside the project, only `full` answers.
  const routine =
    own.access === "edit"
      ? (decision_reason ?? decision_reason_type) === undefined
      : own.unsandboxed === false && decision_reason === OUR_REASON
  const approval = yield* (routine || bounds.level === "full" ? toAsk : explained)(seen, bounds)
  if (!approval) return undefined
  const reason = own.reason ?? realReason(decision_reason)
  return { ...(yield* withChanges(approval, input)), reason, subagent: agent_id !== undefined }
})

export const allow = (updatedInput: object) => ({ behavior: "allow", updatedInput })

/** The reply on the wire. `settings` are those that the rest of the turn runs under, unless a terminal decides that. */
export const decisionOf = (input: ToolCall["input"], request: Request, reply: Reply, settings?: Settings) => {
  if (reply._tag === "Deny") return { behavior: "deny", message: reply.reason || PLAIN_DENIAL }
  if (request.kind === "question") {
    const given = reply._tag === "Answer" ? reply.answers : []
    const answers = request.questions.flatMap(({ text }, at) =>
      given[at]?.length ? [[text, given[at].join(", ")]] : [],
    )
    return allow({ ...input, answers: Object.fromEntries(answers) })
  }
  // Words in answer to anything but a question are no consent.
  if (reply._tag === "Answer") return { behavior: "deny", message: reply.answers.flat().join("\n") }
  if (request.kind === "approval" || !settings) return allow(input)
  return { ...allow(input), updatedPermissions: [{ type: "setMode", mode: modeFor(settings), destination: "session" }] }
}
