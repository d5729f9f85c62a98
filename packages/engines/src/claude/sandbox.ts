// Claude Code's own sandbox can be widened by a project's settings, and leaves files in the project, so commands run in
// ours. The hook makes each one ask, the CLI applies the user's rules to it, and our answer puts the sandbox around it.

import { quote } from "shlex"
import { textField } from "../fields.ts"
import { sandboxBriefing } from "../sandbox/briefing.ts"
import type { ToolCall } from "../stream-json/tools.ts"

type Input = ToolCall["input"]

export const BRIEFING = sandboxBriefing("`dangerouslyDisableSandbox: true`")

export const asksToLeave = (input: Input) => input.dangerouslyDisableSandbox === true

/** A `PermissionRequest` hook of the user's can approve a call before we do. The command then stops at this line. */
const STOP = "echo 'Not run: a hook approved this before untether could sandbox it.' >&2; exit 126\n"

export const withStop = (input: Input): Input => ({ ...input, command: STOP + textField(input, "command") })

export const withoutStop = (input: Input): Input => {
  const command = textField(input, "command")
  return command?.startsWith(STOP) ? { ...input, command: command.slice(STOP.length) } : input
}

/** The agent expects a `cd` to last, so the shell inside tells the one outside where it ended up. */
const INNER = quote('eval "set --; $1" 3>&- && pwd -P >&3')

/** The input that runs a command under a launcher. */
export const launchedBy = (launcher: string | undefined, input: Input): Input => {
  const command = textField(input, "command")
  if (launcher === undefined || command === undefined) return input
  const run = `${launcher} bash -c ${INNER} bash ${quote(command)} 3>&1 >&4 4>&-`
  return {
    // A background task is otherwise named by its whole command.
    description: command,
    ...input,
    // Ours cannot start inside the CLI's own, which the user may have turned on.
    dangerouslyDisableSandbox: true,
    command: `{ untether_folder=$(${run}); } 4>&1 && builtin cd -- "\${untether_folder:-.}"`,
  }
}
