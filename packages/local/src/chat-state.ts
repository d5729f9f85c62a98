import { Address, Attachment, type Batch, Button, Content, RichText } from "@untether/chat"
import { Schema } from "effect"
import { optional } from "effect/Schema"

export const FileFacts = Schema.Struct({
  id: Schema.String,
  kind: Attachment.fields.kind,
  name: optional(Schema.String),
  mimeType: optional(Schema.String),
  size: Schema.Number,
  /** Set if its bytes are those of a picture that a page can safely show. */
  pictureType: optional(Schema.String),
})
export type FileFacts = typeof FileFacts.Type

export interface ChatFile extends FileFacts {
  /** In a stored chat, each use reads them from the disk. */
  readonly bytes: Uint8Array
}

export type NewFile = Pick<ChatFile, "kind" | "name" | "mimeType" | "bytes">

/** A message without its files' bytes, as it is stored and as the page gets it. */
export const MessageRecord = Schema.Struct({
  ...Address.fields,
  ...RichText.fields,
  id: Schema.String,
  /** Absent on the bot's own messages. */
  sender: optional(Schema.String),
  fromBot: Schema.Boolean,
  sentAt: Schema.Number,
  role: Content.fields.role,
  buttons: Schema.Array(Schema.Array(Button)),
  files: Schema.Array(FileFacts),
  /** The names of files that were dropped to make room. */
  droppedFiles: optional(Schema.Array(Schema.String)),
  silent: Schema.Boolean,
  unread: optional(Schema.Boolean),
  replyTo: optional(Schema.String),
  /** The message whose place it took, as an answer takes its progress's. */
  replaces: optional(Schema.String),
  /** The page's own id for it, by which a repeat is known. */
  sendId: optional(Schema.String),
  /** How often it has been edited. */
  edits: Schema.Number,
})
export type MessageRecord = typeof MessageRecord.Type

export interface ChatMessage extends MessageRecord {
  readonly files: ReadonlyArray<ChatFile>
}

export const recordOf = (message: ChatMessage): MessageRecord => ({
  ...message,
  files: message.files.map(({ id, kind, name, mimeType, size, pictureType }) => {
    return { id, kind, name, mimeType, size, pictureType }
  }),
})

export const Topic = Schema.Struct({
  chat: Schema.String,
  id: Schema.String,
  name: Schema.String,
  /** The person chose its name, so the bot's renaming has no effect. */
  named: optional(Schema.Boolean),
  /** Put away until its next message. */
  closed: optional(Schema.Boolean),
})
export type Topic = typeof Topic.Type

/** An acknowledged tap. Without `text`, only its spinner stopped. */
export interface Toast {
  readonly tapId: string
  readonly text?: string | undefined
}

/** Never changed in place, so whatever is still the same object has not changed. */
export interface ChatState {
  readonly messages: ReadonlyArray<ChatMessage>
  readonly topics: ReadonlyArray<Topic>
  /** What the person did, until the bridge has stored it. */
  readonly unconfirmed: Batch["updates"]
  readonly toasts: ReadonlyArray<Toast>
  readonly menu: ReadonlyArray<{ readonly name: string; readonly description: string }>
}

export const emptyChat: ChatState = { messages: [], topics: [], unconfirmed: [], toasts: [], menu: [] }

/** What is new or changed in one of the state's lists, and the ids of what has gone. */
export const difference = <A extends { readonly id: string }>(before: ReadonlyArray<A>, after: ReadonlyArray<A>) => {
  if (before === after) return { changed: [], removed: [] }
  const left = new Set(before)
  const changed = after.filter((each) => !left.delete(each))
  const replaced = new Set(changed.map(({ id }) => id))
  return { changed, removed: [...left].map(({ id }) => id).filter((id) => !replaced.has(id)) }
}
