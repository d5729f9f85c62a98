// A small ACP agent. A prompt is a JSON list of steps; any other is answered with the session's state and the prompt.
import { createInterface } from "node:readline"

const flags = new Set(process.argv.slice(2))
const bare = flags.has("bare")
const state = { mode: "yolo", model: "big", effort: "low" }
const waiting = new Map()
const send = (message) => console.log(JSON.stringify(message))
const update = (update) => send({ method: "session/update", params: { sessionId: "s1", update } })
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } })
const ask = (method, params) =>
  new Promise((resolve) => {
    const id = `ask-${waiting.size}`
    waiting.set(id, resolve)
    send({ id, method, params })
  })

const values = (...names) => names.map((value) => ({ value, name: value }))
const offer = () => ({
  configOptions: [
    { id: "mode", currentValue: state.mode, options: values("yolo", "default", "plan") },
    { id: "model", currentValue: state.model, options: [{ group: "all", options: values("big", "small") }] },
    { id: "effort", category: "thought_level", currentValue: state.effort, options: values("low", "high") },
  ],
})
const options = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({ kind, optionId: kind }))

const methods = {
  initialize: () => ({
    protocolVersion: flags.has("future") ? 2 : 1,
    agentInfo: { version: "3.1.4" },
    agentCapabilities: bare
      ? null
      : { loadSession: true, promptCapabilities: { image: true }, sessionCapabilities: { list: {} } },
  }),
  "session/new": () => {
    if (flags.has("signed-out")) throw { code: -32000, message: "Sign in first" }
    update({ sessionUpdate: "available_commands_update", availableCommands: [{ name: "tidy", description: "Tidy" }] })
    return { sessionId: "s1", ...(bare ? {} : offer()) }
  },
  "session/load": ({ sessionId }) => {
    if (sessionId === "broken") throw { code: -32603, message: "Internal error: disk full" }
    if (sessionId !== "s1") throw { code: -32002, message: "Resource not found" }
    say("History.")
    return offer()
  },
  "session/list": () => ({
    sessions: [
      { sessionId: "old", title: "Old", updatedAt: "2026-01-01T00:00:00Z" },
      { sessionId: "empty", title: null },
      { sessionId: "new", title: "Be brief.\n\n---\n\nNew", updatedAt: "2026-02-01T00:00:00Z" },
    ],
  }),
  "session/set_config_option": ({ configId, value }) => {
    state[configId] = value
    return offer()
  },
  "session/prompt": async ({ prompt }) => {
    const text = prompt.map((block) => block.text ?? block.mimeType).join(" ")
    if (!text.startsWith("[")) say(`${Object.values(state)} ${text}`)
    for (const step of text.startsWith("[") ? JSON.parse(text) : []) {
      if (step.exit) process.exit(step.exit)
      if (step.stopReason) return step
      if (step.sessionUpdate) update(step)
      if (step.call) say((await ask(step.call, {})).error?.message ?? "answered")
      if (step.toolCallId && !step.sessionUpdate) {
        const { result } = await ask("session/request_permission", { sessionId: "s1", toolCall: step, options })
        say(result.outcome.optionId ?? result.outcome.outcome)
      }
    }
    return { stopReason: "end_turn" }
  },
}

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, ...response } = JSON.parse(line)
  if (!method) return waiting.get(id)(response)
  if (id === undefined) return
  try {
    send({ id, result: await methods[method](params) })
  } catch (error) {
    send({ id, error })
  }
})
