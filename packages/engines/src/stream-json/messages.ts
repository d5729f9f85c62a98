import type { Prompt } from "@untether/core"
import { Predicate, Schema } from "effect"
import { nullish, typed } from "../fields.ts"

/** Taken as it is: a record schema would copy it key by key. */
export const ToolInput = Schema.declare(Predicate.isRecord)
export type ToolInput = typeof ToolInput.Type

const Text = typed("text", { text: Schema.String })

/** Thinking, images and kinds yet to come must not cost us the rest of their message. */
const Other = Schema.transform(Schema.Unknown, Schema.Struct({ type: Schema.Literal("other") }), {
  decode: () => ({ type: "other" as const }),
  encode: (block) => block,
})

const Block = Schema.Union(
  Text,
  typed("tool_use", { id: Schema.String, name: Schema.String, input: ToolInput }),
  typed("tool_result", {
    tool_use_id: Schema.String,
    content: nullish(Schema.Union(Schema.String, Schema.Array(Schema.Union(Text, Other)))),
    is_error: nullish(Schema.Boolean),
  }),
  Other,
)
export type Block = typeof Block.Type

export const Content = Schema.Union(Schema.String, Schema.Array(Block))

export const textOf = (content: typeof Content.Type | null | undefined): string =>
  typeof content === "string"
    ? content
    : (content ?? []).flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n")

export const Tokens = Schema.Struct({
  input_tokens: nullish(Schema.Number),
  cache_creation_input_tokens: nullish(Schema.Number),
  cache_read_input_tokens: nullish(Schema.Number),
  output_tokens: nullish(Schema.Number),
})

export const tokensIn = (tokens: typeof Tokens.Type | null | undefined): number =>
  (tokens?.input_tokens ?? 0) + (tokens?.cache_creation_input_tokens ?? 0) + (tokens?.cache_read_input_tokens ?? 0)

export const Assistant = typed("assistant", {
  uuid: nullish(Schema.String),
  /** Set on what a subagent says and does. */
  parent_tool_use_id: nullish(Schema.String),
  /** Set when the text is an API failure rather than the model's. */
  error: Schema.optional(Schema.Unknown),
  message: Schema.Struct({ model: nullish(Schema.String), content: Schema.Array(Block), usage: nullish(Tokens) }),
})
export type Assistant = typeof Assistant.Type

export const User = typed("user", {
  parent_tool_use_id: nullish(Schema.String),
  message: Schema.Struct({ content: Content }),
  tool_use_result: Schema.optional(Schema.Unknown),
})
export type User = typeof User.Type

export const userMessage = ({ text, images = [] }: Prompt) => ({
  type: "user",
  message: {
    role: "user",
    content: [
      ...images.map(({ mimeType, data }) => ({
        type: "image",
        source: { type: "base64", media_type: mimeType, data },
      })),
      ...(text ? [{ type: "text", text }] : []),
    ],
  },
})
