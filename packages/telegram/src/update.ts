import { Schema, Struct } from "effect"

const text = Schema.optional(Schema.String)
const number = Schema.optional(Schema.Number)
const flag = Schema.optional(Schema.Boolean)

const User = Schema.Struct({ id: Schema.Number, is_bot: flag, first_name: text, last_name: text })
const Named = Schema.optional(Schema.Struct({ title: text, first_name: text, last_name: text }))

const File = Schema.Struct({ file_id: Schema.String, file_name: text, mime_type: text, file_size: number })
export type File = typeof File.Type

const Entities = Schema.optional(
  Schema.Array(Schema.Struct({ type: text, offset: Schema.Number, length: Schema.Number, url: text })),
)

const Words = Schema.Struct({
  text,
  entities: Entities,
  caption: text,
  caption_entities: Entities,
  rich_message: Schema.optional(Schema.Struct({ blocks: Schema.Array(Schema.Unknown) })),
})
export type Words = typeof Words.Type

const Media = Schema.Struct({
  photo: Schema.optional(Schema.Array(File)),
  document: Schema.optional(File),
  video: Schema.optional(File),
  video_note: Schema.optional(File),
  audio: Schema.optional(File),
  voice: Schema.optional(File),
  sticker: Schema.optional(File),
})
export type Media = typeof Media.Type

const Location = Schema.Struct({ latitude: Schema.Number, longitude: Schema.Number })
const present = Schema.optional(Schema.Unknown)

const Shared = Schema.Struct({
  location: Schema.optional(Location),
  venue: Schema.optional(Schema.Struct({ location: Location, title: text, address: text })),
  contact: Schema.optional(Schema.Struct({ phone_number: text, first_name: text, last_name: text, vcard: text })),
  poll: Schema.optional(
    Schema.Struct({
      question: text,
      description: text,
      options: Schema.Array(Schema.Struct({ text: Schema.String, voter_count: number })),
    }),
  ),
  checklist: Schema.optional(
    Schema.Struct({
      title: text,
      tasks: Schema.Array(Schema.Struct({ text: Schema.String, completion_date: number })),
    }),
  ),
  dice: Schema.optional(Schema.Struct({ emoji: Schema.String, value: Schema.Number })),
  story: present,
  game: present,
  paid_media: present,
  invoice: present,
  giveaway: present,
  giveaway_winners: present,
  live_photo: present,
})
export type Shared = typeof Shared.Type

const Author = Schema.Struct({ sender_user: Named, sender_chat: Named, chat: Named, sender_user_name: text })

const Keyboard = Schema.Struct({ inline_keyboard: Schema.Array(Schema.Array(Schema.Struct({ callback_data: text }))) })

const common = {
  ...Words.fields,
  ...Media.fields,
  ...Shared.fields,
  message_id: Schema.Number,
  from: Schema.optional(User),
  forum_topic_created: Schema.optional(Schema.Struct({ is_name_implicit: flag })),
}

/** A tap can come with no more of its message than the id, the chat and a date of 0. */
const Message = Schema.Struct({
  ...common,
  date: Schema.Number,
  chat: Schema.Struct({ id: Schema.Number, type: Schema.String }),
  sender_chat: Schema.optional(Schema.Unknown),
  message_thread_id: number,
  is_topic_message: flag,
  reply_to_message: Schema.optional(Schema.Struct({ ...common, reply_markup: Schema.optional(Keyboard) })),
  external_reply: Schema.optional(
    Schema.Struct({ ...Media.fields, ...Shared.fields, origin: Schema.optional(Author) }),
  ),
  quote: Schema.optional(Schema.Struct({ text: Schema.String, position: number })),
  forward_origin: Schema.optional(Author),
  via_bot: present,
  media_group_id: text,
  migrate_to_chat_id: number,
})
export type Message = typeof Message.Type

/** The parts of an update that the bridge reads. */
export const Update = Schema.Struct({
  message: Schema.optional(Message),
  edited_message: Schema.optional(Message),
  callback_query: Schema.optional(
    Schema.Struct({ id: Schema.String, from: User, data: text, message: Schema.optional(Message) }),
  ),
})
export type Update = typeof Update.Type

export const ALLOWED_UPDATES = Struct.keys(Update.fields)
