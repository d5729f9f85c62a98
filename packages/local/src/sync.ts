import { Effect, Option, Stream } from "effect"
import type { ChatMessage, ChatState } from "./chat-state.ts"
import { toMarkup } from "./markup.ts"
import type { MemoryChat } from "./memory-chat.ts"
import { pictureType } from "./pictures.ts"
import type { PageMessage, Sync } from "./protocol.ts"

const forPage = (message: ChatMessage): PageMessage => {
  const { id, topic, fromBot, sentAt, replyTo, buttons } = message
  const files = message.files.map(({ id, kind, name = kind, bytes }) => {
    return { id, name, size: bytes.length, picture: kind === "photo" && pictureType(bytes) !== undefined }
  })
  return { id, topic, fromBot, sentAt, replyTo, buttons, files, body: toMarkup(message) }
}

const difference = (before: ChatState | undefined, { messages, topics, menu }: ChatState): Sync => {
  const known = new Set(before?.messages)
  const present = new Set(messages.map(({ id }) => id))
  const changed = messages.filter((message) => !known.has(message)).map(forPage)
  const removed = [...known].map(({ id }) => id).filter((id) => !present.has(id))
  return { whole: before === undefined, changed, removed, topics, menu }
}

/** Keeps one page up to date. A slow page skips the states that it missed. */
export const syncs = (chat: MemoryChat): Stream.Stream<Sync> =>
  Stream.unfoldEffect(undefined, (seen: ChatState | undefined) =>
    Effect.map(chat.changedFrom(seen), (now) => Option.some([difference(seen, now), now])),
  )
