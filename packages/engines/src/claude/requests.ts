import { resolve } from "node:path"
import { type Approval, type Host, passesUnasked, type Reply, type Request, type Settings } from "@untether/core"
import { Effect, Option, Schema } from "effect"
import { type Edit, editDiff } from "../edit-diff.ts"
import { maybe } from "../fields.ts"
import { EDITING_TOOLS, pathOf, type ToolCall, textField } from "../stream-json/tools.ts"
import { modeFor } from "./launch.ts"
import type { ToolRequest } from "./schema.ts"

export interface Place extends Pick<Host, "home" | "guarded"> {
  readonly cwd: string
}

const READING_TOOLS = new Set(["Read", "Grep", "Glob"])

const approvalOf = ({ name: tool, input }: ToolCall, { cwd, home }: Place): Approval => {
  const command = tool === "Bash" ? textField(input, "command") : undefined
  if (command !== undefined) return { kind: "approval", tool, access: "command", subject: command }
  const given = pathOf(input)
  const access = EDITING_TOOLS.has(tool) ? "edit" : READING_TOOLS.has(tool) ? "read" : "other"
  if (access === "other" || given === undefined)
    return { kind: "approval", tool, access: "other", subject: JSON.stringify(input, null, 2) }
  const path = resolve(
    cwd,
    given.replace(/^~(?=\/|$)/, () => home),
  )
  return { kind: "approval", tool, access, subject: path, paths: [path] }
}

const isGuarded = (approval: Approval, place: Place) =>
  Effect.negate(passesUnasked(approval, { ...place, level: "full" }))

/** Tools that only talk, and so may mention a guarded folder freely. */
const TALKING_TOOLS = /^(AskUserQuestion|ExitPlanMode|Agent|Task(Create|Update)?|TodoWrite)$/

/** Our say before every tool call. It makes the CLI ask about what its mode or its allow rules would let through. */
export const beforeTool = Effect.fnUntraced(function* (call: ToolCall, place: Place, { level, askEdits }: Settings) {
  if (TALKING_TOOLS.test(call.name)) return {}
  const approval = approvalOf(call, place)
  const ask = (permissionDecisionReason: string) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason },
  })
  if (yield* isGuarded(approval, place)) return ask("This folder always needs approval.")
  const previewed = askEdits && approval.access === "edit" && (level === "edits" || level === "auto")
  return previewed ? ask("Diff preview is on.") : {}
})

const decodeQuestions = Schema.decodeUnknownOption(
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

/** What to put to the person, or nothing when the level answers for them. */
export const requestOf = Effect.fnUntraced(function* (
  { tool_name: name, input, blocked_path, decision_reason, agent_id }: ToolRequest,
  place: Place,
  { level }: Settings,
): Effect.fn.Return<Request | undefined> {
  if (name === "ExitPlanMode") return { kind: "plan", text: textField(input, "plan") ?? "" }
  const asked = name === "AskUserQuestion" ? Option.getOrUndefined(decodeQuestions(input.questions)) : undefined
  if (asked) {
    const questions = asked.map(({ question, options, multiSelect }) => ({
      text: question,
      options,
      multiple: multiSelect,
    }))
    return { kind: "question", questions }
  }
  const approval = approvalOf({ name, input }, place)
  // The CLI may have worked out a path that a command only hints at.
  const readings = blocked_path ? [approval, { ...approval, paths: [blocked_path] }] : [approval]
  if (level === "full" && !(yield* Effect.exists(readings, (each) => isGuarded(each, place)))) return undefined
  const edit = approval.access === "edit" ? editOf(input) : undefined
  const diff = edit && (yield* editDiff(approval.subject, edit))
  const subject = approval.access === "edit" && !diff ? JSON.stringify(input, null, 2) : approval.subject
  return { ...approval, subject, diff, reason: decision_reason, subagent: agent_id !== undefined }
})

export const allow = (updatedInput: object) => ({ behavior: "allow", updatedInput })

/** The reply on the wire. `settings` are those that the rest of the turn runs under. */
export const decisionOf = ({ input }: ToolRequest, request: Request, reply: Reply, settings: Settings) => {
  if (reply._tag === "Deny") return { behavior: "deny", message: reply.reason || "The user denied this." }
  if (request.kind === "question") {
    const given = reply._tag === "Answer" ? reply.answers : []
    const answers = request.questions.flatMap(({ text }, at) =>
      given[at]?.length ? [[text, given[at].join(", ")]] : [],
    )
    return allow({ ...input, answers: Object.fromEntries(answers) })
  }
  // Words in answer to anything but a question are no consent.
  if (reply._tag === "Answer") return { behavior: "deny", message: reply.answers.flat().join("\n") }
  if (request.kind === "approval") return allow(input)
  return { ...allow(input), updatedPermissions: [{ type: "setMode", mode: modeFor(settings), destination: "session" }] }
}
