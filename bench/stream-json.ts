// Lines as Claude Code prints them, with the fields and bulk of real ones.
import { randomUUID } from "node:crypto"

const line = (type: string, fields: object) =>
  `${JSON.stringify({ type, ...fields, parent_tool_use_id: null, session_id: randomUUID(), uuid: randomUUID() })}\n`

const assistantLine = (index: number, block: object) =>
  line("assistant", {
    message: {
      ...{ id: `msg_${index}`, type: "message", role: "assistant", model: "replayed", stop_reason: null },
      content: [block],
      usage: { input_tokens: 1000, cache_creation_input_tokens: 200, cache_read_input_tokens: 3000, output_tokens: 1 },
    },
  })

/** The two lines of one shell command. */
export const commandLines = (index: number) => {
  const id = `toolu_${String(index).padStart(24, "0")}`
  const stdout = `src/module-${index}.ts: no problems found`
  const call = { type: "tool_use", id, name: "Bash", input: { command: `lint ${index}`, description: "Check a file" } }
  const message = {
    role: "user",
    content: [{ tool_use_id: id, type: "tool_result", content: stdout, is_error: false }],
  }
  const details = { stdout, stderr: "", interrupted: false, isImage: false }
  return assistantLine(index, call) + line("user", { message, tool_use_result: details })
}

/** Five lines: the agent announces a step, and then runs two commands. */
export const stepLines = (index: number) =>
  assistantLine(index, { type: "text", text: `Now step ${index}.` }) +
  commandLines(2 * index) +
  commandLines(2 * index + 1)

/** A line for each piece of a message as it is written, and then one for the whole. */
export const messageLines = (pieces: ReadonlyArray<string>) =>
  pieces
    .map((text) =>
      line("stream_event", { event: { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } } }),
    )
    .join("") + assistantLine(0, { type: "text", text: pieces.join("") })
