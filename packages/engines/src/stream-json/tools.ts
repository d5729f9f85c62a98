import type { ActionDetail } from "@untether/core"
import { Option, Schema } from "effect"
import { textField, todoStatus } from "../fields.ts"
import { commandOutput, outputTail } from "../output.ts"
import type { ToolInput } from "./messages.ts"

export interface ToolCall {
  readonly name: string
  readonly input: ToolInput
}

export interface ToolOutcome {
  readonly text: string
  /** The result in the tool's own shape, where the engine gives one. */
  readonly structured: unknown
}

export const pathOf = (input: ToolInput) => textField(input, "file_path", "notebook_path", "path")

export const EDITING_TOOLS = new Set(["Write", "Edit", "MultiEdit", "NotebookEdit", "edit_file", "create_file"])

const decodeTodos = Schema.decodeUnknownOption(
  Schema.Array(Schema.Struct({ content: Schema.String, status: Schema.String })),
)

/** A tool call as people see it. Claude Code and Amp name their tools differently, but never in conflict. */
export const describeTool = ({ name, input }: ToolCall, outcome?: ToolOutcome): ActionDetail => {
  const path = pathOf(input)
  if (path !== undefined && EDITING_TOOLS.has(name)) {
    const created = name === "create_file" || textField(outcome?.structured, "type") === "create"
    return { kind: "files", changes: [{ path, change: created ? "add" : "update" }] }
  }
  switch (name) {
    case "Bash": {
      const [heading = "", code] = outcome?.text.match(/^Exit code (\d+)\n?/) ?? []
      const output = commandOutput(outcome?.text.slice(heading.length))
      const command = textField(input, "command", "cmd") ?? ""
      return { kind: "command", command, output, exitCode: code === undefined ? undefined : Number(code) }
    }
    case "WebSearch":
    case "web_search":
      return { kind: "search", query: textField(input, "query", "objective") ?? "" }
    case "Agent":
    case "Task":
      return { kind: "subagent", task: textField(input, "description", "prompt") ?? "" }
    case "TodoWrite":
    case "todo_write": {
      const todos = Option.getOrElse(decodeTodos(input.todos), () => [])
      return {
        kind: "todo",
        items: todos.map(({ content, status }) => ({ text: content, status: todoStatus(status) })),
      }
    }
    default: {
      const output = outputTail(outcome?.text)
      const mcp = name.startsWith("mcp__")
      const target = textField(input, "pattern", "url", "query", "skill") ?? path
      return { kind: "tool", name: mcp ? name.slice("mcp__".length).replace("__", ".") : name, target, mcp, output }
    }
  }
}
