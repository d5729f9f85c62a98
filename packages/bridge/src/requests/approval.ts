import {
  bold,
  code,
  collapsed,
  inline,
  lines,
  type Piece,
  paragraphs,
  pre,
  type RichText,
  untappable,
} from "@untether/chat"
import { type Approval, PLAIN_DENIAL, Reply } from "@untether/core"
import type { Card, Decision, Gesture } from "./card.ts"

const FOLDED_FROM = 700
/** Past this, a command or a diff goes as a document. It is never cut. */
const SHOWN_UP_TO = 3000

/** Shows what would otherwise be invisible, or would reorder the text around it. */
export const visible = (text: string) =>
  text.replace(/(?![\n\t\u200D])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)

/** The path stands above the diff already, so a header that only repeats it is left out. */
const changes = (diff: string, path: string) => {
  const text = diff.replaceAll("\r\n", "\n")
  const [head = ""] = text.split("\n@@ ", 1)
  const repeats = [`Index: ${path}`, `--- ${path}`, "--- /dev/null", `+++ ${path}`]
  const idle = head !== text && head.split("\n").every((line) => repeats.includes(line) || /^=+$/.test(line))
  return idle ? text.slice(head.length + 1) : text
}

const exhibits = ({ access, subject, diff }: Approval) => [
  {
    name: access === "command" ? "command.txt" : "request.txt",
    text: visible(subject),
    language: access === "command" ? "sh" : undefined,
  },
  ...(diff ? [{ name: "changes.diff", text: visible(changes(diff, subject)), language: "diff" }] : []),
]

/** The parts of a request that are too long for its message. */
export const approvalDocuments = (approval: Approval) =>
  exhibits(approval).filter(({ text }) => text.length > SHOWN_UP_TO)

const exhibit = ({ name, text, language }: ReturnType<typeof exhibits>[number]): Piece => {
  if (text.length > SHOWN_UP_TO) return inline("Too long to show here: all of it is in ", code(name), ", above.")
  const block = pre(text.replace(/\n$/, ""), language)
  return text.length > FOLDED_FROM ? collapsed(block) : block
}

const WANTS = { command: "run a command", edit: "edit", read: "read", other: "use a tool" }

/** A path on one line, so that a name cannot pose as a further line of the request. */
const pathText = (path: string) => code(visible(path).replaceAll("\n", "\\n"))

/** What the command or path alone does not show. */
export const circumstances = ({ folder, links = [], concern, rule }: Approval): RichText =>
  lines(
    folder && inline("It runs in ", pathText(folder)),
    ...links.map(({ path, target }) => inline(pathText(path), " leads to ", pathText(target))),
    concern && inline("⚠️ ", untappable(visible(concern))),
    rule && "Your own settings ask for this.",
  )

/** `covers` says what "For this session" would allow, where that is on offer. */
export const approvalCard = (engine: string, approval: Approval, covers?: string): Card => {
  const grantable = covers !== undefined
  const who = approval.subagent ? `A subagent of ${engine}` : engine
  return {
    body: paragraphs(
      inline(
        "🔐 ",
        bold(`${who} wants to ${approval.search ? "search" : WANTS[approval.access]}`),
        " · ",
        code(approval.tool),
      ),
      approval.reason && untappable(approval.reason),
      circumstances(approval),
      ...exhibits(approval).map(exhibit),
    ),
    hint: `${grantable ? `“For this session” covers ${covers}. ` : ""}Reply to deny with a reason.`,
    buttons: [
      [
        { label: "✅ Approve", data: "yes", style: "success" },
        { label: "❌ Deny", data: "no", style: "danger" },
      ],
      ...(grantable ? [[{ label: "✅ For this session", data: "session" }]] : []),
    ],
  }
}

export const decideApproval = (gesture: Gesture, covers: string | undefined): Decision => {
  if ("text" in gesture) return { reply: Reply.Deny({ reason: gesture.text }), verdict: `❌ Denied: ${gesture.text}` }
  if (gesture.action === "yes") return { reply: Reply.Approve({}), verdict: "✅ Approved" }
  return gesture.action === "session" && covers !== undefined
    ? { reply: Reply.Approve({}), forSession: true, verdict: `✅ Approved for this session: ${covers}` }
    : { reply: Reply.Deny({ reason: PLAIN_DENIAL }), verdict: "❌ Denied" }
}
