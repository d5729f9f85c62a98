import type { ActionDetail, Approval } from "@untether/core"
import { Effect, Option, Predicate, Schema } from "effect"
import { type Edit, editDiff } from "../edit-diff.ts"
import { textField } from "../fields.ts"
import { type PiFolders, pathsMeant } from "./paths.ts"
import type { ToolInput } from "./schema.ts"

interface BuiltIn {
  readonly access: Approval["access"]
  readonly fields: ReadonlyArray<string>
  readonly search?: boolean
}

const BUILT_IN = new Map<string, BuiltIn>([
  ["bash", { access: "command", fields: ["command", "timeout", "unsandboxed"] }],
  ["write", { access: "edit", fields: ["path", "content"] }],
  ["edit", { access: "edit", fields: ["path", "edits"] }],
  ["read", { access: "read", fields: ["path", "offset", "limit"] }],
  ["grep", { access: "read", fields: "pattern path glob ignoreCase literal context limit".split(" "), search: true }],
  ["find", { access: "read", fields: ["pattern", "path", "limit"], search: true }],
  ["ls", { access: "read", fields: ["path", "limit"] }],
  ["tool_search", { access: "read", fields: ["query", "limit"] }],
])

export const onlyReads = (tool: string): boolean => BUILT_IN.get(tool)?.access === "read"

/** How a tool call shows in progress. */
export const detailOf = (tool: string, input: ToolInput): ActionDetail => {
  const [command, path] = [textField(input, "command"), textField(input, "path")]
  if (tool === "bash" && command !== undefined) return { kind: "command", command }
  if (BUILT_IN.get(tool)?.access === "edit" && path !== undefined)
    return { kind: "files", changes: [{ path, change: tool === "write" ? "add" : "update" }] }
  return { kind: "tool", name: tool, target: textField(input, "pattern") ?? path, mcp: tool.startsWith("mcp__") }
}

interface ToolCall {
  readonly tool: string
  readonly input: ToolInput
  /** The tool comes from an extension, even if it has a built-in one's name. */
  readonly custom?: boolean | undefined
}

export const approvalOf = Effect.fnUntraced(function* (
  { tool, input, custom }: ToolCall,
  place: PiFolders,
): Effect.fn.Return<Approval> {
  const inFull: Approval = { kind: "approval", tool, access: "other", subject: JSON.stringify(input, undefined, 2) }
  const builtIn = BUILT_IN.get(tool)
  // Most replacements only change how a tool is drawn. One with other fields may take its paths from them.
  if (!builtIn || (custom && Object.keys(input).some((name) => !builtIn.fields.includes(name)))) return inFull
  const { access, search } = builtIn
  const command = textField(input, "command")
  if (access === "command") return command === undefined ? inFull : { ...inFull, access, subject: command }
  return Option.match(yield* Effect.option(pathsMeant(textField(input, "path") ?? ".", place)), {
    onNone: () => inFull,
    onSome: (paths) => ({ ...inFull, access, subject: paths.join("\n"), paths, search }),
  })
})

const isEdits = Schema.is(Schema.Array(Schema.Struct({ oldText: Schema.String, newText: Schema.String })))

export const withDiff = Effect.fnUntraced(function* (approval: Approval, { content, edits }: ToolInput) {
  const path = approval.paths?.[0]
  if (approval.access !== "edit" || path === undefined) return approval
  const written = Predicate.isString(content) ? [{ content }] : []
  const changes: ReadonlyArray<Edit> =
    approval.tool === "edit" && isEdits(edits)
      ? edits.map(({ oldText, newText }) => ({ from: oldText, to: newText }))
      : written
  const diffs = yield* Effect.forEach(changes, (edit) => editDiff(path, edit))
  return { ...approval, diff: diffs.join("") }
})
