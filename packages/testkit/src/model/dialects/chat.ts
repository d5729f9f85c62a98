import { Effect, Schema } from "effect"
import { optional } from "effect/Schema"
import * as Wire from "../dialect.ts"
import type { Call, Move, Seen } from "../script.ts"

const Fields = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const Tool = Schema.Struct({
  name: Schema.String,
  parameters: optional(Schema.Struct({ properties: optional(Fields) })),
})
const Body = Schema.Struct({
  model: Schema.String,
  messages: Schema.Array(Schema.Struct({ role: Schema.String, content: Wire.Content })),
  tools: optional(Schema.Array(Schema.Struct({ function: Tool }))),
  stream: optional(Schema.Boolean),
})
type Body = typeof Body.Type

const USAGE = {
  prompt_tokens: 1200,
  completion_tokens: 100,
  total_tokens: 1300,
  prompt_tokens_details: { cached_tokens: 200 },
}
const ERRORS: Readonly<Record<number, object>> = {
  401: { message: "Incorrect API key provided", type: "invalid_request_error", code: "invalid_api_key" },
  429: { message: "Rate limit reached", type: "requests", code: "rate_limit_exceeded" },
}
const INJECTED =
  /^\s*(<system-reminder>|Attached (image|media)|What did we do so far\?|Continue if you have next steps|The conversation history before this point)/

const seenIn = ({ messages, model, tools }: Body): Seen | undefined => {
  // Titles and summaries offer no tools.
  if (!tools?.length) return undefined
  const typed = messages.map((message) => Wire.typedIn(message, INJECTED))
  const recent = messages.slice(Math.max(0, typed.findLastIndex(Boolean)))
  return {
    prompts: typed.filter(Boolean),
    results: recent.filter(({ role }) => role === "tool").map(({ content }) => Wire.textsOf(content).join("\n")),
    model,
    images: recent.flatMap(({ content }) => Wire.partsOf(content)).filter(({ type }) => type === "image_url").length,
  }
}

/** The two CLIs name their tools' fields differently, so the call follows what was offered. */
const toolUse = (call: Call, { tools }: Body): Wire.ToolUse => {
  const fields = (name: string) => tools?.find((tool) => tool.function.name === name)?.function.parameters?.properties
  const file = fields("read")?.filePath ? { filePath: call.first } : { path: call.first }
  const [oldText, newText] = call.rest
  switch (call.name) {
    case "bash":
      return [fields("shell") ? "shell" : "bash", { command: call.argument }]
    case "read":
      return ["read", file]
    case "write":
      return ["write", { ...file, content: Wire.contentOf(call) }]
    case "edit":
      return fields("edit")?.edits
        ? ["edit", { ...file, edits: [{ oldText, newText }] }]
        : ["edit", { ...file, oldString: oldText, newString: newText }]
    case "ask":
      return ["question", { questions: [Wire.questionOf(call)] }]
    case "todo":
      return ["todowrite", { todos: Wire.todosOf(call, (content) => ({ content, priority: "medium" })) }]
    case "plan":
      return ["plan_exit", {}]
    case "tool":
      return Wire.namedTool(call)
  }
}

const calling = ([name, input]: Wire.ToolUse, index: number) => ({
  ...{ index, id: Wire.newId("call"), type: "function" },
  function: { name, arguments: JSON.stringify(input) },
})

const callDeltas = (call: ReturnType<typeof calling>) =>
  [
    { ...call, function: { ...call.function, arguments: "" } },
    ...Wire.piecesOf(call.function.arguments).map((piece) => ({ index: call.index, function: { arguments: piece } })),
  ].map((delta) => ({ tool_calls: [delta] }))

const respond = (body: Body, move: Move = { text: Wire.SUMMARY }) => {
  if ("status" in move) {
    const error = ERRORS[move.status] ?? { message: move.message }
    // Without the header, OpenCode retries for over a minute.
    return Wire.json(move.status, { error }, { "retry-after-ms": "50" })
  }
  const { thinking, text } = move
  const calls = (move.calls ?? []).map((call, index) => calling(toolUse(call, body), index))
  const finish_reason = calls.length > 0 ? "tool_calls" : "stop"
  const head = { id: Wire.newId("chatcmpl"), created: 0, model: body.model }
  if (!body.stream) {
    const message = { role: "assistant", content: text, tool_calls: calls.length > 0 ? calls : undefined }
    return Wire.json(200, {
      ...head,
      object: "chat.completion",
      choices: [{ index: 0, message, finish_reason }],
      usage: USAGE,
    })
  }
  const chunk = (fields: object) => Wire.dataEvent({ ...head, object: "chat.completion.chunk", ...fields })
  const deltas = [
    ...(thinking ? [{ reasoning_content: thinking }] : []),
    ...Wire.wordsOf(text).map((content) => ({ content })),
    ...calls.flatMap(callDeltas),
  ]
  return Wire.eventStream([
    ...deltas.map((delta) => chunk({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] })),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason }] }),
    chunk({ choices: [], usage: USAGE }),
    "data: [DONE]\n\n",
  ])
}

const readBody = Wire.fromJson(Body)

/** OpenAI Chat Completions, as OpenCode and Pi speak it. */
export const chat: Wire.Dialect = {
  route: /\/chat\/completions$/,
  read: (request) =>
    Effect.map(readBody(request.body), (body) => ({ seen: seenIn(body), respond: (move) => respond(body, move) })),
}
