// Codex runs a sandboxed command unasked, and also one that the user's allow rules match. Its PreToolUse hook sees each
// first. A hook cannot make Codex ask, so ours waits at the gate while we do.

import { type Approval, pathFrom } from "@untether/core"
import { Effect, Predicate } from "effect"
import { GATE_CLIENT } from "../gate.ts"
import { onFiles } from "../on-files.ts"
import { type HookCall, Hooks, type Table } from "./schema.ts"
import type { Server } from "./server.ts"

const SCRIPT = `(async () => {
  const call = await require("node:stream/consumers").json(process.stdin)
  const { refusal, text: command } = await (${GATE_CLIENT})(process.env.UNTETHER_GATE, call)
  if (refusal !== "") throw refusal
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: { command } }
  if (command) console.log(JSON.stringify({ hookSpecificOutput }))
})().catch((refusal) => {
  console.error(String(refusal))
  process.exitCode = 2
})`

/** The user's own shell, of whatever kind, runs this, so all that varies comes by the environment. */
export const HOOK_COMMAND = `/bin/sh -c 'NODE_OPTIONS= exec "$UNTETHER_NODE" -e "$UNTETHER_HOOK"'`

/** A request waits without expiry. */
const TEN_YEARS = 315_360_000

/** Declares the hook for this process alone. It does not run until a thread is told to trust it. */
export const hookLaunch = (gate: string) => {
  const hook = `{type="command",onFailure="block",timeout=${TEN_YEARS},command=${JSON.stringify(HOOK_COMMAND)}}`
  return {
    args: ["-c", `hooks.PreToolUse=[{matcher="^(Bash|apply_patch|mcp__.*)$",hooks=[${hook}]}]`],
    env: { UNTETHER_GATE: gate, UNTETHER_NODE: process.execPath, UNTETHER_HOOK: SCRIPT },
  }
}

// Flags, a profile and a thread's settings share one layer, where their hooks and ours would replace each other.
const flagsSetHooks = (args: ReadonlyArray<string>) => args.some((arg) => /(^|^-c|=)hooks[.=]/.test(arg))
export const profileSetsHooks = ({ hooks, features }: Table) =>
  hooks !== undefined || (Predicate.isRecord(features) && (features.hooks === false || features.codex_hooks === false))

/** The thread settings that put the hook in force, and whether it is the only one. Nothing if Codex would not run it. */
export const hookSettings = Effect.fnUntraced(function* (
  server: Server,
  cwd: string,
  args: ReadonlyArray<string>,
): Effect.fn.Return<{ readonly settings: Table; readonly alone: boolean } | undefined> {
  if (flagsSetHooks(args)) return undefined
  const listed = yield* server.request("hooks/list", { cwds: [cwd] }, Hooks).pipe(
    Effect.map(({ data }) => data.flatMap(({ hooks }) => hooks)),
    Effect.orElseSucceed(() => []),
  )
  const ours = listed.find(({ source, command }) => source === "sessionFlags" && command === HOOK_COMMAND)
  if (!ours) return undefined
  const settings = { "hooks.state": { [ours.key]: { enabled: true, trusted_hash: ours.currentHash } } }
  return { settings, alone: listed.length === 1 }
})

const PATCH_HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm

/** The calls that a hook's input stands for. A command can hold a patch, which Codex then applies itself. */
export const approvalsOf = ({ tool_name, tool_input: { command }, cwd }: HookCall, home: string): Array<Approval> => {
  const headers = [...command.matchAll(PATCH_HEADER)].map(([, change, path = ""]) => ({
    change,
    path: pathFrom(cwd, path.trim(), home),
  }))
  const paths = headers.map(({ path }) => path)
  const deleted = headers.flatMap(({ change, path }) => (change === "Delete File" ? [path] : []))
  const edit = { ...onFiles("Edit", "edit", paths), deletes: deleted.length > 0 ? deleted : undefined, diff: command }
  if (tool_name !== "Bash") return [edit]
  const shell: Approval = { kind: "approval", tool: "Shell", access: "command", subject: command, folder: cwd }
  return /\bapply_?patch\b/.test(command) && paths.length > 0 ? [shell, edit] : [shell]
}
