import { isDeepStrictEqual } from "node:util"
import { Either, Schema } from "effect"
import { optional } from "effect/Schema"
import {
  bad,
  characters,
  checkEntities,
  checkKeyboard,
  checkText,
  Entities,
  Keyboard,
  makeMeter,
  must,
} from "./rules.ts"
import { BOT, type FakeMessage, type World } from "./world.ts"

/** An uploaded file, once it has been read. */
const Upload = Schema.Struct({ name: Schema.String, bytes: Schema.Uint8ArrayFromSelf })
const inChat = { chat_id: Schema.Union(Schema.Number, Schema.String) }
const words = { text: Schema.String, entities: optional(Entities), reply_markup: optional(Keyboard) }
const Target = Schema.Struct({
  ...inChat,
  message_thread_id: optional(Schema.Number),
  reply_parameters: optional(
    Schema.Struct({ message_id: Schema.Number, allow_sending_without_reply: optional(Schema.Boolean) }),
  ),
})
const Captioned = Schema.Struct({
  ...Target.fields,
  caption: optional(Schema.String),
  caption_entities: optional(Entities),
  reply_markup: optional(Keyboard),
})

const method =
  <Fields extends Record<string, Schema.Schema.AnyNoContext | Schema.optional<Schema.Schema.AnyNoContext>>>(
    fields: Fields,
    run: (params: Schema.Struct<Fields>["Type"]) => unknown,
  ) =>
  (params: unknown) => {
    const valid = Schema.validateEither(Schema.Struct(fields))(params)
    return run(Either.getOrThrowWith(valid, (error) => bad(error.message)))
  }

const shown = ({ text, entities, reply_markup }: Schema.Struct.Type<typeof words>) => ({
  text: checkText(text),
  entities: checkEntities(text, entities),
  reply_markup: checkKeyboard(reply_markup),
})

const captioned = (params: typeof Captioned.Type, { bytes }: typeof Upload.Type) => {
  const { caption = "" } = params
  must(bytes.length > 0, "file must be non-empty")
  must(characters(caption) <= 1024, "message caption is too long")
  const caption_entities = checkEntities(caption, params.caption_entities)
  return { caption, caption_entities, reply_markup: checkKeyboard(params.reply_markup) }
}

/** The first bytes of PNG, JPEG, GIF and WebP. */
const isPicture = (bytes: Uint8Array) => /^(\x89PNG|\xff\xd8|GIF8|RIFF)/.test(String.fromCharCode(...bytes.slice(0, 4)))

/** The methods that answer at once. Each returns its result or throws Telegram's refusal. */
export const methodsOf = (world: World, privateTopics: boolean): Record<string, (params: unknown) => unknown> => {
  const meter = makeMeter()
  const metered = (id: number | string) => {
    const chat = world.chat(id)
    meter(chat.info.id, world.now())
    return chat
  }
  const post = (target: typeof Target.Type, fields: Partial<FakeMessage>) => {
    const { message_thread_id: topic, reply_parameters: reply } = target
    const chat = metered(target.chat_id)
    if (topic !== undefined) {
      must(chat.topics.has(topic), "message thread not found")
      must(!chat.topics.get(topic)?.closed, "TOPIC_CLOSED")
    }
    const reply_to_message = reply && chat.messages.get(reply.message_id)
    must(!reply || reply_to_message || reply.allow_sending_without_reply, "message to be replied not found")
    return world.post(chat, BOT, topic, { ...fields, reply_to_message })
  }

  return {
    getMe: () => ({ ...BOT, can_read_all_group_messages: true, has_topics_enabled: privateTopics }),
    getWebhookInfo: () => ({ url: "" }),
    getChat: method(inChat, ({ chat_id }) => world.chat(chat_id).info),
    getChatMember: method({ ...inChat, user_id: Schema.Number }, ({ chat_id, user_id }) => {
      const { admins } = world.chat(chat_id)
      return { status: admins.has(user_id) ? "administrator" : "member", can_manage_topics: admins.get(user_id) }
    }),
    sendMessage: method({ ...Target.fields, ...words }, (params) => post(params, shown(params))),
    sendDocument: method({ ...Captioned.fields, document: Upload }, ({ document, ...params }) =>
      post(params, { ...captioned(params, document), document: world.store(document.bytes, document.name) }),
    ),
    sendPhoto: method({ ...Captioned.fields, photo: Upload }, ({ photo, ...params }) => {
      must(isPicture(photo.bytes), "IMAGE_PROCESS_FAILED")
      return post(params, { ...captioned(params, photo), photo: [world.store(photo.bytes)] })
    }),
    editMessageText: method({ ...inChat, message_id: Schema.Number, ...words }, (params) => {
      const message = metered(params.chat_id).messages.get(params.message_id)
      must(message, "message to edit not found")
      must(message.from === BOT, "message can't be edited")
      const next = shown(params)
      must(!isDeepStrictEqual({ ...message, ...next }, message), "message is not modified")
      return Object.assign(message, next)
    }),
    deleteMessage: method({ ...inChat, message_id: Schema.Number }, ({ chat_id, message_id }) => {
      must(world.chat(chat_id).messages.delete(message_id), "message to delete not found")
      return true
    }),
    getFile: method({ file_id: Schema.String }, ({ file_id }) => {
      const bytes = world.files.get(file_id)
      must(bytes, "invalid file_id")
      must(bytes.length <= 20 * 2 ** 20, "file is too big")
      return { file_id, file_size: bytes.length, file_path: file_id }
    }),
    createForumTopic: method({ ...inChat, name: Schema.String }, ({ chat_id, name }) => {
      const chat = metered(chat_id)
      must(chat.info.type === "private" ? privateTopics : chat.info.is_forum, "the chat is not a forum")
      must(name.trim() && characters(name) <= 128, "TOPIC_TITLE_EMPTY")
      return { message_thread_id: world.openTopic(chat, BOT, name).message_id, name }
    }),
    editForumTopic: method({ ...inChat, message_thread_id: Schema.Number, name: Schema.String }, (params) => {
      const topic = world.chat(params.chat_id).topics.get(params.message_thread_id)
      must(topic, "TOPIC_ID_INVALID")
      must(topic.name !== params.name, "TOPIC_NOT_MODIFIED")
      topic.name = params.name
      return true
    }),
    setMyCommands: method({ commands: Schema.Array(Schema.Struct({ command: Schema.String })) }, ({ commands }) => {
      must(commands.length <= 100, "BOT_COMMANDS_TOO_MUCH")
      for (const { command } of commands) must(/^[a-z0-9_]{1,32}$/.test(command), "BOT_COMMAND_INVALID")
      return true
    }),
    answerCallbackQuery: method({ callback_query_id: Schema.String, text: optional(Schema.String) }, ({ text }) => {
      must(characters(text ?? "") <= 200, "MESSAGE_TOO_LONG")
      return true
    }),
  }
}
