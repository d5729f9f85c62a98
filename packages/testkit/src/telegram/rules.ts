import { ApiError } from "@untether/telegram/errors"
import { Schema } from "effect"

export const bad = (why: string) => new ApiError({ code: 400, message: `Bad Request: ${why}` })

/** Throws Telegram's refusal unless the rule holds. The fake's one entry point turns it into a failure. */
export function must(holds: unknown, why: string): asserts holds {
  if (!holds) throw bad(why)
}

export const Entities = Schema.Array(
  Schema.Struct({
    type: Schema.String,
    offset: Schema.Int,
    length: Schema.Int,
    url: Schema.optional(Schema.String),
    language: Schema.optional(Schema.String),
  }),
)
export type Entities = typeof Entities.Type

const Button = Schema.Struct({
  text: Schema.String,
  callback_data: Schema.String,
  style: Schema.optional(Schema.String),
})
export const Keyboard = Schema.Struct({ inline_keyboard: Schema.Array(Schema.Array(Button)) })
export type Keyboard = typeof Keyboard.Type

export const characters = (text: string) => [...text].length

export const checkKeyboard = (keyboard: Keyboard | undefined) => {
  for (const { callback_data: data } of keyboard?.inline_keyboard.flat() ?? [])
    must(data !== "" && Buffer.byteLength(data) <= 64, "BUTTON_DATA_INVALID")
  return keyboard
}

/** The entities that Telegram would keep: those past the hundredth go without an error. */
export const checkEntities = (text: string, entities: Entities = []): Entities => {
  must(text.isWellFormed(), "strings must be encoded in UTF-8")
  for (const { type, offset, length, url = "" } of entities) {
    const entity = `entity beginning at UTF-16 offset ${offset}`
    must(offset + length <= text.length, `${entity} ends after the end of the text`)
    must(text.slice(offset, offset + length).isWellFormed(), `${entity} ends in a middle of a UTF-16 symbol`)
    must(type !== "text_link" || /^https?:\/\/[^/\s]+\.[^/\s]/.test(url), `entity URL '${url}' is invalid`)
  }
  must(Buffer.byteLength(entities.map(({ url }) => url).join("")) <= 9500, "ENTITIES_TOO_LONG")
  return entities.slice(0, 100)
}

export const checkText = (text: string) => {
  must(text.trim(), "message text is empty")
  must(characters(text) <= 4096, "message is too long")
  return text
}

const per = (most: number, seconds: number) => ({ most, span: seconds * 1000 })

/** Telegram's published limits, with the short burst that it tolerates. */
const FLOOD = { private: [per(4, 3), per(12, 10)], group: [per(4, 3), per(20, 60)], all: [per(30, 1)] }
const LARGEST = 30

/** Counts a write to a chat, or throws the 429 that it earns. */
export const makeMeter = () => {
  const writes = new Map<number | "all", ReadonlyArray<number>>()
  return (chat: number, now: number) => {
    const scopes = [[chat, chat > 0 ? FLOOD.private : FLOOD.group] as const, ["all", FLOOD.all] as const]
    const waits = scopes.flatMap(([key, rules]) =>
      rules.map(({ most, span }) => (writes.get(key)?.at(-most) ?? -Infinity) + span - now),
    )
    const retryAfter = Math.ceil(Math.max(...waits) / 1000)
    if (retryAfter > 0)
      throw new ApiError({ code: 429, message: `Too Many Requests: retry after ${retryAfter}`, retryAfter })
    for (const [key] of scopes) writes.set(key, [...(writes.get(key) ?? []), now].slice(-LARGEST))
  }
}
