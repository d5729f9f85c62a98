// What OpenCode's calls and requests would do, in the policy's terms.

import { dirname, isAbsolute, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { type Approval, realLocation, statIfThere } from "@untether/core"
import { Effect, Schema } from "effect"
import { editDiff } from "../edit-diff.ts"
import { lenient, maybe } from "../fields.ts"
import { onFiles } from "../on-files.ts"
import type { HookCall, PermissionAsked } from "./schema.ts"

const Text = maybe(Schema.String)

const argsOf = lenient(
  Schema.Struct({
    command: Text,
    workdir: Text,
    filePath: Text,
    path: Text,
    content: Text,
    oldString: Text,
    newString: Text,
    patchText: Text,
    url: Text,
    unsandboxed: maybe(Schema.Boolean),
  }),
)

const File = Schema.Struct({ filePath: Schema.String, movePath: Text, type: Text })
const metadataOf = lenient(
  Schema.Struct({ command: Text, filepath: Text, diff: Text, files: maybe(Schema.Array(File)) }),
)

/** These touch no file and run nothing. A subagent's own calls are seen one by one. */
const HARMLESS = new Set([
  ..."task todowrite todoread question skill websearch codesearch invalid".split(" "),
  ..."list_mcp_resources list_mcp_resource_templates read_mcp_resource".split(" "),
])

/** Given anything but a folder, `grep` searches the whole folder that holds it. */
const grepRoots = Effect.fnUntraced(function* (path: string) {
  const normal = resolve(path)
  if ((yield* statIfThere(normal))?.isDirectory()) return [normal]
  return [dirname(normal), dirname(yield* realLocation(normal))]
})

const filesInPatch = (patch: string) =>
  [...patch.matchAll(/\*\*\* (?:(?:Add|Update|Delete) File|Move to):([^\n]*)/g)].map(([, path = ""]) => path.trim())

/** A call to a tool that we do not know. */
export const approvalOfInput = ({ tool, args }: HookCall): Approval => ({
  kind: "approval",
  tool,
  access: "other",
  subject: JSON.stringify(args ?? {}, null, 2),
})

/** A call as its arguments tell it, or nothing if it is harmless. */
export const approvalOfCall = Effect.fnUntraced(function* (call: HookCall): Effect.fn.Return<Approval | undefined> {
  const { tool, directory } = call
  if (HARMLESS.has(tool)) return undefined
  // OpenCode expands no `~`, and opens an absolute path just as it is written.
  const locate = (path: string) => (isAbsolute(path) ? path : resolve(directory, path))
  const args = argsOf(call.args)
  if (args) {
    const { command, workdir = ".", filePath, path = ".", patchText, url } = args
    if (tool === "bash" && command !== undefined)
      return { kind: "approval", tool, access: "command", subject: command, folder: resolve(directory, workdir) }
    if ((tool === "read" || tool === "lsp") && filePath !== undefined) return onFiles(tool, "read", [locate(filePath)])
    if (tool === "grep") return { ...onFiles(tool, "read", yield* grepRoots(locate(path))), search: true }
    if (tool === "glob" || tool === "list") return { ...onFiles(tool, "read", [locate(path)]), search: true }
    if ((tool === "edit" || tool === "write") && filePath !== undefined)
      return onFiles("edit", "edit", [locate(filePath)])
    if (tool === "apply_patch" && patchText !== undefined) {
      const paths = filesInPatch(patchText).map((file) => resolve(directory, file))
      return onFiles("edit", "edit", paths)
    }
    if (tool === "webfetch" && url !== undefined) return { kind: "approval", tool, access: "other", subject: url }
  }
  return approvalOfInput(call)
})

export const asksToLeave = ({ args }: HookCall): boolean => argsOf(args)?.unsandboxed === true

/** The change that an edit asks for, before OpenCode has worked it out. */
export const diffOfCall = ({ args }: HookCall, [path = ""]: ReadonlyArray<string> = []): Effect.Effect<string> => {
  const { patchText, content, oldString: from = "", newString: to = "" } = argsOf(args) ?? {}
  if (patchText !== undefined) return Effect.succeed(patchText)
  return editDiff(path, content === undefined ? { from, to } : { content })
}

export const approvalOfAttachments = (urls: ReadonlyArray<string>): Approval =>
  onFiles(
    "read",
    "read",
    urls.map((url) => fileURLToPath(url)),
  )

/** One of OpenCode's own requests. Only `call` knows a command's folder, or a tool's input. */
export const approvalOfRequest = (asked: PermissionAsked, cwd: string, call?: Approval): Approval => {
  const { permission: tool, patterns } = asked
  const { command, filepath, diff, files } = metadataOf(asked.metadata) ?? {}
  if (command !== undefined)
    return call?.subject === command
      ? call
      : { kind: "approval", tool: "bash", access: "command", subject: command, opaque: true }
  if (tool === "edit" && files) {
    const named = files.flatMap(({ filePath, movePath }) => [filePath, movePath ?? filePath])
    const deletes = files.flatMap(({ filePath, type }) => (type === "delete" || type === "move" ? [filePath] : []))
    return { ...onFiles(tool, "edit", named), diff, deletes }
  }
  if (tool === "edit" && filepath !== undefined)
    return { ...onFiles(tool, "edit", [isAbsolute(filepath) ? filepath : resolve(cwd, filepath)]), diff }
  // OpenCode has a reason of its own to ask about this read, as for a `.env` file, so no level takes it as one.
  if (call && call.access !== "command") return { ...call, access: "other" }
  const hasMetadata = Object.keys(asked.metadata).length > 0
  const told = [
    ...patterns.filter((each) => each !== "*"),
    ...(hasMetadata ? [JSON.stringify(asked.metadata, null, 2)] : []),
  ]
  return { kind: "approval", tool, access: "other", subject: told.join("\n") || tool, opaque: told.length === 0 }
}
