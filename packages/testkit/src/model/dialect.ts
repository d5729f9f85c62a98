import { randomUUID } from "node:crypto"
import type { IncomingHttpHeaders } from "node:http"
import { Array as Arrays, type Effect, type ParseResult, Schema } from "effect"
import type { Call, Move, Seen } from "./script.ts"

export interface ModelRequest {
  readonly path: string
  readonly headers: IncomingHttpHeaders
  readonly body: string
}

export interface ModelResponse {
  readonly status: number
  readonly headers: Readonly<Record<string, string>>
  readonly chunks: ReadonlyArray<string>
}

export interface Exchange {
  /** Absent for a side request, such as for a title or a token count, which the script knows nothing of. */
  readonly seen: Seen | undefined
  /** With no move, it answers the side request. */
  readonly respond: (move?: Move) => ModelResponse
}

/** One vendor's wire format. */
export interface Dialect {
  readonly route: RegExp
  readonly read: (request: ModelRequest) => Effect.Effect<Exchange, ParseResult.ParseError>
}

export const SUMMARY = "Scripted summary"

export const fromJson = <A, I>(schema: Schema.Schema<A, I>) => Schema.decode(Schema.parseJson(schema))

export const json = (status: number, value: unknown, headers: ModelResponse["headers"] = {}): ModelResponse => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  chunks: [JSON.stringify(value)],
})

export const eventStream = (chunks: ReadonlyArray<string>, headers: ModelResponse["headers"] = {}): ModelResponse => ({
  status: 200,
  headers: { "content-type": "text/event-stream", ...headers },
  chunks,
})

export const dataEvent = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`
export const namedEvent = (type: string, fields: object = {}) => `event: ${type}\n${dataEvent({ type, ...fields })}`

export const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`
export const wordsOf = (text = "") => (text === "" ? [] : text.split(/(?<=\s)(?=\S)/))

const ARGUMENT_PIECES = 8

/** A call's arguments in the pieces that they are streamed in, none of which is valid by itself. */
export const piecesOf = (text: string) =>
  Arrays.chunksOf(text, Math.ceil(text.length / ARGUMENT_PIECES)).map((piece) => piece.join(""))

/** A tool's name and its input. */
export type ToolUse = readonly [name: string, input: unknown]

export const contentOf = ({ rest }: Call) => rest.join(" | ")
export const namedTool = (call: Call): ToolUse => [call.first, JSON.parse(contentOf(call) || "{}")]

export const questionOf = ({ first, rest }: Call) => ({
  question: first,
  header: "Question",
  options: rest.map((label) => ({ label, description: label })),
})

export const todosOf = <Fields>({ first, rest }: Call, fields: (text: string) => Fields) =>
  [first, ...rest].map((text, index) => ({ ...fields(text), status: index === 0 ? "in_progress" : "pending" }))

const Part = Schema.Struct({ type: Schema.optional(Schema.String), text: Schema.optional(Schema.String) })

/** A message's content, which most vendors give as either a string or parts. */
export const Content = Schema.optional(Schema.NullOr(Schema.Union(Schema.String, Schema.Array(Part))))
export type Content = string | ReadonlyArray<typeof Part.Type> | null | undefined

export const partsOf = (content: Content): ReadonlyArray<typeof Part.Type> =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])

export const textsOf = (content: Content) => partsOf(content).flatMap(({ text }) => text ?? [])

/** What a person typed in a message, without what the CLI itself put in their mouth. */
export const typedIn = ({ role, content }: { role?: string | undefined; content?: Content }, injected: RegExp) =>
  textsOf(role === "user" ? content : [])
    .filter((text) => !injected.test(text))
    .join("\n")
