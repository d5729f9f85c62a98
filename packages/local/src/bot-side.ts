import { readFile, stat } from "node:fs/promises"
import { type Content, type OutgoingFile, Refused, type Transport } from "@untether/chat"
import { Effect, Stream } from "effect"
import type { ChatFile } from "./chat-state.ts"
import type { Room } from "./room.ts"

/** Telegram's, so that what works here works there. */
export const limits = { length: 4096, spans: 100, downloadBytes: 20 * 2 ** 20, uploadBytes: 50 * 2 ** 20 }
const CAPTION_LENGTH = 1024
const BUTTON_BYTES = 64
const TOASTS_KEPT = 100

export interface Bot {
  readonly name: string
  readonly privateTopics: boolean
  /** Who administers the groups. */
  readonly admins: ReadonlyArray<string>
}

export const isGroup = (chat: string) => chat.startsWith("-")

const refuse = (reason: Refused["reason"], message: string) => Effect.fail(new Refused({ reason, message }))

const check = ({ body, buttons = [] }: Content, isCaption: boolean) => {
  const longest = isCaption ? CAPTION_LENGTH : limits.length
  if (!isCaption && body.text.trim() === "") return refuse("other", "The message is empty.")
  if (body.text.length > longest) return refuse("other", `The text is over ${longest} characters.`)
  if (body.spans.length > limits.spans) return refuse("other", `The text has over ${limits.spans} spans.`)
  if (buttons.flat().some(({ data }) => Buffer.byteLength(data) > BUTTON_BYTES))
    return refuse("other", `A button's data is over ${BUTTON_BYTES} bytes.`)
  return Effect.void
}

const load = Effect.fnUntraced(function* ({ path, name, picture }: OutgoingFile, id: string) {
  const fromDisk = <A>(read: () => Promise<A>) =>
    Effect.orElse(Effect.tryPromise(read), () => refuse("other", `\`${name}\` could not be read.`))
  const { size } = yield* fromDisk(() => stat(path))
  if (size > limits.uploadBytes) return yield* refuse("too-big", `\`${name}\` is too big to send.`)
  const bytes = yield* fromDisk(() => readFile(path))
  return { id, name, kind: picture ? "photo" : "document", bytes } satisfies ChatFile
})

export const botSide = (room: Room, bot: Bot): Transport["Type"] => {
  const needTopic = (chat: string, topic: string) =>
    Effect.unlessEffect(refuse("topic-gone", "That topic is gone."), room.hasTopic(chat, topic))
  const allowsTopics = (chat: string) => isGroup(chat) || bot.privateTopics
  const noTopics = (chat: string) => `Chat ${chat} cannot have topics. Use a group.`

  return {
    limits,
    connect: Effect.succeed({ id: `local-${bot.name}`, name: bot.name, privateTopics: bot.privateTopics }),
    receive: room.receive,

    send: Effect.fnUntraced(function* ({ chat, topic }, content, { file, wanted, replyTo, silent = false }) {
      if (wanted?.() === false) return yield* refuse("withdrawn", "The message was no longer wanted.")
      yield* check(content, file !== undefined)
      if (topic !== undefined) yield* needTopic(chat, topic)
      const files = file ? [yield* load(file, room.nextId())] : []
      const { body, buttons = [] } = content
      const { id } = yield* room.post({ ...body, chat, topic, fromBot: true, buttons, files, silent, replyTo })
      return id
    }),

    edit: Effect.fnUntraced(function* (chat, id, content) {
      const message = yield* room.find(id)
      if (message.chat !== chat || !message.fromBot) return yield* refuse("message-gone", "That message is not ours.")
      yield* check(content, message.files.length > 0)
      yield* room.revise(id, { ...content.body, buttons: content.buttons ?? [] })
    }),

    removeButtons: (_chat, id) => room.revise(id, { buttons: [] }),

    remove: (chat, id) =>
      room.state.update((now) => ({
        ...now,
        messages: now.messages.filter((message) => message.chat !== chat || message.id !== id),
      })),

    acknowledge: (tapId, text) =>
      room.state.update((now) => ({ ...now, toasts: [...now.toasts, { tapId, text }].slice(-TOASTS_KEPT) })),

    download: (id) =>
      Stream.mapEffect(room.state.get, ({ messages }) => {
        const file = messages.flatMap(({ files }) => files).find((file) => file.id === id)
        if (!file) return refuse("other", "That file is gone. Send it again.")
        if (file.bytes.length > limits.downloadBytes) return refuse("too-big", "That file is too big to fetch.")
        return Effect.succeed(file.bytes)
      }),

    setMenu: (menu) => room.state.update((now) => ({ ...now, menu })),
    isAdmin: (chat, user) => Effect.succeed(isGroup(chat) && bot.admins.includes(user)),
    checkTopics: (chat) =>
      Effect.succeed(allowsTopics(chat) ? undefined : { severity: "error", message: noTopics(chat) }),

    createTopic: Effect.fnUntraced(function* (chat, name) {
      if (!allowsTopics(chat)) return yield* refuse("other", noTopics(chat))
      const id = room.nextId()
      yield* room.putTopic({ chat, id, name })
      return id
    }),

    renameTopic: (chat, id, name) => Effect.zipRight(needTopic(chat, id), room.putTopic({ chat, id, name })),
    linkTo: () => undefined,
  }
}
