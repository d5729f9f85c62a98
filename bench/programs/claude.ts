// Stands in for `claude`. Hundreds run at once, so it loads no library. The prompt is its script:
// `[[replay: file]]` prints the file's lines, `[[work: seconds]]` reports a command each second, `[[bash: command]]`
// really runs one, and `[[answer: file]]` answers with the file's text. Each answer starts with the time at which it
// was given.
import { execSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import { EventEmitter, once } from "node:events"
import { createReadStream, readFileSync } from "node:fs"
import { createInterface } from "node:readline"
import { pipeline } from "node:stream/promises"
import { setTimeout as sleep } from "node:timers/promises"
import { stepsOf } from "@untether/testkit/steps"
import { commandLines } from "../stream-json.ts"

type Input =
  | { readonly type: "control_request"; readonly request_id: string }
  | { readonly type: "control_response" }
  | { readonly type: "user"; readonly message: { readonly content: ReadonlyArray<{ readonly text?: string }> } }

/** One reply that suits every control request. */
const EMPTY_HANDED = { commands: [], models: [], effective: {}, hooks: [], policy: {} }

const session_id = process.argv.find((each) => each.startsWith("--resume="))?.split("=")[1] ?? randomUUID()
const print = (message: object) => process.stdout.write(`${JSON.stringify(message)}\n`)
const responses = new EventEmitter()

/** It calls the hook first, as Claude Code does, and that is what waits for the turn's snapshot. */
const bash = async (command: string) => {
  const request = { subtype: "hook_callback", input: { tool_name: "Bash", tool_input: { command } } }
  print({ type: "control_request", request_id: randomUUID(), request })
  await once(responses, "response")
  execSync(command)
  process.stdout.write(commandLines(0))
}

const play = async (prompt: string) => {
  print({ type: "system", subtype: "init", session_id, model: "replayed", permissionMode: "default" })
  let answer = "ok"
  for (const { name, argument } of stepsOf(prompt)) {
    if (name === "replay") await pipeline(createReadStream(argument), process.stdout, { end: false })
    if (name === "bash") await bash(argument)
    if (name === "answer") answer = readFileSync(argument, "utf8")
    if (name === "work")
      for (let second = 0; second < Number(argument); second++) {
        process.stdout.write(commandLines(second))
        await sleep(1000)
      }
  }
  print({ type: "result", is_error: false, num_turns: 1, result: `Finished at ${Date.now()}\n\n${answer}` })
}

for await (const line of createInterface(process.stdin)) {
  const input: Input = JSON.parse(line)
  if (input.type === "user") void play(input.message.content.map(({ text }) => text).join())
  else if (input.type === "control_response") responses.emit("response")
  else print({ type: "control_response", response: { request_id: input.request_id, response: EMPTY_HANDED } })
}
