// What Gemini's calls would do, in the policy's terms.

import { resolve } from "node:path"
import { type Approval, isInside, realLocation, searchRoot } from "@untether/core"
import { Effect, Option, Schema } from "effect"
import { editDiff } from "../edit-diff.ts"
import { lenient, maybe } from "../fields.ts"
import { onFiles } from "../on-files.ts"

const Text = maybe(Schema.String)
const Decision = Schema.Literal("allow", "ask_user", "deny")

/** A tool call, as our preloaded module tells it. */
export const Call = Schema.Struct({
  type: Schema.Literal("call"),
  tool: Schema.String,
  kind: Schema.String,
  args: Schema.Unknown,
  /** The files that it names, as Gemini has resolved them. */
  paths: Schema.Array(Schema.String),
  /** What Gemini's own policy decided, and the rules that took part. The first is the one that decided. */
  decision: Decision,
  rules: Schema.Array(Schema.Struct({ decision: Decision, source: Text, narrow: Schema.Boolean })),
  /** Gemini would have asked, which it sometimes does despite an allow rule. */
  confirms: Schema.Boolean,
  subagent: Text,
  directory: Schema.String,
  workspace: Schema.Array(Schema.String),
  /** Where plans are kept, while it is planning. */
  plans: Text,
})
export type Call = typeof Call.Type

const argsOf = lenient(
  Schema.Struct({
    command: Text,
    dir_path: Text,
    pattern: Text,
    content: Text,
    old_string: Text,
    new_string: Text,
    allow_multiple: maybe(Schema.Boolean),
    additional_permissions: Schema.optional(Schema.Unknown),
  }),
)

const isUsers = ({ source = "" }: Call["rules"][number]) => /^(User|Workspace|Admin|Extension|Settings)\b/.test(source)

/** Gemini's list of safe commands does not count, and nor does a rule for all commands, which would void the levels. */
export const isAllowedByUser = ({ kind, decision, confirms, rules: [rule] }: Call): boolean =>
  decision === "allow" &&
  !confirms &&
  rule?.decision === "allow" &&
  isUsers(rule) &&
  (rule.narrow || kind !== "execute")

const decoded = Option.liftThrowable((path: string) => decodeURIComponent(path))

/** Some tools decode `%2e` and the like once they have resolved a path. With no folder, some search every root. */
const foldersOf = ({ directory, workspace }: Call, given: string | undefined) => {
  if (!given) return [directory, ...workspace]
  const path = resolve(directory, given)
  return [path, ...Option.toArray(decoded(path)).map((each) => resolve(each))]
}

const describe = Effect.fnUntraced(function* (call: Call): Effect.fn.Return<Approval | undefined> {
  const { tool, kind, directory, plans } = call
  const args = argsOf(call.args)
  const [file] = call.paths
  if (args) {
    const { command, dir_path: folder, pattern = "", content, old_string: from = "", new_string: to = "" } = args
    if (tool === "run_shell_command" && command !== undefined && !args.additional_permissions)
      return { kind: "approval", tool, access: "command", subject: command, folder: resolve(directory, folder ?? ".") }
    if (tool === "list_directory") return onFiles(tool, "read", foldersOf(call, folder))
    if (tool === "grep_search") return { ...onFiles(tool, "read", foldersOf(call, folder)), search: true }
    if (tool === "glob") {
      const roots = foldersOf(call, folder).map((root) => searchRoot(root, pattern))
      return { ...onFiles(tool, "read", roots), search: true }
    }
    if (tool === "read_many_files") return { ...onFiles(tool, "read", foldersOf(call, undefined)), search: true }
    if (kind === "edit" && file !== undefined) {
      // A plan is a note to the user, and writing one is all that planning may change.
      if (plans !== undefined && isInside(yield* realLocation(plans), file)) return onFiles(tool, "read", call.paths)
      const edit = content === undefined ? { from, to, all: args.allow_multiple === true } : { content }
      return { ...onFiles(tool, "edit", call.paths), diff: yield* editDiff(file, edit) }
    }
  }
  if (kind === "read" && file !== undefined) return onFiles(tool, "read", call.paths)
  const isOwnAffair = call.decision === "allow" && !call.confirms && !isAllowedByUser(call)
  if (isOwnAffair && kind !== "execute" && kind !== "edit" && file === undefined) return undefined
  return { kind: "approval", tool, access: "other", subject: JSON.stringify(call.args, null, 2), paths: call.paths }
})

/** Nothing, if the call is one that Gemini allows by default and touches no file, such as a web search. */
export const approvalOfCall = (call: Call): Effect.Effect<Approval | undefined> =>
  Effect.map(
    describe(call),
    (approval) =>
      approval && {
        ...approval,
        subagent: call.subagent !== undefined,
        rule: call.rules.some((rule) => rule.decision === "ask_user" && isUsers(rule)),
      },
  )
