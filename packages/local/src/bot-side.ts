import { readFile, stat } from "node:fs/promises"
import { type Content, type OutgoingFile, Refused, type Transport } from "@untether/chat"
import { Effect, Stream } from "effect"
import type { NewFile } from "./chat-state.ts"
import { changeTopic, type Room } from "./room.ts"

const BUTTON_BYTES = 64
const TOASTS_KEPT = 100

export interface Bot {
  readonly name: string
  readonly privateTopics: boolean
  /** Who administers the groups. */
  readonly admins: ReadonlyArray<string>
  readonly limits: Transport["Type"]["limits"] & { readonly captionLength: number }
}

export const DEFAULT_BOT: Bot = {
  name: "untether_bot",
  privateTopics: true,
  admins: [],
  // Telegram's, so that what works in a test works there.
  limits: { length: 4096, captionLength: 1024, spans: 100, downloadBytes: 20 * 2 ** 20, uploadBytes: 50 * 2 ** 20 },
}

export const isGroup = (chat: string) => chat.startsWith("-")

export const refuse = (reason: Refused["reason"], message: string) => Effect.fail(new Refused({ reason, message }))

const check = ({ limits }: Bot, { body, buttons = [] }: Content, isCaption: boolean) => {
  const longest = isCaption ? limits.captionLength : limits.length
  if (!isCaption && body.text.trim() === "") return refuse("other", "The message is empty.")
  if (body.text.length > longest) return refuse("other", `The text is over ${longest} characters.`)
  if (body.spans.length > limits.spans) return refuse("other", `The text has over ${limits.spans} spans.`)
  if (buttons.flat().some(({ data }) => Buffer.byteLength(data) > BUTTON_BYTES))
    return refuse("other", `A button's data is over ${BUTTON_BYTES} bytes.`)
  return Effect.void
}

const load = Effect.fnUntraced(function* ({ limits }: Bot, { path, name, picture }: OutgoingFile) {
  const fromDisk = <A>(read: () => Promise<A>) =>
    Effect.orElse(Effect.tryPromise(read), () => refuse("other", `\`${name}\` could not be read.`))
  const { size } = yield* fromDisk(() => stat(path))
  if (size > limits.uploadBytes) return yield* refuse("too-big", `\`${name}\` is too big to send.`)
  const bytes = yield* fromDisk(() => readFile(path))
  return { name, kind: picture ? "photo" : "document", bytes } satisfies NewFile
})

export const botSide = (room: Room, bot: Bot): Transport["Type"] => {
  const needTopic = (chat: string, topic: string) =>
    Effect.unlessEffect(refuse("topic-gone", "That topic is gone."), room.hasTopic(chat, topic))
  const allowsTopics = (chat: string) => isGroup(chat) || bot.privateTopics
  const noTopics = (chat: string) => `Chat ${chat} cannot have topics. Use a group.`

  return {
    limits: bot.limits,
    connect: Effect.succeed({ id: `local-${bot.name}`, name: bot.name, privateTopics: bot.privateTopics }),
    receive: room.receive,

    send: Effect.fnUntraced(function* ({ chat, topic }, content, { file, wanted, replyTo, replaces, silent = false }) {
      if (wanted?.() === false) return yield* refuse("withdrawn", "The message was no longer wanted.")
      yield* check(bot, content, file !== undefined)
      if (topic !== undefined) yield* needTopic(chat, topic)
      const files = file ? [yield* load(bot, file)] : []
      const { body, buttons = [], role } = content
      const unread = !silent && role !== "greeting"
      const draft = { ...body, chat, topic, fromBot: true, role, buttons, silent, unread, replyTo, replaces }
      return (yield* room.post(draft, files)).id
    }),

    edit: Effect.fnUntraced(function* (chat, id, content) {
      const message = yield* room.find(id)
      if (message.chat !== chat || !message.fromBot) return yield* refuse("message-gone", "That message is not ours.")
      yield* check(bot, content, message.files.length > 0)
      yield* room.revise(id, { ...content.body, role: content.role, buttons: content.buttons ?? [] })
    }),

    removeButtons: (_chat, id) => room.revise(id, { buttons: [] }),

    remove: (chat, id) =>
      room.change((now) => ({
        ...now,
        messages: now.messages.filter((message) => message.chat !== chat || message.id !== id),
      })),

    acknowledge: (tapId, text) =>
      room.change((now) => ({ ...now, toasts: [...now.toasts, { tapId, text }].slice(-TOASTS_KEPT) })),

    download: (id) =>
      Stream.mapEffect(room.readFile(id), (bytes) =>
        bytes.length > bot.limits.downloadBytes
          ? refuse("too-big", "That file is too big to fetch.")
          : Effect.succeed(bytes),
      ),

    setMenu: (menu) => room.change((now) => ({ ...now, menu })),
    isAdmin: (chat, user) => Effect.succeed(isGroup(chat) && bot.admins.includes(user)),
    checkTopics: (chat) =>
      Effect.succeed(allowsTopics(chat) ? undefined : { severity: "error", message: noTopics(chat) }),

    createTopic: Effect.fnUntraced(function* (chat, name) {
      if (!allowsTopics(chat)) return yield* refuse("other", noTopics(chat))
      const id = room.nextId()
      yield* room.addTopic({ chat, id, name })
      return id
    }),

    renameTopic: (chat, id, name) =>
      Effect.zipRight(
        needTopic(chat, id),
        room.change(changeTopic(id, (topic) => (topic.named || topic.chat !== chat ? topic : { ...topic, name }))),
      ),
    linkTo: () => undefined,
  }
}
