import type { ActionDetail } from "@untether/core"
import { Schema } from "effect"
import type { Call } from "../acp/profile.ts"
import { Todos, type Update } from "../acp/schema.ts"
import { describeCall, todoList } from "../acp/tools.ts"
import { lenient, maybe } from "../fields.ts"

const Text = Schema.optional(Schema.String)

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
