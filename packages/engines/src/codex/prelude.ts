// What the hook puts before each command at the `sandbox` level.
import type { HookCall } from "./schema.ts"

/**
 * Codex runs a command outside its sandbox if the user's allow rules match every part of it, so this adds parts that
 * none matches. Their other rules need only match one part. Rules apply only to plain words, hence the two `eval`s.
 */
const PRELUDE = `: untether; eval 'eval "$UNTETHER_PRELUDE"'; `

/**
 * Codex ends a whole command when its proxy refuses a request, even npm's check for updates. Without the proxy's
 * variables, a program only finds that it is offline. A command that has left the sandbox keeps the user's own.
 */
export const PRELUDE_VARIABLES = {
  UNTETHER_PRELUDE: `[ -z "$CODEX_NETWORK_PROXY_ACTIVE" ] || unset $(env | grep -ioE '^[a-z_]*_proxy=' | tr -d =)`,
}

/** Codex applies such a patch itself, in its sandbox, if the command is nothing else. */
const PATCH_ALONE = /^\s*(cd [\w./-]+ && )?apply_?patch *<</

/** The command to run in place of a call's own, if it needs one. */
export const withPrelude = ({ tool_name, tool_input: { command } }: HookCall): string | undefined =>
  tool_name === "Bash" && !PATCH_ALONE.test(command) ? PRELUDE + command : undefined

export const withoutPrelude = (script: string): string =>
  script.startsWith(PRELUDE) ? script.slice(PRELUDE.length) : script

/** A rule's reason starts by quoting the whole command. */
export const reasonWithoutPrelude = (reason: string | undefined) =>
  reason?.replace(/^`.*?: untether; .*` requires approval: /s, "")
