import { Effect } from "effect"
import { BOT, type FakeChat, type FakeMessage, type FakeUser, OWNER, type World } from "./world.ts"

/** A person's side of a chat, or of one topic in it. */
export interface UserSide {
  /** Where the transport reaches it. */
  readonly address: { readonly chat: string; readonly topic?: string | undefined }
  /** The whole chat as it stands. Change it to delete a message, close a topic or demote an admin. */
  readonly state: FakeChat
  /** The bot's messages here, oldest first. */
  readonly fromBot: () => ReadonlyArray<FakeMessage>
  /** `fields` are any of a Bot API message, such as `from`, `document` or `reply_to_message`. */
  readonly send: (text?: string, fields?: Partial<FakeMessage> & Record<string, unknown>) => Effect.Effect<FakeMessage>
  readonly edit: (message: FakeMessage, text: string) => Effect.Effect<void>
  /** Taps the first button whose label matches, and gives the tap's id. */
  readonly tap: (message: FakeMessage, label: RegExp, from?: FakeUser) => Effect.Effect<string>
  readonly openTopic: (name: string) => Effect.Effect<UserSide>
}

export const userSide = (world: World, changed: Effect.Effect<void>, chat: FakeChat, topic?: number): UserSide => {
  const act = <A>(action: () => A) => Effect.zipLeft(Effect.sync(action), changed)
  return {
    address: { chat: String(chat.info.id), topic: topic?.toString() },
    state: chat,
    fromBot: () =>
      [...chat.messages.values()].filter(
        (each) => each.from === BOT && each.message_thread_id === topic && !each.forum_topic_created,
      ),
    send: (text, fields) =>
      act(() => {
        // In a forum, what replies to nothing replies to the topic's opening.
        const opening = topic !== undefined && chat.info.is_forum ? chat.messages.get(topic) : undefined
        const message = world.post(chat, OWNER, topic, { text, reply_to_message: opening, ...fields })
        world.push({ message })
        return message
      }),
    edit: (message, text) => act(() => world.push({ edited_message: Object.assign(message, { text }) })),
    tap: (message, label, from = OWNER) =>
      act(() => {
        const button = message.reply_markup?.inline_keyboard.flat().find(({ text }) => label.test(text))
        if (!button) throw new Error(`No button matches ${label} on "${message.text}".`)
        const id = `tap${world.nextId()}`
        world.push({ callback_query: { id, from, data: button.callback_data, message } })
        return id
      }),
    openTopic: (name) =>
      act(() => {
        const message = world.openTopic(chat, OWNER, name)
        world.push({ message })
        return userSide(world, changed, chat, message.message_id)
      }),
  }
}
