import { resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { type ActionDetail, type Approval, isInside } from "@untether/core"
import { Effect, Option, Predicate, Schema } from "effect"
import { type Edit, editDiff } from "../edit-diff.ts"
import { expandHome } from "./files.ts"
import type { ToolInput } from "./schema.ts"

const ACCESS = new Map<string, Approval["access"]>([
  ["bash", "command"],
  ["write", "edit"],
  ["edit", "edit"],
  ["read", "read"],
  ["grep", "read"],
  ["find", "read"],
  ["ls", "read"],
  ["tool_search", "read"],
])

const word = (value: unknown) => (Predicate.isString(value) ? value : undefined)

/** How a tool call shows in progress. */
export const detailOf = (tool: string, input: ToolInput): ActionDetail => {
  const [command, path] = [word(input.command), word(input.path)]
  if (tool === "bash" && command !== undefined) return { kind: "command", command }
  if (ACCESS.get(tool) === "edit" && path !== undefined)
    return { kind: "files", changes: [{ path, change: tool === "write" ? "add" : "update" }] }
  return { kind: "tool", name: tool, target: word(input.pattern) ?? path, mcp: tool.startsWith("mcp__") }
}

export interface Place {
  readonly cwd: string
  readonly home: string
  readonly guarded: ReadonlyArray<string>
}

/** Where Pi takes a path to lead. */
const locate = Option.liftThrowable((path: string, { cwd, home }: Place) =>
  resolve(cwd, path.startsWith("file://") ? fileURLToPath(path) : expandHome(path, home)),
)

export const approvalOf = (tool: string, input: ToolInput, place: Place): Approval => {
  const access = ACCESS.get(tool)
  const command = word(input.command)
  if (access === "command" && command !== undefined) return { kind: "approval", tool, access, subject: command }
  const path = Option.getOrUndefined(locate(word(input.path) ?? ".", place))
  if (path === undefined || (access !== "edit" && access !== "read"))
    return { kind: "approval", tool, access: "other", subject: JSON.stringify(input, undefined, 2) }
  // A search reads all that lies below where it starts.
  const below = tool === "grep" ? place.guarded.filter((folder) => folder !== path && isInside(path, folder)) : []
  const paths = [path, ...below]
  return { kind: "approval", tool, access, subject: paths.join("\n"), paths }
}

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
