import type { Attachment, Button, Message } from "@untether/chat"
import { Effect } from "effect"
import { isGroup, refuse } from "./bot-side.ts"
import type { ChatFile, ChatMessage, NewFile } from "./chat-state.ts"
import type { Room } from "./room.ts"

/** The person, and their private chat with the bot. */
export const LOCAL_USER = "1"

export const UNNAMED = "New topic"

export interface Who {
  readonly chat?: string | undefined
  readonly topic?: string | undefined
  readonly sender?: string | undefined
}

export interface SayOptions
  extends Who,
    Pick<Message, "quote" | "quoteAt" | "forwardedFrom" | "album" | "senderName" | "shared" | "replyElsewhere"> {
  /** The id of a message. A reply goes to that message's chat and topic unless others are given. */
  readonly replyTo?: string | undefined
  readonly attachments?: ReadonlyArray<NewFile> | undefined
  readonly sendId?: string | undefined
}

const origin = ({ chat = LOCAL_USER, topic, sender = LOCAL_USER }: Who) =>
  ({ at: { chat, topic }, chatKind: isGroup(chat) ? "group" : "private", sender }) as const

const asAttachment = ({ id, kind, name, mimeType, size }: ChatFile): Attachment => ({
  file: id,
  kind,
  name,
  mimeType,
  size,
})

const asParent = ({ id, text, fromBot, files, buttons }: ChatMessage) => ({
  id,
  text,
  fromBot,
  attachments: files.map(asAttachment),
  buttons: buttons.flat().map(({ data }) => data),
})

export const matches = (text: string, pattern: string | RegExp) =>
  typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) >= 0

export const personSide = (room: Room) => ({
  /** A topic that does not exist yet comes into being, unannounced. */
  say: Effect.fnUntraced(function* (text: string, options: SayOptions = {}) {
    const { replyTo, attachments = [], sendId, chat: _chat, topic: _topic, sender: _sender, ...rest } = options
    const parent = (yield* room.state.get).messages.findLast(({ id }) => id === replyTo)
    const from = origin({ chat: parent?.chat, topic: parent?.topic, ...options })
    const { chat, topic } = from.at
    if (topic !== undefined && !(yield* room.hasTopic(chat, topic)))
      yield* room.addTopic({ chat, id: topic, name: "Topic" })
    const plain = { fromBot: false, spans: [], buttons: [], silent: false }
    const draft = { ...plain, chat, topic, sender: from.sender, text, replyTo, sendId }
    return yield* room.post(draft, attachments, ({ id, sentAt, files }) => ({
      ...{ _tag: "Message", ...from, id, sentAt, text, ...rest },
      attachments: files.map(asAttachment),
      replyTo: parent && asParent(parent),
    }))
  }),

  edit: Effect.fnUntraced(function* (message: ChatMessage, text: string) {
    const parent = (yield* room.state.get).messages.findLast(({ id }) => id === message.replyTo)
    yield* room.revise(message.id, { text })
    yield* room.announce({
      ...{ _tag: "Edit", ...origin(message), id: message.id, text },
      attachments: message.files.map(asAttachment),
      replyTo: parent && asParent(parent),
    })
  }),

  /**
   * Taps a button, or the first whose label matches, on the message as given: an older copy makes a stale tap.
   * Returns the tap's id.
   */
  tap: Effect.fnUntraced(function* (message: ChatMessage, which: Button | string | RegExp, sender?: string) {
    const buttons = message.buttons.flat()
    const button =
      typeof which === "string" || which instanceof RegExp
        ? (buttons.find(({ label }) => label === which) ?? buttons.find(({ label }) => matches(label, which)))
        : which
    if (!button) {
      const labels = buttons.map(({ label }) => label).join(", ")
      return yield* refuse("other", `No button matches ${which}. There are: ${labels}.`)
    }
    const id = room.nextId()
    yield* room.announce({
      _tag: "Tap",
      ...origin({ ...message, sender }),
      id,
      messageId: message.id,
      data: button.data,
    })
    return id
  }),

  /** Waits until a tap is acknowledged, and gives its toast. */
  toastFor: (tapId: string) =>
    Effect.map(
      room.state.until(({ toasts }) => toasts.find((toast) => toast.tapId === tapId)),
      ({ text }) => text,
    ),

  /** Without a name, the naming is left to the bot. Returns the topic's id. */
  openTopic: Effect.fnUntraced(function* (options: Omit<Who, "topic"> & { readonly name?: string | undefined } = {}) {
    const id = room.nextId()
    const from = origin({ ...options, topic: id })
    yield* room.addTopic({ chat: from.at.chat, id, name: options.name ?? UNNAMED })
    yield* room.announce({ _tag: "TopicOpened", ...from, unnamed: options.name === undefined })
    return id
  }),
})
