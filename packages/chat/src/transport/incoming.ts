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

export const Message = Schema.TaggedStruct("Message", {
  ...fromPerson,
  id: Schema.String,
  /** The text or caption; empty when there is neither. */
  text: Schema.String,
  /** Epoch milliseconds. */
  sentAt: Schema.Number,
  attachments: Schema.Array(Attachment),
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
    }),
  ),
  /** The part of the replied-to message that was selected. */
  quote: Schema.optional(Schema.String),
})
export type Message = typeof Message.Type

export const Edit = Schema.TaggedStruct("Edit", { ...fromPerson, id: Schema.String, text: Schema.String })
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
