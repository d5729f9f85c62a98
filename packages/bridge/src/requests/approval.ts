import {
  bold,
  code,
  collapsed,
  excerptLength,
  gist,
  inline,
  italic,
  lines,
  type Piece,
  paragraphs,
  pre,
  type RichText,
  type TextLimits,
  untappable,
} from "@untether/chat"
import { type Approval, PLAIN_DENIAL, Reply } from "@untether/core"
import type { Card, Decision, Gesture } from "./card.ts"
import type { Grant } from "./grants.ts"

const FOLDED_FROM = 700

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

/** The parts of a request that are too long for its message. They go as documents, and are never cut. */
export const approvalDocuments = (approval: Approval, limits: TextLimits) =>
  exhibits(approval).filter(({ text }) => text.length > excerptLength(limits))

const exhibit = ({ name, text, language }: ReturnType<typeof exhibits>[number], limits: TextLimits): Piece => {
  if (text.length > excerptLength(limits))
    return inline("Too long to show here: all of it is in ", code(name), ", above.")
  const block = pre(text.replace(/\n$/, ""), language)
  return text.length > FOLDED_FROM ? collapsed(block) : block
}

const WANTS = { command: "run a command", edit: "edit", read: "read", other: "use a tool" }

/** A path on one line, so that a name cannot pose as a further line of the request. */
const pathText = (path: string) => code(visible(path).replaceAll("\n", "\\n"))

/** What the command or path alone does not show. */
export const circumstances = ({ folder, links = [], concern, rule, unsandboxed }: Approval): RichText =>
  lines(
    unsandboxed && "⚠️ It leaves the sandbox, so it has the network and all your files.",
    folder && inline("It runs in ", pathText(folder)),
    ...links.map(({ path, target }) => inline(pathText(path), " leads to ", pathText(target))),
    concern && inline("⚠️ ", untappable(visible(concern))),
    rule && "Your own settings ask for this.",
  )

/** What can be allowed along with a request. */
export interface Allowable {
  readonly grant?: Grant | undefined
  readonly kind?: Grant | undefined
  /** Its run is past planning, so more than the one request can be allowed. */
  readonly mayAllowMore?: boolean | undefined
  /** Set while "More…" is open. */
  readonly more?: { readonly sandbox: boolean } | undefined
}

const row = (label: string, data: string) => [{ label, data }]

const moreOf = (engine: string, { grant, kind, more }: Allowable) => ({
  hint: lines(
    grant && inline(bold("For this session"), `: ${grant.covers}.`),
    kind &&
      inline(
        bold("Allow "),
        code(kind.covers),
        ": that command alone, in this folder, with any arguments that stay in the project, for this session.",
      ),
    inline(
      bold("The rest of this turn"),
      ": all but private files, hooks and settings, deleting what git does not keep, and your own ask rules.",
    ),
    "What you allow runs outside the sandbox, with all your access.",
    more?.sandbox &&
      inline(
        bold("The sandbox"),
        ": from now on, commands here run unasked, with no network, and write only in the project.",
      ),
  ),
  buttons: [
    ...(kind ? [row(`Allow ${gist(kind.covers, 40)}`, "kind")] : []),
    row("Allow the rest of this turn", "turn"),
    ...(more?.sandbox ? [row("Move to the sandbox level", `permissions:sandbox:${engine}`)] : []),
  ],
})

export const approvalCard = (engine: string, approval: Approval, choices: Allowable, limits: TextLimits): Card => {
  const { access, tool, subject, search, subagent, reason } = approval
  const who = subagent ? `A subagent of ${engine}` : engine
  const wants = bold(`${who} wants to ${search ? "search" : WANTS[access]}`)
  const more = choices.more && moreOf(engine, choices)
  const further = [
    ...(choices.grant ? row("For this session", "session") : []),
    ...(choices.mayAllowMore ? (more ? row("Less", "less") : row("More…", "more")) : []),
  ]
  const verb = access === "command" ? "" : `${access === "other" ? tool : search ? "search" : access} `
  return {
    body: paragraphs(
      inline("🔐 ", wants, access === "other" && inline(" · ", code(tool))),
      reason && untappable(reason),
      circumstances(approval),
      ...exhibits(approval).map((each) => exhibit(each, limits)),
    ),
    summary: code(visible(gist(`${verb}${subject}`, 80))),
    hint: more?.hint ?? italic("Reply to deny with a reason."),
    buttons: [
      [
        { label: "✅ Approve", data: "yes", style: "success" },
        { label: "❌ Deny", data: "no", style: "danger" },
      ],
      ...(further.length > 0 ? [further] : []),
      ...(more?.buttons ?? []),
    ],
  }
}

/** Nothing, for a button that this request does not have. */
export const decideApproval = (gesture: Gesture, { grant, kind, mayAllowMore }: Allowable): Decision | undefined => {
  if ("text" in gesture) return { reply: Reply.Deny({ reason: gesture.text }), verdict: `❌ Denied: ${gesture.text}` }
  const approve = (verdict: string, allows?: Decision["allows"]) => ({ reply: Reply.Approve({}), verdict, allows })
  switch (gesture.action) {
    case "yes":
      return approve("✅ Approved")
    case "no":
      return { reply: Reply.Deny({ reason: PLAIN_DENIAL }), verdict: "❌ Denied" }
    case "session":
      return grant && approve("✅ Approved for this session", grant)
    case "kind":
      return kind && approve(`✅ Approved, with any ${kind.covers} this session`, kind)
    case "turn":
      return mayAllowMore ? approve("✅ Approved, with the rest of this turn", "the rest of the turn") : undefined
  }
}
