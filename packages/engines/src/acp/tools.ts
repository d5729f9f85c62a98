import { resolve } from "node:path"
import type { ActionDetail, Approval, FileChange, TodoItem } from "@untether/core"
import { Effect, Option, Schema } from "effect"
import { unifiedDiff } from "../edit-diff.ts"
import { todoStatus } from "../fields.ts"
import { outputTail } from "../output.ts"
import type { Call } from "./profile.ts"
import type { Todos } from "./schema.ts"

const commandInput = Schema.decodeUnknownOption(Schema.Struct({ command: Schema.String }))

const inputOf = ({ rawInput }: Call) => (rawInput == null ? [] : [JSON.stringify(rawInput, null, 2)])
const textOf = ({ content = [] }: Call) => content.flatMap((part) => part.content?.text ?? []).join("\n")
const diffsOf = ({ content = [] }: Call) =>
  content.flatMap(({ path, oldText = "", newText }) =>
    path === undefined || newText === undefined ? [] : [{ path, oldText, newText }],
  )
const pathsOf = (call: Call, cwd: string) => [
  ...new Set([...(call.locations ?? []), ...diffsOf(call)].map(({ path }) => resolve(cwd, path))),
]
const commandOf = (call: Call) => Option.getOrUndefined(commandInput(call.rawInput))?.command

export const isOver = ({ status }: Call): boolean => status === "completed" || status === "failed"

export const todoList = (todos: typeof Todos.Type): ActionDetail => ({
  kind: "todo",
  items: todos.flatMap(({ content: text, status }): Array<TodoItem> => {
    if (status === "cancelled") return []
    return [{ text, status: todoStatus(status) }]
  }),
})

const changesOf = (call: Call, cwd: string): ReadonlyArray<FileChange> => {
  const added = new Set(diffsOf(call).flatMap(({ path, oldText }) => (oldText ? [] : [resolve(cwd, path)])))
  return pathsOf(call, cwd).map((path) => ({
    path,
    change: call.kind === "delete" ? "delete" : added.has(path) ? "add" : "update",
  }))
}

/** A tool call, going by what ACP itself says of it. */
export const describeCall = (call: Call, cwd: string): ActionDetail => {
  const { kind = "other", title } = call
  const output = isOver(call) ? outputTail(textOf(call)) : undefined
  const command = kind === "execute" ? (commandOf(call) ?? title) : undefined
  if (command) return { kind: "command", command, output }
  const changes = ["edit", "delete", "move"].includes(kind) ? changesOf(call, cwd) : []
  if (changes.length > 0) return { kind: "files", changes }
  if (kind === "other") return { kind: "tool", name: title ?? "tool", output }
  return { kind: "tool", name: kind, target: (kind === "read" && pathsOf(call, cwd)[0]) || title, output }
}

/** What a permission request asks. Whatever is not plainly a read or an edit of known files is shown in full. */
export const approvalOf = Effect.fnUntraced(function* (call: Call, cwd: string): Effect.fn.Return<Approval> {
  const { kind: tool = "other", title = "" } = call
  const paths = pathsOf(call, cwd)
  const reason = textOf(call) || undefined
  const whole = [title, ...inputOf(call)].join("\n")
  if (tool === "execute")
    return { kind: "approval", tool, access: "command", subject: commandOf(call) ?? whole, reason }
  if ((tool === "edit" || tool === "read") && paths.length > 0) {
    const diffs = yield* Effect.forEach(diffsOf(call), ({ path, oldText, newText }) =>
      unifiedDiff(path, oldText, newText),
    )
    const diff = diffs.join("") || undefined
    return { kind: "approval", tool, access: tool, subject: paths.join("\n"), paths, diff, reason }
  }
  return { kind: "approval", tool, access: "other", subject: [whole, ...paths].join("\n"), reason }
})
