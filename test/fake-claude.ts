/** A stand-in for Claude Code. It asks to run the tests, and answers with what it was told. */
export const FAKE_CLAUDE = `#!${process.execPath}
const say = (message) => console.log(JSON.stringify({ session_id: "s", ...message }))
let prompt
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, uuid, request_id, response } = JSON.parse(line)
  if (type === "control_request") say({ type: "control_response", response: { subtype: "success", request_id, response: {} } })
  if (type === "control_response")
    say({ type: "result", subtype: "success", is_error: false, num_turns: 1, result: response.response.behavior, user_message_uuids: [prompt] })
  if (type !== "user") return
  prompt = uuid
  say({ type: "command_lifecycle", command_uuid: uuid, state: "started" })
  say({ type: "system", subtype: "init", model: "m" })
  say({ type: "control_request", request_id: "r", request: { subtype: "can_use_tool", tool_name: "Bash", input: { command: "npm test" } } })
})
`
