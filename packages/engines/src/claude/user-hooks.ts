import { Effect } from "effect"
import type { Control } from "./control.ts"
import { HooksListing } from "./schema.ts"

type Hook = (typeof HooksListing.Type.hooks)[number]

/** These only look, so they pass our hook without waiting. */
export const READING_TOOLS: ReadonlyArray<string> = ["Read", "Grep", "Glob"]

/** It can run during a turn before any call that writes has. A matcher is a list of names, or else a pattern. */
const mayRunFirst = ({ event, matcher, pluginName }: Hook) => {
  if (/^(SessionStart|SessionEnd|Setup)$/.test(event) || pluginName?.startsWith("untether@")) return false
  if (!/^PostToolUse(Failure)?$/.test(event) || !/^[\w|]+$/.test(matcher)) return true
  return matcher.split("|").some((name) => READING_TOOLS.includes(name))
}

/** Whether our hook comes before all that can write. Asked for each turn, since the CLI takes up changed settings. */
export const oursComesFirst = (control: Control): Effect.Effect<boolean> =>
  Effect.match(control.ask({ subtype: "get_hooks_listing" }, HooksListing), {
    onSuccess: ({ hooks, policy }) => !hooks.some(mayRunFirst) && !Object.values(policy).some(Boolean),
    onFailure: () => false,
  })
