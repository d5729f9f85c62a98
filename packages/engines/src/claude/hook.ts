// The CLI runs some calls without asking: what it takes for read-only, and what an allow rule matches. Its PreToolUse
// hook sees every call first, and can only make it ask. Deny rules still come before that.
import { concernOf, type HostBounds, passesEdits, type Unproven, unprovenIn } from "@untether/core"
import { Effect } from "effect"
import type { ToolCall } from "../stream-json/tools.ts"
import { matchesWildcard } from "../wildcard.ts"
import type { Control } from "./control.ts"
import { approvalOf, OUR_REASON } from "./requests.ts"
import { BRIEFING, withStop } from "./sandbox.ts"
import { PermissionRules } from "./schema.ts"

/** Tools that only talk, and so may mention a private path freely. */
const TALKING_TOOLS = /^(AskUserQuestion|ExitPlanMode|Agent|Task(Create|Update)?|TodoWrite|SendMessage|ReportFindings)$/

const decided = (permissionDecision: string, permissionDecisionReason: string, more?: object) => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason, ...more },
})
const ask = (more?: object) => decided("ask", OUR_REASON, more)
export const deny = (reason: string) => decided("deny", reason)

/** One of the user's rules for commands, as a wildcard pattern. */
interface CommandRule {
  readonly allows: boolean
  readonly pattern: string
}
type Rules = Effect.Effect<ReadonlyArray<CommandRule>>

/** Asked each time: a skill can add some. */
export const commandRules = (control: Control): Rules =>
  control.ask({ subtype: "list_permission_rules" }, PermissionRules).pipe(
    Effect.map(({ state }) =>
      state.rules.flatMap(({ behavior, rule }) => {
        const found = /^Bash(?:\((.*)\))?$/s.exec(rule)
        if (!found) return []
        return {
          allows: behavior === "allow",
          pattern: (found[1] || "*").replace(/:\*$/, " *").replace(/\\([()])/g, "$1"),
        }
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

const mustAsk = Effect.fnUntraced(function* (call: ToolCall, folder: string, bounds: HostBounds, rules: Rules) {
  const { level, askEdits } = bounds
  if (TALKING_TOOLS.test(call.name)) return false
  const approval = approvalOf(call, folder, bounds.home)
  if ((yield* concernOf(approval, bounds)) !== undefined) return true
  if (approval.access === "edit") return askEdits === true && passesEdits(level)
  if (approval.access !== "command" || level === "full") return false
  // The CLI's idea of read-only lets `grep -R` and `cat *` through a link, so it keeps only what we could check.
  // At `auto`, what is not a reader goes to its reviewer.
  const unproven = (yield* unprovenIn(approval.subject, folder, bounds)).filter(
    ({ strays }) => strays || level !== "auto",
  )
  if (unproven.length === 0) return false
  const allowed = (yield* rules).flatMap(({ allows, pattern }) => (allows ? [pattern] : []))
  return !unproven.every((command) => isAllowed(command, allowed))
})

/** Every command must come to us, to be sandboxed. One that a deny or ask rule matches as a whole must stay as it is. */
const beforeSandboxed = ({ input }: ToolCall, command: string, rules: Rules, briefed: boolean) =>
  Effect.map(rules, (all) => {
    const ruled = all.some(({ allows, pattern }) => !allows && matchesWildcard(pattern, command.trim()))
    return ask({ updatedInput: ruled ? undefined : withStop(input), additionalContext: briefed ? undefined : BRIEFING })
  })

/** The hook's answer. A call that we fail to judge asks. `brief` is true only the first time in an agent's turn. */
export const beforeTool = (
  call: ToolCall,
  folder: string,
  bounds: HostBounds,
  rules: Rules,
  brief: () => boolean = () => false,
): Effect.Effect<object> =>
  Effect.suspend(() => {
    const { access, subject } = approvalOf(call, folder, bounds.home)
    if (bounds.level === "sandbox" && access === "command") return beforeSandboxed(call, subject, rules, !brief())
    return Effect.map(mustAsk(call, folder, bounds, rules), (asks): object => (asks ? ask() : {}))
  }).pipe(Effect.catchAllDefect((defect) => Effect.as(Effect.logWarning(defect), ask())))
