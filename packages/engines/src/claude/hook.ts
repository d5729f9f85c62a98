// The CLI runs some calls without asking: what it takes for read-only, and what an allow rule matches. Its PreToolUse
// hook sees every call first, and can only make it ask. Deny rules still come before that.
import { concernOf, type HostBounds, type Unproven, unprovenIn } from "@untether/core"
import { Effect } from "effect"
import type { ToolCall } from "../stream-json/tools.ts"
import { matchesWildcard } from "../wildcard.ts"
import type { Control } from "./control.ts"
import { approvalOf, OUR_REASON } from "./requests.ts"
import { PermissionRules } from "./schema.ts"

/** Tools that only talk, and so may mention a private path freely. */
const TALKING_TOOLS = /^(AskUserQuestion|ExitPlanMode|Agent|Task(Create|Update)?|TodoWrite|SendMessage|ReportFindings)$/

const ASK = {
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason: OUR_REASON },
}

/** The commands that the user's allow rules now cover, as wildcard patterns. Asked each time: a skill can add some. */
export const allowRules = (control: Control): Effect.Effect<ReadonlyArray<string>> =>
  control.ask({ subtype: "list_permission_rules" }, PermissionRules).pipe(
    Effect.map(({ state }) =>
      state.rules.flatMap(({ behavior, rule }) => {
        const found = behavior === "allow" && /^Bash(?:\((.*)\))?$/s.exec(rule)
        return found ? [(found[1] || "*").replace(/:\*$/, " *").replace(/\\([()])/g, "$1")] : []
      }),
    ),
    Effect.orElseSucceed(() => []),
  )

/** The CLI looks past these when it matches a rule. */
const WRAPPERS = /^(timeout|time|nice|nohup|stdbuf|xargs)$/

const isAllowed = ({ text, words }: Unproven, rules: ReadonlyArray<string>) => {
  const starts = WRAPPERS.test(words[0] ?? "") ? [...words.keys()].slice(0, 8) : [0]
  const spellings = [text, ...starts.map((at) => words.slice(at).join(" "))]
  return rules.some((rule) => spellings.some((spelling) => matchesWildcard(rule, spelling)))
}

const mustAsk = Effect.fnUntraced(function* (
  call: ToolCall,
  folder: string,
  bounds: HostBounds,
  rules: Effect.Effect<ReadonlyArray<string>>,
) {
  const { level, askEdits } = bounds
  if (TALKING_TOOLS.test(call.name)) return false
  const approval = approvalOf(call, folder, bounds.home)
  if ((yield* concernOf(approval, bounds)) !== undefined) return true
  if (approval.access === "edit") return askEdits === true && (level === "edits" || level === "auto")
  if (approval.access !== "command" || level === "full") return false
  // The CLI's idea of read-only lets `grep -R` and `cat *` through a link, so it keeps only what we could check.
  // At `auto`, what is not a reader goes to its reviewer.
  const unproven = (yield* unprovenIn(approval.subject, folder, bounds)).filter(
    ({ strays }) => strays || level !== "auto",
  )
  if (unproven.length === 0) return false
  const allowed = yield* rules
  return !unproven.every((command) => isAllowed(command, allowed))
})

/** The hook's answer. A call that we fail to judge asks. */
export const beforeTool = (...call: Parameters<typeof mustAsk>): Effect.Effect<object> =>
  mustAsk(...call).pipe(
    Effect.catchAllDefect((defect) => Effect.as(Effect.logWarning(defect), true)),
    Effect.map((asks) => (asks ? ASK : {})),
  )
