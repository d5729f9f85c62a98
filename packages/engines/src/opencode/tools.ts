import { resolve } from "node:path"
import type { ActionDetail, Approval } from "@untether/core"
import { Option, Schema } from "effect"
import type { Call } from "../acp/profile.ts"
import { Todos, type Update } from "../acp/schema.ts"
import { describeCall, todoList } from "../acp/tools.ts"
import { maybe } from "../fields.ts"
import type { PermissionAsked } from "./schema.ts"

const Text = Schema.optional(Schema.String)
const Files = Schema.optional(Schema.Array(Schema.Struct({ filePath: Schema.String, movePath: Text })))

const lenient = <A, I>(schema: Schema.Schema<A, I>) => {
  const decode = Schema.decodeUnknownOption(schema)
  return (value: unknown) => Option.getOrUndefined(decode(value))
}
const inputOf = lenient(
  Schema.Struct({ todos: Schema.optional(Todos), description: Text, query: Text, pattern: Text, url: Text }),
)
const outputOf = lenient(
  Schema.Struct({
    metadata: Schema.Struct({
      exit: maybe(Schema.Number),
      exists: Schema.optional(Schema.Boolean),
    }),
  }),
)
const metadataOf = lenient(Schema.Struct({ command: Text, filepath: Text, diff: Text, url: Text, files: Files }))

/** A call to a tool that does not exist is reported as a success. */
export const normalise = (update: Update): Update =>
  update.sessionUpdate === "tool_call_update" && update.title === "Invalid Tool"
    ? { ...update, status: "failed" }
    : update

/** A call is `pending` until the model has finished writing its input. */
export const describe = (call: Call, cwd: string): ActionDetail | undefined => {
  const { name = "tool" } = call
  if (call.status === "pending" || name === "question") return undefined
  const input = inputOf(call.rawInput)
  if (name === "todowrite" && input?.todos) return todoList(input.todos)
  if (name === "task" && input?.description) return { kind: "subagent", task: input.description }
  if (name === "websearch" && input?.query) return { kind: "search", query: input.query }
  const detail = describeCall(call, cwd)
  const metadata = outputOf(call.rawOutput)?.metadata
  if (detail.kind === "command") return { ...detail, exitCode: metadata?.exit }
  if (detail.kind === "files" && metadata?.exists === false)
    return { ...detail, changes: detail.changes.map(({ path }) => ({ path, change: "add" })) }
  return detail.kind === "tool" ? { ...detail, name, target: input?.pattern ?? input?.url ?? detail.target } : detail
}

/**
 * A path outside the project is asked about first, and then the edit or the command itself. An MCP tool's request
 * names no input, so `input` is that of its call.
 */
export const approvalOf = (asked: PermissionAsked, cwd: string, input?: unknown): Approval => {
  const { permission: tool, patterns } = asked
  const { command, filepath, diff, url, files } = metadataOf(asked.metadata) ?? {}
  if (command !== undefined) return { kind: "approval", tool: "bash", access: "command", subject: command }
  const named =
    files?.flatMap(({ filePath, movePath }) => [filePath, movePath ?? filePath]) ?? (filepath ? [filepath] : [])
  const paths = [...new Set(named.map((path) => resolve(cwd, path)))]
  if (paths.length > 0 && (tool === "edit" || tool === "external_directory"))
    return { kind: "approval", tool, access: tool === "edit" ? "edit" : "read", subject: paths.join("\n"), paths, diff }
  const given = input ?? asked.metadata
  const subject = url ?? [...patterns.filter((pattern) => pattern !== "*"), JSON.stringify(given, null, 2)].join("\n")
  return { kind: "approval", tool, access: "other", subject }
}
