import { Effect, Schema } from "effect"
import { optional } from "effect/Schema"
import * as Wire from "../dialect.ts"
import type { Call, Move, Seen } from "../script.ts"

const Outcome = Schema.Struct({ output: optional(Schema.Unknown), error: optional(Schema.Unknown) })
const Part = Schema.Struct({
  text: optional(Schema.String),
  inlineData: optional(Schema.Unknown),
  functionResponse: optional(Schema.Struct({ response: Outcome })),
})
const Body = Schema.Struct({
  contents: Schema.Array(Schema.Struct({ role: optional(Schema.String), parts: Schema.Array(Part) })),
  tools: optional(Schema.Array(Schema.Struct({ functionDeclarations: optional(Schema.Array(Schema.Unknown)) }))),
  generationConfig: optional(Schema.Struct({ responseMimeType: optional(Schema.String) })),
})
type Body = typeof Body.Type

const ROUTE = /\/models\/([^/:]+):(streamGenerateContent|generateContent|countTokens)/
const USAGE = { promptTokenCount: 1200, cachedContentTokenCount: 200, candidatesTokenCount: 100, totalTokenCount: 1300 }
const ERRORS: Readonly<Record<number, string>> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
}
const INJECTED = /^\s*(<session_context>|<hook_context>|System: )/

/** One object that satisfies both of the CLI's JSON side requests: which model to use, and who speaks next. */
const VERDICT = {
  reasoning: "scripted",
  model_choice: "flash",
  complexity_reasoning: "scripted",
  complexity_score: 1,
  next_speaker: "user",
}

const seenIn = ({ contents, tools }: Body, model: string): Seen | undefined => {
  if (!tools?.some((tool) => tool.functionDeclarations?.length)) return undefined
  const parts = contents.flatMap(({ role, parts }) => (role === "user" ? parts : []))
  const typed = parts.map(({ text = "" }) => (INJECTED.test(text) ? "" : text))
  const outcomes = parts
    .slice(typed.findLastIndex(Boolean) + 1)
    .flatMap((part) => part.functionResponse?.response ?? [])
  return {
    prompts: typed.filter(Boolean),
    results: outcomes.map(({ output, error }) => String(output ?? error)),
    model,
    images: parts.filter(({ inlineData }) => inlineData).length,
  }
}

const toolUse = (call: Call): Wire.ToolUse => {
  const { first: file_path, rest } = call
  switch (call.name) {
    case "bash":
      return ["run_shell_command", { command: call.argument, description: "Run a command" }]
    case "read":
      return ["read_file", { file_path }]
    case "write":
      return ["write_file", { file_path, content: Wire.contentOf(call) }]
    case "edit":
      return ["replace", { file_path, old_string: rest[0], new_string: rest[1], instruction: "Replace the text" }]
    case "ask":
      return ["ask_user", { questions: [{ ...Wire.questionOf(call), type: "choice" }] }]
    case "plan":
      // It names a file written earlier, and does not hold the plan's text.
      return ["exit_plan_mode", { plan_filename: file_path }]
    case "todo":
      return ["write_todos", { todos: Wire.todosOf(call, (description) => ({ description })) }]
    case "tool":
      return Wire.namedTool(call)
  }
}

const sideMove = ({ generationConfig }: Body): Move => ({
  text: generationConfig?.responseMimeType === "application/json" ? JSON.stringify(VERDICT) : Wire.SUMMARY,
})

const calling = ([name, args]: Wire.ToolUse) => ({ functionCall: { name, args } })

const respond = (move: Move, modelVersion: string, streamed: boolean) => {
  if ("status" in move) {
    const { status: code } = move
    return Wire.json(code, { error: { code, message: move.message, status: ERRORS[code] ?? "INTERNAL" } })
  }
  const chunk = (parts: ReadonlyArray<object>, last: boolean) => ({
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: last ? "STOP" : undefined }],
    usageMetadata: last ? USAGE : undefined,
    modelVersion,
  })
  // This API sends a call's arguments whole.
  const calls = (move.calls ?? []).map((call) => calling(toolUse(call)))
  if (!streamed) return Wire.json(200, chunk([{ text: move.text }, ...calls], true))
  const thoughts = move.thinking ? [{ text: move.thinking, thought: true }] : []
  const parts = [...thoughts, ...Wire.wordsOf(move.text).map((text) => ({ text })), ...calls]
  return Wire.eventStream(parts.map((part, index) => Wire.dataEvent(chunk([part], index === parts.length - 1))))
}

const readBody = Wire.fromJson(Body)

/** The Gemini API, as Gemini CLI speaks it. */
export const gemini: Wire.Dialect = {
  route: ROUTE,
  read: (request) => {
    const [, model = "", method] = ROUTE.exec(request.path) ?? []
    if (method === "countTokens")
      return Effect.succeed({ seen: undefined, respond: () => Wire.json(200, { totalTokens: USAGE.promptTokenCount }) })
    return Effect.map(readBody(request.body), (body) => ({
      seen: seenIn(body, model),
      respond: (move = sideMove(body)) => respond(move, model, method === "streamGenerateContent"),
    }))
  },
}
