import { randomUUID } from "node:crypto"

/** The two lines that Claude Code prints for one shell command, with the fields and bulk of real ones. */
export const commandLines = (index: number) => {
  const id = `toolu_${String(index).padStart(24, "0")}`
  const stdout = `src/module-${index}.ts: no problems found`
  const line = (type: string, message: object, fields: object = {}) =>
    `${JSON.stringify({ type, message, parent_tool_use_id: null, session_id: randomUUID(), uuid: randomUUID(), ...fields })}\n`
  const call = {
    ...{ id: `msg_${index}`, type: "message", role: "assistant", model: "replayed", stop_reason: null },
    content: [{ type: "tool_use", id, name: "Bash", input: { command: `lint ${index}`, description: "Check a file" } }],
    usage: { input_tokens: 1000, cache_creation_input_tokens: 200, cache_read_input_tokens: 3000, output_tokens: 1 },
  }
  const result = { role: "user", content: [{ tool_use_id: id, type: "tool_result", content: stdout, is_error: false }] }
  const details = { stdout, stderr: "", interrupted: false, isImage: false }
  return line("assistant", call) + line("user", result, { tool_use_result: details })
}
