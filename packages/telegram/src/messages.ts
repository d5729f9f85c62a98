import type { TelegramMessageEntity } from "@gramio/types"
import { type Address, type Content, type EditOptions, type Priority, Refused, type SendOptions } from "@untether/chat"
import { Array as Arr, Effect, Option, Schema } from "effect"
import { BotApi } from "./bot-api.ts"
import { clipped, formatted, keyboard } from "./content.ts"
import { asTransportError, type CallError, says } from "./errors.ts"
import { openUpload } from "./files.ts"
import { Outbox, type Write } from "./outbox.ts"
import { request } from "./request.ts"

const CAPTION_LENGTH = 1024
const TOPIC_NAME_LENGTH = 128
const PHOTO_BYTES = 10 * 2 ** 20
/** A forum's General topic is reached by leaving its id out. */
const GENERAL = "1"
/** Otherwise Telegram would fetch the addresses that an agent wrote. */
const NO_PREVIEW = { link_preview_options: { is_disabled: true } }

const NOT_MODIFIED = /message is not modified/i

const Sent = Schema.Struct({ message_id: Schema.Number })
const Topic = Schema.Struct({ message_thread_id: Schema.Number })

type Entities = Array<TelegramMessageEntity>
type Call<A> = Effect.Effect<A, CallError, BotApi>

/** With its formatting and then, if it has any, without. */
const orPlain = <A>(entities: Entities, call: (entities: Entities) => A): Arr.NonEmptyArray<A> =>
  entities.length > 0 ? [call(entities), call([])] : [call(entities)]

const tolerating = (pattern: RegExp, call: Call<unknown>) => Effect.catchIf(call, says(pattern), () => Effect.void)

const queue = Effect.fnUntraced(function* <A>(write: Omit<Write<A>, "forms">, forms: Arr.NonEmptyArray<Call<A>>) {
  const api = yield* BotApi
  const outbox = yield* Outbox
  const provided = Arr.map(forms, (form) => Effect.provideService(form, BotApi, api))
  return yield* Effect.mapError(outbox.write({ ...write, forms: provided }), asTransportError)
})

const made = Option.match({
  onNone: () => Effect.fail(new Refused({ reason: "withdrawn", message: "It was no longer wanted." })),
  onSome: (id: number) => Effect.succeed(String(id)),
})

export const send = Effect.fnUntraced(function* (to: Address, content: Content, options: SendOptions) {
  const { priority, wanted, replyTo, silent, file } = options
  const { text, entities } = formatted(content.body)
  const common = {
    chat_id: to.chat,
    message_thread_id: to.topic === undefined || to.topic === GENERAL ? undefined : Number(to.topic),
    reply_parameters: replyTo ? { message_id: Number(replyTo), allow_sending_without_reply: true } : undefined,
    disable_notification: silent,
  }
  const reply_markup = keyboard(content)
  const post = (lane: string, forms: Arr.NonEmptyArray<Call<typeof Sent.Type>>) =>
    queue({ chat: to.chat, kind: "send", lane, priority, wanted }, forms).pipe(
      Effect.flatMap((sent) => made(Option.map(sent, ({ message_id }) => message_id))),
    )
  const postText = post(
    "text",
    orPlain(entities, (entities) =>
      request("sendMessage", { ...common, ...NO_PREVIEW, text, entities, reply_markup }, Sent),
    ),
  )
  if (!file) return yield* postText

  const upload = yield* openUpload(file)
  const captioned = text.length <= CAPTION_LENGTH
  const params = (caption_entities: Entities) =>
    captioned ? { ...common, caption: text, caption_entities, reply_markup } : common
  const asPhoto = request("sendPhoto", { ...params(entities), photo: upload }, Sent)
  const asDocument = orPlain(captioned ? entities : [], (entities) =>
    request("sendDocument", { ...params(entities), document: upload }, Sent),
  )
  const postFile = post("upload", file.picture && upload.size <= PHOTO_BYTES ? [asPhoto, ...asDocument] : asDocument)
  // Words too long for a caption follow the file, as a message of their own.
  return yield* captioned ? postFile : Effect.zipRight(postFile, postText)
})

export const edit = (chat: string, id: string, content: Content, priority: Priority, options: EditOptions = {}) => {
  const { latest = Effect.succeed(content), eager } = options
  const form = (plain: boolean) =>
    Effect.flatMap(latest, (shown) => {
      const { text, entities } = formatted(shown.body)
      const params = { chat_id: chat, message_id: Number(id), ...NO_PREVIEW, text, reply_markup: keyboard(shown) }
      const call = request("editMessageText", { ...params, entities: plain ? [] : entities }, Schema.Unknown)
      return tolerating(NOT_MODIFIED, call)
    })
  const forms: Arr.NonEmptyArray<Call<unknown>> =
    options.latest || content.body.spans.length > 0 ? [form(false), form(true)] : [form(false)]
  return Effect.asVoid(queue({ chat, kind: "edit", lane: id, priority, eager }, forms))
}

export const removeButtons = (chat: string, id: string) => {
  const call = request("editMessageReplyMarkup", { chat_id: chat, message_id: Number(id) }, Schema.Unknown)
  return Effect.asVoid(
    queue({ chat, kind: "edit", lane: `${id} buttons`, priority: "progress" }, [tolerating(NOT_MODIFIED, call)]),
  )
}

export const remove = (chat: string, id: string) => {
  const call = request("deleteMessage", { chat_id: chat, message_id: Number(id) }, Schema.Unknown)
  const gone = /message to delete not found|message can't be deleted/i
  return Effect.asVoid(queue({ chat, kind: "delete", lane: id, priority: "answer" }, [tolerating(gone, call)]))
}

const topicWrite = (chat: string) => ({ chat, kind: "send", lane: "topic", priority: "answer" }) as const

export const createTopic = (chat: string, name: string) => {
  const call = request("createForumTopic", { chat_id: chat, name: clipped(name, TOPIC_NAME_LENGTH) }, Topic)
  return Effect.flatMap(queue(topicWrite(chat), [Effect.map(call, (topic) => topic.message_thread_id)]), made)
}

export const renameTopic = (chat: string, topic: string, name: string) => {
  const params = { chat_id: chat, message_thread_id: Number(topic), name: clipped(name, TOPIC_NAME_LENGTH) }
  const call = request("editForumTopic", params, Schema.Unknown)
  return Effect.asVoid(queue(topicWrite(chat), [tolerating(/TOPIC_NOT_MODIFIED/i, call)]))
}
