import { type Bounds, type Judge, type Reply, type Request, type Settings, toAsk } from "@untether/core"
import { Effect } from "effect"
import { quote } from "shlex"
import { denialMessage } from "../denial.ts"
import { lenient } from "../fields.ts"
import { place } from "../sandbox/placement.ts"
import type { Sandbox } from "../sandbox/sandbox.ts"
import { MARK, RUN_INSTEAD } from "./extension.ts"
import { briefing, PLANNING } from "./levels.ts"
import type { PiFolders } from "./paths.ts"
import { Call, type UiRequest } from "./schema.ts"
import { approvalOf, onlyReads, withDiff } from "./tools.ts"

export type Answer = { readonly value: string } | { readonly confirmed: boolean } | { readonly cancelled: true }

/** A dialog that a person must answer. */
interface PendingDialog {
  readonly request: Request
  readonly answer: (reply: Reply) => Effect.Effect<Answer>
  readonly judge?: Judge
}

export const CANCELLED: Answer = { cancelled: true }

/** Pi waits until one of these is answered. */
export const isDialog = ({ method }: UiRequest) => ["select", "confirm", "input", "editor"].includes(method)

/** A dialog of one of the user's own extensions. */
const userExtensionDialog = ({ method, title, message, options = [] }: UiRequest): PendingDialog => {
  const labels = method === "confirm" ? ["Yes", "No"] : options
  const text = [title, message].filter(Boolean).join("\n")
  return {
    request: { kind: "question", questions: [{ text, options: labels.map((label) => ({ label })) }] },
    answer: (reply) => {
      const value = reply._tag === "Answer" ? reply.answers[0]?.[0] : undefined
      return Effect.succeed(
        value === undefined ? CANCELLED : method === "confirm" ? { confirmed: value === "Yes" } : { value },
      )
    },
  }
}

const decodeCall = lenient(Call)

const callIn = ({ title }: UiRequest) => (title?.startsWith(MARK) ? decodeCall(title.slice(MARK.length)) : undefined)

export const asksToWrite = (dialog: UiRequest): boolean => {
  const call = callIn(dialog)
  return call?.type === "approval" && !onlyReads(call.tool)
}

/** Answers a dialog at once where the settings decide it, and otherwise says what to ask. */
export const resolveDialog = Effect.fnUntraced(function* (
  dialog: UiRequest,
  settings: Settings,
  folders: PiFolders,
  bounds: () => Bounds,
  sandbox: Sandbox,
): Effect.fn.Return<Answer | PendingDialog> {
  if (!dialog.title?.startsWith(MARK)) return userExtensionDialog(dialog)
  const call = callIn(dialog)
  if (!call) return CANCELLED
  if (call.type === "briefing") return { value: briefing(settings) }
  if (call.type === "question") {
    const questions = call.questions.map(({ question, ...rest }) => ({ text: question, ...rest }))
    const inWords = (answers: ReadonlyArray<ReadonlyArray<string>>) =>
      questions.map(({ text }, index) => `${text} ${answers[index]?.join(", ") || "(no answer)"}`).join("\n")
    return {
      request: { kind: "question", questions },
      answer: (reply) =>
        Effect.succeed({ value: reply._tag === "Answer" ? inWords(reply.answers) : denialMessage(reply) }),
    }
  }
  const placed = yield* place(sandbox, yield* approvalOf(call, folders), call.input.unsandboxed === true, bounds)
  const allowed = Effect.map(placed.launcher, (launcher) => ({
    value: launcher === undefined ? "allow" : `${RUN_INSTEAD}${launcher} bash -c ${quote(placed.approval.subject)}`,
  }))
  const approval = yield* toAsk(placed.approval, bounds())
  if (!approval) return yield* allowed
  // Pi has no plan mode of its own.
  if (settings.level === "plan" && approval.access !== "read") return { value: PLANNING }
  return {
    request: yield* withDiff(approval, call.input),
    judge: Effect.flatMap(placed.again, (now) => toAsk(now, bounds())),
    answer: (reply) => (reply._tag === "Approve" ? allowed : Effect.succeed({ value: denialMessage(reply) })),
  }
})
