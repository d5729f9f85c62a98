import { parseScript } from "@untether/core"
import { Effect } from "effect"
import { matchesWildcard } from "../wildcard.ts"
import type { Rule } from "./schema.ts"

/** What the user's own rules say of a call. With none, the level decides. */
export type Ruling = Rule["action"] | undefined

const slashed = (text: string) => text.replaceAll("\\", "/")

/** OpenCode takes a backslash for a slash, and `?` for any one character. */
const matches = (text: string, pattern: string) => matchesWildcard(slashed(pattern), slashed(text), "?")

/** An allow rule for all tools, all commands or any edit would do away with the levels, so it counts for nothing. */
const isBlanket = ({ name, pattern }: Rule, permission: string) =>
  name === "*" || permission === "edit" || (permission === "bash" && pattern === "*")

const STRICTEST_FIRST: ReadonlyArray<Ruling> = ["deny", "ask", undefined, "allow"]

export const strictest = (rulings: ReadonlyArray<Ruling>): Ruling =>
  STRICTEST_FIRST.find((ruling) => rulings.includes(ruling))

/** OpenCode expands these at the start of a pattern. */
export const withHome = (rules: ReadonlyArray<Rule>, home: string): ReadonlyArray<Rule> =>
  rules.map((rule) => ({ ...rule, pattern: rule.pattern.replace(/^(~(?=\/|$)|\$HOME)/, () => home) }))

/** For each subject the last rule that matches counts, as in OpenCode. */
export const rulingOn = (rules: ReadonlyArray<Rule>, permission: string, subjects: ReadonlyArray<string>): Ruling => {
  const relevant = rules.filter(({ name }) => matches(permission, name))
  return strictest(
    subjects.map((subject) => {
      const rule = relevant.findLast(({ pattern }) => matches(subject, pattern))
      return rule?.action === "allow" && isBlanket(rule, permission) ? undefined : rule?.action
    }),
  )
}

/**
 * `named` are the parts of the command that OpenCode itself put to the rules. It overlooks assignments, `export` and
 * some redirections, so an allow rule counts only for a script that has none of those.
 */
export const rulingOnCommand = Effect.fnUntraced(function* (
  rules: ReadonlyArray<Rule>,
  command: string,
  named: ReadonlyArray<string>,
): Effect.fn.Return<Ruling> {
  const ruling = rulingOn(rules, "bash", named)
  if (ruling !== "allow") return ruling
  const { commands, plain, writes } = yield* parseScript(command)
  const others = commands.flatMap(({ text }) => (/^cd(\s|$)/.test(text) || named.includes(text) ? [] : [text]))
  const covered = others.every((text) => rulingOn(rules, "bash", [text]) === "allow")
  return plain && covered && writes.every(({ value }) => value === "/dev/null") ? "allow" : undefined
})
