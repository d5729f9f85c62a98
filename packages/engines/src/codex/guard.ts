import { basename } from "node:path"
import { passesUnasked } from "@untether/core"
import { Effect, Predicate } from "effect"
import { Hooks, type Table } from "./schema.ts"
import type { Server } from "./server.ts"

// Codex runs sandboxed commands unasked, and its sandbox reads anywhere. A deny-read rule would also keep approved
// commands in the sandbox, off the network. So a hook, which cannot ask, refuses a command that names a guarded folder.

const REFUSAL =
  "This folder is private to untether, so do not read it another way. The user can allow it at the ask level."

const variable = (index: number) => `UNTETHER_GUARD_${index}`

/** The user's own shell, of whatever kind, runs this, so the path stays out of it. Only "no match" lets a command by. */
const command = (index: number) =>
  `/bin/sh -c 'grep -Eq -e "$${variable(index)}"; [ $? = 1 ] || { echo ${REFUSAL} >&2; exit 2; }'`

const asInJson = (text: string) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\\.[*+?{|()^$]/g, "\\$&")

/** What `passesUnasked` looks for in a command, as it shows in the JSON that a hook is given. */
const pattern = (folder: string) => {
  const name = basename(folder)
  const edge = '[ /"\'`=;|&<>()]|\\\\[nrt"]'
  const byName = name.startsWith(".") ? `|(${edge})${asInJson(name)}(${edge})` : ""
  return `"tool_input":.*(${asInJson(folder)}${byName})`
}

/** Declares a hook for each folder, for this process alone. None runs until a thread is told to trust it. */
export const guardLaunch = (guarded: ReadonlyArray<string>) => {
  const hooks = guarded.map(
    (_, index) => `{type="command",onFailure="block",command=${JSON.stringify(command(index))}}`,
  )
  return {
    args: guarded.length > 0 ? ["-c", `hooks.PreToolUse=[{matcher="^Bash$",hooks=[${hooks.join()}]}]`] : [],
    env: Object.fromEntries(guarded.map((folder, index) => [variable(index), pattern(folder)])),
  }
}

const setsHooks = (args: ReadonlyArray<string>, { hooks, features }: Table) =>
  args.some((arg) => /(^|^-c|=)hooks[.=]/.test(arg)) ||
  hooks !== undefined ||
  (Predicate.isRecord(features) && (features.hooks === false || features.codex_hooks === false))

/** The thread settings that put the guard in force, or nothing if this Codex would not run it. */
export const guardSettings = Effect.fnUntraced(function* (
  server: Server,
  guarded: ReadonlyArray<string>,
  cwd: string,
  { args, overrides }: { readonly args: ReadonlyArray<string>; readonly overrides: Table },
): Effect.fn.Return<Table | undefined> {
  // A project may itself lie under a guarded folder.
  const wanted = yield* Effect.filter(
    guarded.entries(),
    ([, folder]) =>
      passesUnasked(
        { kind: "approval", tool: "Shell", access: "command", subject: folder },
        { level: "full", cwd, guarded: [folder] },
      ),
    { negate: true },
  )
  if (wanted.length === 0) return {}
  // Flags, a profile and a thread's settings share one layer, where theirs and ours would replace each other.
  if (setsHooks(args, overrides)) return undefined
  const listed = yield* server.request("hooks/list", { cwds: [cwd] }, Hooks).pipe(
    Effect.map(({ data }) => data.flatMap(({ hooks }) => hooks)),
    Effect.orElseSucceed(() => []),
  )
  const ours = wanted.flatMap(
    ([index]) => listed.find((hook) => hook.source === "sessionFlags" && hook.command === command(index)) ?? [],
  )
  const state = ours.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }])
  return ours.length === wanted.length ? { "hooks.state": Object.fromEntries(state) } : undefined
})
