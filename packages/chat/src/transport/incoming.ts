import { Schema } from "effect"

/** A chat, or one topic in it. Ids are strings, whatever the transport makes of them. */
export const Address = Schema.Struct({ chat: Schema.String, topic: Schema.optional(Schema.String) })
export type Address = typeof Address.Type

export const Attachment = Schema.Struct({
  kind: Schema.Literal("photo", "document", "video", "audio", "voice", "sticker"),
  /** What `Transport.download` takes. */
  file: Schema.String,
  name: Schema.optional(Schema.String),
  mimeType: Schema.optional(Schema.String),
  size: Schema.optional(Schema.Number),
})
export type Attachment = typeof Attachment.Type

const fromPerson = {
  /** `topic` is set only in a real topic: never for a forum's General, or a reply chain in a plain group. */
  at: Address,
  chatKind: Schema.Literal("private", "group"),
  /** What has no personal sender, such as a channel's post or an anonymous admin's, is never handed over. */
  sender: Schema.String,
}

const message = {
  ...fromPerson,
  id: Schema.String,
  /** What the sender calls themselves, which they can set to anything. */
  senderName: Schema.optional(Schema.String),
  /** The text or caption; empty when there is neither. */
  text: Schema.String,
  /** Set if the app may have turned marks such as `**` into formatting: the text with those marks put back. */
  withMarks: Schema.optional(Schema.String),
  /** Another bot wrote the text, and the sender only picked it. */
  viaBot: Schema.optional(Schema.Boolean),
  /** Epoch milliseconds. */
  sentAt: Schema.Number,
  attachments: Schema.Array(Attachment),
  /** What is neither text nor a file, such as a location or a poll. With no `text`, it cannot be read. */
  shared: Schema.optional(Schema.Struct({ kind: Schema.String, text: Schema.optional(Schema.String) })),
  /** Shared by the messages of one album. */
  album: Schema.optional(Schema.String),
  /** Set on a forward: who wrote it, as far as is known. */
  forwardedFrom: Schema.optional(Schema.String),
  /** Only a reply that the person made, never a topic's implicit one. */
  replyTo: Schema.optional(
    Schema.Struct({
      id: Schema.String,
      text: Schema.String,
      fromBot: Schema.Boolean,
      attachments: Schema.optional(Schema.Array(Attachment)),
      /** The `data` of its buttons. */
      buttons: Schema.optional(Schema.Array(Schema.String)),
    }),
  ),
  /** A reply to a message in another chat or topic. Of that message's own text, only the quote is known. */
  replyElsewhere: Schema.optional(
    Schema.Struct({ author: Schema.String, text: Schema.String, attachments: Schema.Array(Attachment) }),
  ),
  /** The part of the replied-to message that was selected, and roughly where in its text that begins. */
  quote: Schema.optional(Schema.String),
  quoteAt: Schema.optional(Schema.Number),
}

export const Message = Schema.TaggedStruct("Message", message)
export type Message = typeof Message.Type

/** A message as it now stands. A transport need give no more of it than its id and text. */
export const Edit = Schema.TaggedStruct("Edit", {
  ...message,
  sentAt: Schema.optional(message.sentAt),
  attachments: Schema.optional(message.attachments),
})
export type Edit = typeof Edit.Type

export const Tap = Schema.TaggedStruct("Tap", {
  ...fromPerson,
  id: Schema.String,
  /** The message that carries the button. */
  messageId: Schema.String,
  data: Schema.String,
})
export type Tap = typeof Tap.Type

/** A person opened a topic. With `unnamed`, they left the naming to us. */
export const TopicOpened = Schema.TaggedStruct("TopicOpened", { ...fromPerson, unnamed: Schema.Boolean })
export type TopicOpened = typeof TopicOpened.Type

/** A group became a supergroup, and has a new id. */
export const ChatMoved = Schema.TaggedStruct("ChatMoved", { from: Schema.String, to: Schema.String })

export const Incoming = Schema.Union(Message, Edit, Tap, TopicOpened, ChatMoved)
export type Incoming = typeof Incoming.Type

export interface Batch {
  /** An update that comes again has the same `id`. */
  readonly updates: ReadonlyArray<{ readonly id: string; readonly incoming: Incoming }>
  /** Given to `receive`, it goes on after this batch. */
  readonly cursor: string
}

export const addressKey = ({ chat, topic = "" }: Address) => `${chat}/${topic}`

export const sameAddress = (a: Address, b: Address) => a.chat === b.chat && a.topic === b.topic
