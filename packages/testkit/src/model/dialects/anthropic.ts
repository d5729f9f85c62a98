import { Effect, Schema } from "effect"
import { optional } from "effect/Schema"
import * as Wire from "../dialect.ts"
import type { Call, Move, Seen } from "../script.ts"

const Block = Schema.Struct({
  type: Schema.String,
  text: optional(Schema.String),
  tool_use_id: optional(Schema.String),
  content: Wire.Content,
})
type Block = typeof Block.Type

const Message = Schema.Struct({ role: Schema.String, content: Schema.Union(Schema.String, Schema.Array(Block)) })
type Message = typeof Message.Type

const Body = Schema.Struct({
  model: Schema.String,
  messages: Schema.Array(Message),
  tools: optional(Schema.Array(Schema.Struct({ name: Schema.String }))),
  stream: optional(Schema.Boolean),
  output_config: optional(Schema.Struct({ format: optional(Schema.Unknown) })),
})
type Body = typeof Body.Type

const USAGE = { input_tokens: 1000, cache_creation_input_tokens: 200, cache_read_input_tokens: 3000, output_tokens: 50 }
const ERRORS: Readonly<Record<number, string>> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
}

// Text that Claude Code itself puts in the user's role.
const REMINDER = /<system-reminder>[\s\S]*?<\/system-reminder>/g
const STEERED =
  /The user sent a new message while you were working:\n([\s\S]*?)\n\n(?:This is how Claude Code|IMPORTANT: After)/g
const INJECTED =
  /^(\[Request interrupted|\[Image[: ]|<(local-)?command-|This session is being continued|Continue from where you left off|Stop hook feedback)/
const COMPACTION = /^CRITICAL: Respond with TEXT ONLY/m

// ExitPlanMode shows a file, so a plan step first writes that file, in a call that the script is not told of.
const PLAN_FILE = /\/\S*\/plans\/[\w-]+\.md/g
const DRAFT = "toolu_draft"
const isDraft = (block: Block) => block.tool_use_id?.startsWith(DRAFT)
// A to-do list takes a call for each item, and only the first counts as the step.
const SURPLUS = "toolu_surplus"
const isStep = (block: Block) =>
  block.type === "tool_result" && !isDraft(block) && !block.tool_use_id?.startsWith(SURPLUS)

const blocksOf = ({ content }: Message): ReadonlyArray<Block> =>
  typeof content === "string" ? [{ type: "text", text: content }] : content
const textOf = (block: Block) => block.text ?? Wire.textsOf(block.content).join("\n")
const wholeText = (message: Message) => blocksOf(message).map(textOf).join("\n")
const bare = (block: Block) => textOf(block).replace(REMINDER, "").trim()

const typed = (block: Block, role: string) => {
  const steered = Array.from(textOf(block).matchAll(STEERED), ([, text = ""]) => text)
  if (steered.length > 0 || role !== "user" || block.type !== "text") return steered
  return [bare(block)].filter((text) => text && !INJECTED.test(text))
}

const seenIn = ({ messages, model, tools }: Body): Seen | undefined => {
  const sent = messages.filter(({ role }) => role !== "assistant")
  if (!tools?.length || sent.slice(-2).some((message) => COMPACTION.test(wholeText(message)))) return undefined
  const prompts: Array<string> = []
  let results: Array<string> = []
  for (const message of sent) {
    const outputs = blocksOf(message).filter(isStep)
    const said = blocksOf(message).flatMap((block) => typed(block, message.role))
    prompts.push(...said)
    if (said.length > 0) results = []
    // A background task's wake-up counts as a result too, so that turn is answered "ok".
    else if (outputs.length > 0) results.push(...outputs.map(bare))
    else if (message.role === "user" && wholeText(message).includes("<task-notification>"))
      results.push("task finished")
  }
  return { prompts, results, model, images: sent.flatMap(blocksOf).filter(({ type }) => type === "image").length }
}

const toolUses = (call: Call, { tools, messages }: Body) => {
  const { first, rest, argument } = call
  const offered = (name: string) => tools?.find((tool) => tool.name.toLowerCase() === name.toLowerCase())?.name
  const use = (name: string, input: unknown, prefix = "toolu") => [
    { type: "tool_use", id: Wire.newId(prefix), name: offered(name) ?? name, input },
  ]
  switch (call.name) {
    case "bash":
      return use("Bash", { command: argument, description: "Run a command" })
    case "read":
      return use("Read", { file_path: first })
    case "write":
      return use("Write", { file_path: first, content: Wire.contentOf(call) })
    case "edit":
      return use("Edit", { file_path: first, old_string: rest[0], new_string: rest[1] ?? "" })
    case "ask":
      return use("AskUserQuestion", { questions: [{ ...Wire.questionOf(call), multiSelect: false }] })
    case "plan": {
      const file = messages.map(wholeText).join("\n").match(PLAN_FILE)?.at(-1)
      const newest = messages.findLast(({ role }) => role === "user")
      const drafted = newest && blocksOf(newest).some(isDraft)
      return file && !drafted ? use("Write", { file_path: file, content: argument }, DRAFT) : use("ExitPlanMode", {})
    }
    case "todo":
      return offered("TodoWrite")
        ? use("TodoWrite", { todos: Wire.todosOf(call, (content) => ({ content, activeForm: content })) })
        : [first, ...rest].flatMap((subject, at) =>
            use("TaskCreate", { subject, description: subject }, at > 0 ? SURPLUS : undefined),
          )
    case "tool":
      return use(...Wire.namedTool(call))
  }
}

type Said =
  | ReturnType<typeof toolUses>[number]
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "thinking"; readonly thinking: string; readonly signature: string }

const streamed = (block: Said): readonly [empty: object, deltas: ReadonlyArray<object>] => {
  if ("text" in block) return [{ text: "" }, Wire.wordsOf(block.text).map((text) => ({ type: "text_delta", text }))]
  if ("input" in block)
    return [
      { input: {} },
      Wire.piecesOf(JSON.stringify(block.input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ]
  const { thinking, signature } = block
  return [
    { thinking: "", signature: "" },
    [
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature },
    ],
  ]
}

const blockEvents = (block: Said, index: number) => {
  const [empty, deltas] = streamed(block)
  return [
    Wire.namedEvent("content_block_start", { index, content_block: { ...block, ...empty } }),
    ...deltas.map((delta) => Wire.namedEvent("content_block_delta", { index, delta })),
    Wire.namedEvent("content_block_stop", { index }),
  ]
}

const sideMove = (body: Body): Move => ({
  text: body.output_config?.format ? '{"title":"Scripted session"}' : `<summary>${Wire.SUMMARY}</summary>`,
})

const respond = (body: Body, move = sideMove(body)) => {
  if ("status" in move) {
    const error = { type: ERRORS[move.status] ?? "api_error", message: move.message }
    return Wire.json(move.status, { type: "error", error })
  }
  const { thinking, text, calls = [] } = move
  const content: ReadonlyArray<Said> = [
    ...(thinking ? [{ type: "thinking", thinking, signature: "scripted" } as const] : []),
    ...(text ? [{ type: "text", text } as const] : []),
    ...calls.flatMap((call) => toolUses(call, body)),
  ]
  const stop = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn", stop_sequence: null }
  const message = { id: Wire.newId("msg"), type: "message", role: "assistant", model: body.model, ...stop }
  const headers = { "request-id": Wire.newId("req") }
  if (!body.stream) return Wire.json(200, { ...message, content, usage: USAGE }, headers)
  const opening = { ...message, content: [], stop_reason: null, usage: { ...USAGE, output_tokens: 1 } }
  const events = [
    Wire.namedEvent("message_start", { message: opening }),
    ...content.flatMap(blockEvents),
    Wire.namedEvent("message_delta", { delta: stop, usage: USAGE }),
    Wire.namedEvent("message_stop"),
  ]
  return Wire.eventStream(events, headers)
}

const readBody = Wire.fromJson(Body)

/** Anthropic Messages, as Claude Code speaks it. */
export const anthropic: Wire.Dialect = {
  route: /\/v1\/messages(\/count_tokens)?(\?|$)/,
  read: ({ path, body: text }) =>
    path.includes("count_tokens")
      ? Effect.succeed({ seen: undefined, respond: () => Wire.json(200, { input_tokens: Math.ceil(text.length / 4) }) })
      : Effect.map(readBody(text), (body) => ({ seen: seenIn(body), respond: (move) => respond(body, move) })),
}
