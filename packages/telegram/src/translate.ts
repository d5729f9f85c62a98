import type { Attachment, Incoming } from "@untether/chat"
import { Predicate } from "effect"
import { withMarks } from "./marks.ts"
import { sharedIn } from "./shared.ts"
import type { File, Media, Message, Update, Words } from "./update.ts"

/** Rich text is a string, a list of rich texts, or a style around one. */
const inlineText = (node: unknown): string => {
  if (typeof node === "string") return node
  if (Array.isArray(node)) return node.map(inlineText).join("")
  return Predicate.isRecord(node) ? inlineText(node.text ?? node.alternative_text ?? node.expression) : ""
}

const blockText = (node: unknown): string => {
  if (Array.isArray(node)) return node.map(blockText).filter(Boolean).join("\n")
  if (!Predicate.isRecord(node)) return inlineText(node)
  if (typeof node.label === "string") return `${node.label} ${blockText(node.blocks)}`
  const rows = Array.isArray(node.cells) ? node.cells.map((row) => [row].flat().map(inlineText).join(" | ")) : []
  return blockText([
    inlineText(node.summary),
    inlineText(node),
    node.blocks,
    node.items,
    rows,
    inlineText(node.caption),
  ])
}

/** A link's address is not in the text, and an agent needs it, so it is put after the words that carried it. */
const withAddresses = (text: string, entities: Words["entities"] = []) =>
  entities
    .flatMap(({ offset, length, url }) => (url && !text.includes(url) ? [{ end: offset + length, url }] : []))
    .sort((a, b) => b.end - a.end)
    .reduce((whole, { end, url }) => `${whole.slice(0, end)} (${url})${whole.slice(end)}`, text)

const textOf = ({ text, entities, caption, caption_entities, rich_message }: Words) =>
  withAddresses(text ?? caption ?? blockText(rich_message?.blocks), entities ?? caption_entities)

const attachmentsOf = (message: Media): ReadonlyArray<Attachment> => {
  const files: ReadonlyArray<readonly [Attachment["kind"], File | undefined]> = [
    ["photo", message.photo?.at(-1)],
    ["document", message.document],
    ["video", message.video ?? message.video_note],
    ["audio", message.audio],
    ["voice", message.voice],
    ["sticker", message.sticker],
  ]
  return files.flatMap(([kind, file]) =>
    file ? [{ kind, file: file.file_id, name: file.file_name, mimeType: file.mime_type, size: file.file_size }] : [],
  )
}

const authorOf = (origin: Message["forward_origin"] = {}) => {
  const { title, first_name, last_name } = origin.sender_user ?? origin.sender_chat ?? origin.chat ?? {}
  return [title, first_name, last_name, origin.sender_user_name].filter(Boolean).join(" ") || "unknown"
}

/** A reply chain in a plain group has a thread id too, and is no topic. */
const topicOf = (message: Message) => (message.is_topic_message ? message.message_thread_id : undefined)

/** In a topic, a message that replies to nothing comes as a reply to the topic's opening. */
const replyOf = (message: Message, botId: string) => {
  const target = message.reply_to_message
  if (!target || target.forum_topic_created || target.message_id === topicOf(message)) return undefined
  return {
    id: String(target.message_id),
    text: textOf(target) || (sharedIn(target)?.text ?? ""),
    fromBot: String(target.from?.id) === botId,
    attachments: attachmentsOf(target),
    buttons: target.reply_markup?.inline_keyboard.flat().flatMap(({ callback_data }) => callback_data ?? []),
  }
}

const placeOf = (message: Message, sender: { readonly id: number }) => ({
  at: { chat: String(message.chat.id), topic: topicOf(message)?.toString() },
  chatKind: message.chat.type === "private" ? ("private" as const) : ("group" as const),
  sender: String(sender.id),
})

/** With `sender_chat`, `from` is a stand-in that all anonymous admins and channels share. */
const personOf = (message: Message) =>
  message.from && !message.from.is_bot && !message.sender_chat ? placeOf(message, message.from) : undefined

const contentOf = (message: Message, botId: string) => {
  const { from, external_reply: elsewhere } = message
  return {
    id: String(message.message_id),
    senderName: [from?.first_name, from?.last_name].filter(Boolean).join(" ") || undefined,
    text: textOf(message),
    withMarks: message.rich_message ? textOf(message) : withMarks(message),
    viaBot: message.via_bot ? true : undefined,
    sentAt: message.date * 1000,
    attachments: attachmentsOf(message),
    shared: sharedIn(message),
    album: message.media_group_id,
    forwardedFrom: message.forward_origin && authorOf(message.forward_origin),
    replyTo: replyOf(message, botId),
    replyElsewhere: elsewhere && {
      author: authorOf(elsewhere.origin),
      text: sharedIn(elsewhere)?.text ?? "",
      attachments: attachmentsOf(elsewhere),
    },
    quote: message.quote?.text,
    quoteAt: message.quote?.position,
  }
}

const fromMessage = (message: Message, botId: string): Incoming | undefined => {
  if (message.migrate_to_chat_id !== undefined)
    return { _tag: "ChatMoved", from: String(message.chat.id), to: String(message.migrate_to_chat_id) }
  const person = personOf(message)
  if (!person) return undefined
  if (message.forum_topic_created) {
    const at = { ...person.at, topic: String(message.message_thread_id ?? message.message_id) }
    return { _tag: "TopicOpened", ...person, at, unnamed: message.forum_topic_created.is_name_implicit === true }
  }
  const content = contentOf(message, botId)
  const isEmpty = content.text === "" && content.attachments.length === 0 && !content.shared
  return isEmpty ? undefined : { _tag: "Message", ...person, ...content }
}

const fromEdit = (message: Message, botId: string): Incoming | undefined => {
  const person = personOf(message)
  // A forward is never the sender's own words, whatever changes in it.
  if (!person || message.forward_origin) return undefined
  return { _tag: "Edit", ...person, ...contentOf(message, botId) }
}

const fromTap = ({ id, from, data, message }: NonNullable<Update["callback_query"]>): Incoming | undefined =>
  message && { _tag: "Tap", ...placeOf(message, from), id, messageId: String(message.message_id), data: data ?? "" }

/** What an update means to the bridge. Service messages, and whatever no person sent, mean nothing. */
export const translate = ({ message, edited_message, callback_query }: Update, botId: string): Incoming | undefined => {
  if (message) return fromMessage(message, botId)
  if (edited_message) return fromEdit(edited_message, botId)
  return callback_query && fromTap(callback_query)
}
