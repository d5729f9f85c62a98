import { type Entities, type Keyboard, must } from "./rules.ts"

export interface FakeUser {
  readonly id: number
  readonly is_bot: boolean
  readonly first_name: string
  readonly username?: string
}

export const BOT: FakeUser = { id: 7000000001, is_bot: true, first_name: "Fake", username: "fake_bot" }
export const OWNER: FakeUser = { id: 1001, is_bot: false, first_name: "Owner", username: "owner" }
export const TOKEN = `${BOT.id}:AAFakeTokenForLoopbackTestsOnly00000`

export interface FakeFile {
  readonly file_id: string
  readonly file_size: number
  readonly file_name?: string | undefined
}

export interface ChatInfo {
  readonly id: number
  readonly type: "private" | "group" | "supergroup"
  readonly is_forum?: boolean | undefined
}

/** A message in the Bot API's own shape. */
export interface FakeMessage {
  readonly message_id: number
  readonly date: number
  readonly chat: ChatInfo
  readonly from: FakeUser
  readonly message_thread_id?: number | undefined
  readonly is_topic_message?: boolean
  readonly reply_to_message?: FakeMessage | undefined
  readonly forum_topic_created?: { readonly name: string }
  readonly caption?: string | undefined
  readonly caption_entities?: Entities
  readonly document?: FakeFile
  readonly photo?: ReadonlyArray<FakeFile>
  text?: string | undefined
  entities?: Entities
  reply_markup?: Keyboard | undefined
}

export interface FakeChat {
  readonly info: ChatInfo
  /** Those not deleted, oldest first. */
  readonly messages: Map<number, FakeMessage>
  readonly topics: Map<number, { name: string; closed: boolean }>
  /** Who is an admin, and whether they may manage topics. */
  readonly admins: Map<number, boolean>
}

/** All that the fake Telegram remembers. */
export class World {
  readonly chats = new Map<number, FakeChat>()
  readonly files = new Map<string, Uint8Array>()
  /** Not yet confirmed by the bot. */
  updates: Array<{ readonly update_id: number }> = []
  private lastId = 1
  private lastUpdateId = 5000
  readonly now: () => number

  constructor(now: () => number) {
    this.now = now
  }

  nextId() {
    return ++this.lastId
  }

  chat(id: number | string): FakeChat {
    const chat = this.chats.get(Number(id))
    must(chat, "chat not found")
    return chat
  }

  push(update: object) {
    this.updates.push({ update_id: ++this.lastUpdateId, ...structuredClone(update) })
  }

  post(chat: FakeChat, from: FakeUser, topic: number | undefined, fields: Partial<FakeMessage>): FakeMessage {
    const target = fields.reply_to_message
    const message = {
      message_id: this.nextId(),
      date: Math.floor(this.now() / 1000),
      chat: chat.info,
      from,
      ...(topic !== undefined && { message_thread_id: topic, is_topic_message: true }),
      ...fields,
      reply_to_message: target && { ...target, reply_to_message: undefined },
    }
    chat.messages.set(message.message_id, message)
    return message
  }

  /** A topic's id is that of its opening message. */
  openTopic(chat: FakeChat, from: FakeUser, name: string): FakeMessage {
    const id = this.nextId()
    chat.topics.set(id, { name, closed: false })
    return this.post(chat, from, id, { message_id: id, forum_topic_created: { name } })
  }

  store(bytes: Uint8Array, file_name?: string): FakeFile {
    const file_id = `file${this.nextId()}`
    this.files.set(file_id, bytes)
    return { file_id, file_size: bytes.length, file_name }
  }
}
