import { Effect, Schema } from "effect"
import { optional } from "effect/Schema"
import * as Wire from "../dialect.ts"
import type { Call, Move, Seen } from "../script.ts"

const Named = Schema.Struct({ name: optional(Schema.String) })
const Tools = optional(Schema.Array(Schema.Struct({ ...Named.fields, tools: optional(Schema.Array(Named)) })))
const Item = Schema.Struct({
  type: optional(Schema.String),
  role: optional(Schema.String),
  content: Wire.Content,
  output: Wire.Content,
  tools: Tools,
})
const Body = Schema.Struct({ model: Schema.String, input: Schema.Array(Item), tools: Tools })
type Body = typeof Body.Type

const Purpose = Schema.Struct({ request_kind: optional(Schema.String), thread_source: optional(Schema.String) })

const USAGE = {
  input_tokens: 1000,
  input_tokens_details: { cached_tokens: 200 },
  output_tokens: 50,
  output_tokens_details: { reasoning_tokens: 10 },
  total_tokens: 1050,
}
const QUOTA = {
  "x-codex-primary-used-percent": "12",
  "x-codex-primary-window-minutes": "300",
  "x-codex-primary-reset-at": "2000000000",
}
const ERRORS: Readonly<Record<number, string>> = {
  401: "invalid_api_key",
  429: "rate_limit_exceeded",
  500: "server_error",
}
const INJECTED =
  /^(<(environment_context|turn_aborted|user_instructions|skill|image)\b|<\/image>|# AGENTS\.md instructions|Another language model started|The user (declined|denied))/
const OUTPUT_HEADER = /^[\s\S]*?Wall time.*\n[\s\S]*?Output:\n/

/** Newer models get their tools as input items, grouped in namespaces. */
const offered = ({ tools = [], input }: Body) =>
  [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
    (tool): ReadonlyArray<typeof Named.Type & { readonly namespace?: string | undefined }> =>
      tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? [tool],
  )

const seenIn = (body: Body, { request_kind = "turn", thread_source = "user" }: typeof Purpose.Type) => {
  if (request_kind !== "turn" || thread_source !== "user" || offered(body).length === 0) return undefined
  const typed = body.input.map((item) => Wire.typedIn(item, INJECTED))
  const [newest, ...since] = body.input.slice(typed.findLastIndex(Boolean))
  return {
    prompts: typed.filter(Boolean),
    results: since
      .filter(({ type }) => type?.endsWith("_call_output"))
      .map(({ output }) => Wire.textsOf(output).join("").replace(OUTPUT_HEADER, "")),
    model: body.model,
    images: Wire.partsOf(newest?.content).filter(({ type }) => type === "input_image").length,
  } satisfies Seen
}

const marked = (mark: string, text = "") => mark + text.split(/\n|\\n/).join(`\n${mark}`)
const patch = (...lines: ReadonlyArray<string>): Wire.ToolUse => [
  "apply_patch",
  ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"),
]

const toolUse = (call: Call, has: (name: string) => unknown): Wire.ToolUse => {
  const { first, rest } = call
  switch (call.name) {
    case "bash":
      return ["exec_command", { cmd: call.argument, yield_time_ms: 30_000 }]
    case "read":
      return ["exec_command", { cmd: `cat '${first}'` }]
    case "write":
      return patch(`*** Add File: ${first}`, marked("+", Wire.contentOf(call)))
    case "edit":
      return patch(`*** Update File: ${first}`, "@@", marked("-", rest[0]), marked("+", rest[1]))
    case "todo":
      return ["update_plan", { plan: Wire.todosOf(call, (step) => ({ step })) }]
    case "ask":
      return has("request_user_input_async") && !has("request_user_input")
        ? ["request_user_input_async", { questions: [{ title: first, options: rest }] }]
        : ["request_user_input", { questions: [{ id: "q1", ...Wire.questionOf(call) }] }]
    default:
      return Wire.namedTool(call)
  }
}

const callItem = (call: Call, body: Body) => {
  const find = (name: string) => offered(body).find((tool) => tool.name === name)
  const [tool, given] = toolUse(call, find)
  // In code mode, the ordinary tools can be reached only from a script given to `exec`.
  const [name, input] =
    !find(tool) && find("exec")
      ? ["exec", `const result = await tools.${tool}(${JSON.stringify(given)}); text(result?.output ?? result)`]
      : [tool, given]
  const item = { id: Wire.newId("fc"), call_id: Wire.newId("call"), name, namespace: find(name)?.namespace }
  return typeof input === "string"
    ? { ...item, type: "custom_tool_call", input }
    : { ...item, type: "function_call", arguments: JSON.stringify(input) }
}

/** An item of the reply: as it opens, the events that fill it in, and as it ends. */
interface Output {
  readonly opening: object
  readonly deltas: ReadonlyArray<readonly [type: string, delta: string]>
  readonly item: { readonly id: string; readonly [field: string]: unknown }
}

const reasoning = (text: string): Output => {
  const opening = { id: Wire.newId("rs"), type: "reasoning", summary: [] }
  const item = { ...opening, summary: [{ type: "summary_text", text }] }
  return { opening, deltas: [["response.reasoning_summary_text.delta", text]], item }
}

const saying = (text: string, phase: "commentary" | "final_answer"): Output => {
  const opening = { id: Wire.newId("msg"), type: "message", role: "assistant", phase, content: [] }
  const item = { ...opening, content: [{ type: "output_text", text, annotations: [] }] }
  return { opening, deltas: Wire.wordsOf(text).map((word) => ["response.output_text.delta", word]), item }
}

const calling = (call: Call, body: Body): Output => {
  if (call.name === "plan")
    return saying(`<proposed_plan>\n${marked("", call.argument)}\n</proposed_plan>`, "final_answer")
  const item = callItem(call, body)
  const [field, type, whole] =
    "input" in item
      ? ["input", "response.custom_tool_call_input.delta", item.input]
      : ["arguments", "response.function_call_arguments.delta", item.arguments]
  return { opening: { ...item, [field]: "" }, deltas: Wire.piecesOf(whole).map((piece) => [type, piece]), item }
}

const outputEvents = ({ opening, deltas, item }: Output, output_index: number) => [
  Wire.namedEvent("response.output_item.added", { output_index, item: opening }),
  ...deltas.map(([type, delta]) =>
    Wire.namedEvent(type, { item_id: item.id, output_index, content_index: 0, summary_index: 0, delta }),
  ),
  Wire.namedEvent("response.output_item.done", { output_index, item }),
]

const respond = (body: Body, move: Move = { text: Wire.SUMMARY }) => {
  if ("status" in move) {
    const code = ERRORS[move.status] ?? "invalid_request_error"
    return Wire.json(move.status, { error: { type: code, code, message: move.message } })
  }
  const { thinking, text, calls = [] } = move
  const outputs = [
    ...(thinking ? [reasoning(thinking)] : []),
    ...(text ? [saying(text, calls.length > 0 ? "commentary" : "final_answer")] : []),
    ...calls.map((call) => calling(call, body)),
  ]
  const response = { id: Wire.newId("resp"), model: body.model }
  const completed = { ...response, status: "completed", output: outputs.map(({ item }) => item), usage: USAGE }
  const events = [
    Wire.namedEvent("response.created", { response }),
    ...outputs.flatMap(outputEvents),
    Wire.namedEvent("response.completed", { response: completed }),
  ]
  return Wire.eventStream(events, QUOTA)
}

const readBody = Wire.fromJson(Body)
const readPurpose = Wire.fromJson(Purpose)

/**
 * OpenAI Responses, as Codex speaks it. An `edit` becomes a patch, so it replaces whole lines. A `plan` is an answer,
 * so it ends the turn. Codex waits 30 seconds at most for a `bash` step, then goes on and leaves it running.
 */
export const responses: Wire.Dialect = {
  route: /\/responses(\?|$)/,
  read: ({ body: text, headers }) =>
    Effect.zipWith(readBody(text), readPurpose(String(headers["x-codex-turn-metadata"] ?? "{}")), (body, purpose) => ({
      seen: seenIn(body, purpose),
      respond: (move) => respond(body, move),
    })),
}
