import { isAbsolute, resolve } from "node:path"
import type { ActionDetail, Approval, FileChange, TodoItem } from "@untether/core"
import { Effect, Predicate } from "effect"
import { unifiedDiff } from "../edit-diff.ts"
import { textField, todoStatus } from "../fields.ts"
import { commandOutput, outputTail } from "../output.ts"
import type { Call } from "./profile.ts"
import type { Todos } from "./schema.ts"

/** ACP leaves a tool's input to the agent. These are the names in use for where a command runs. */
const FOLDER_FIELDS = ["cwd", "workdir", "dir_path", "directory", "cd", "working_directory", "workingDirectory"]
/** Fields that make no difference to what a command does. */
const INERT_FIELDS = ["description", "justification", "timeout", "timeout_ms"]

const inputOf = ({ rawInput }: Call) => (rawInput == null ? [] : [JSON.stringify(rawInput, null, 2)])
const textOf = ({ content = [] }: Call) => content.flatMap((part) => part.content?.text ?? []).join("\n")
const diffsOf = ({ content = [] }: Call) =>
  content.flatMap(({ path, oldText = "", newText }) =>
    path === undefined || newText === undefined ? [] : [{ path, oldText, newText }],
  )
/** Any `..` is left in, since we cannot know whether the agent follows a link before it. */
const locate = (cwd: string, path: string) =>
  path.split("/").includes("..") ? (isAbsolute(path) ? path : `${cwd}/${path}`) : resolve(cwd, path)
const pathsOf = (call: Call, cwd: string) => [
  ...new Set([...(call.locations ?? []), ...diffsOf(call)].map(({ path }) => locate(cwd, path))),
]
const commandOf = (call: Call) => textField(call.rawInput, "command")

export const isOver = ({ status }: Call): boolean => status === "completed" || status === "failed"

export const todoList = (todos: typeof Todos.Type): ActionDetail => ({
  kind: "todo",
  items: todos.flatMap(({ content: text, status }): Array<TodoItem> => {
    if (status === "cancelled") return []
    return [{ text, status: todoStatus(status) }]
  }),
})

const changesOf = (call: Call, cwd: string): ReadonlyArray<FileChange> => {
  const added = new Set(diffsOf(call).flatMap(({ path, oldText }) => (oldText ? [] : [locate(cwd, path)])))
  return pathsOf(call, cwd).map((path) => ({
    path,
    change: call.kind === "delete" ? "delete" : added.has(path) ? "add" : "update",
  }))
}

/** A tool call, going by what ACP itself says of it. */
export const describeCall = (call: Call, cwd: string): ActionDetail => {
  const { kind = "other", title } = call
  const written = isOver(call) ? textOf(call) : undefined
  const command = kind === "execute" ? (commandOf(call) ?? title) : undefined
  if (command) return { kind: "command", command, output: commandOutput(written) }
  const output = outputTail(written)
  const changes = ["edit", "delete", "move"].includes(kind) ? changesOf(call, cwd) : []
  if (changes.length > 0) return { kind: "files", changes }
  if (kind === "other") return { kind: "tool", name: title ?? "tool", output }
  return { kind: "tool", name: kind, target: (kind === "read" && pathsOf(call, cwd)[0]) || title, output }
}

const ACCESS = new Map<string, Approval["access"]>([
  ["read", "read"],
  ["search", "read"],
  ["edit", "edit"],
  ["delete", "edit"],
])

/** What a permission request asks. Whatever is not plainly a command or a use of known files is shown in full. */
export const approvalOf = Effect.fnUntraced(function* (call: Call, cwd: string): Effect.fn.Return<Approval> {
  const { kind: tool = "other", title = "", rawInput } = call
  const paths = pathsOf(call, cwd)
  const request = { kind: "approval", tool, reason: textOf(call) || undefined } as const
  const whole = [title, ...inputOf(call)].join("\n")
  const opaque = rawInput == null
  if (tool === "execute") {
    const folder = textField(rawInput, ...FOLDER_FIELDS)
    const known = ["command", ...FOLDER_FIELDS, ...INERT_FIELDS]
    const isAllKnown = Object.keys(Predicate.isRecord(rawInput) ? rawInput : {}).every((name) => known.includes(name))
    const subject = (isAllKnown && commandOf(call)) || whole
    return { ...request, access: "command", subject, folder: folder && locate(cwd, folder), opaque }
  }
  const access = ACCESS.get(tool)
  if (!access || paths.length === 0)
    return { ...request, access: "other", subject: [whole, ...paths].join("\n"), paths, opaque }
  const diffs = yield* Effect.forEach(diffsOf(call), ({ path, oldText, newText }) =>
    unifiedDiff(path, oldText, newText),
  )
  return {
    ...request,
    access,
    subject: paths.join("\n"),
    paths,
    // A read may be of a folder, and nothing says how deep it goes.
    search: access === "read",
    deletes: tool === "delete" ? paths : undefined,
    diff: diffs.join("") || undefined,
  }
})
