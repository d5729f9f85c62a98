import { Effect } from "effect"
import type { Access, Browser } from "./access.ts"
import { refuse } from "./bot-side.ts"
import type { ChatState } from "./chat-state.ts"
import { overLimit } from "./page-rules.ts"
import { personSide, UNNAMED } from "./person-side.ts"
import { pictureType } from "./pictures.ts"
import type { Act, Outcome } from "./protocol.ts"
import { isLive } from "./roles.ts"
import { changeTopic, type Room } from "./room.ts"

const TOAST_WAIT = "10 seconds"
const MOST_TOPICS = 500

type Given<Tag> = Extract<typeof Act.Type, { _tag: Tag }>

const readUpTo = (id: string) => (now: ChatState) => {
  const last = now.messages.findIndex((message) => message.id === id)
  const messages = now.messages.map((message, index) =>
    index <= last && message.unread && message.topic === now.messages[last]?.topic
      ? { ...message, unread: false }
      : message,
  )
  return { ...now, messages }
}

/** Gives a function that does what the person did on the page. */
export const makeActs = (room: Room, access: Access) => {
  const person = personSide(room)
  /** For an act that looks before it writes, and may come twice at once. */
  const alone = Effect.unsafeMakeSemaphore(1).withPermits(1)

  const findTopic = (id: string) =>
    Effect.flatMap(room.state.get, ({ topics }) => {
      const found = topics.find((topic) => topic.id === id)
      return found ? Effect.succeed(found) : refuse("topic-gone", "That topic is gone. Choose another.")
    })

  const needIdle = (id: string) =>
    Effect.when(refuse("other", "A run is under way in that topic. Let it finish, or cancel it, first."), () =>
      room.state.value.messages.some((message) => message.topic === id && isLive(message)),
    )

  const say = Effect.fnUntraced(function* ({ sendId, text, topic, replyTo, files }: Given<"Say">) {
    if (room.state.value.messages.some((message) => message.sendId === sendId)) return
    const sizes = files.map(({ bytes }) => bytes.length)
    const problem = text.trim() === "" && files.length === 0 ? "The message is empty." : overLimit(text, sizes)
    if (problem) return yield* refuse("other", problem)
    const home = topic === undefined ? undefined : yield* findTopic(topic)
    const attachments = files.map((file) => {
      const picture = pictureType(file.bytes)
      return {
        ...file,
        kind: picture ? "photo" : "document",
        mimeType: picture ?? (file.mimeType || undefined),
      } as const
    })
    yield* person.say(text, { ...(home && { chat: home.chat }), topic, replyTo, attachments, sendId })
  })

  const tap = Effect.fnUntraced(function* (act: Given<"Tap">) {
    const message = yield* room.find(act.message)
    const button = message.buttons.flat().find(({ data }) => data === act.data)
    if (!button) return yield* refuse("other", "That button is gone.")
    const toast = person.toastFor(yield* person.tap(message, button))
    return { notice: yield* Effect.race(toast, Effect.as(Effect.sleep(TOAST_WAIT), undefined)) }
  })

  /** One that is still blank serves again, so a double click makes one. */
  const openTopic = Effect.gen(function* () {
    const { topics, messages } = yield* room.state.get
    const blank = topics.find(
      ({ id, name, closed }) => name === UNNAMED && !closed && !messages.some(({ topic }) => topic === id),
    )
    if (blank) return { topic: blank.id }
    if (topics.length >= MOST_TOPICS) return yield* refuse("other", `There can be ${MOST_TOPICS} topics. Delete one.`)
    return { topic: yield* person.openTopic() }
  })

  return Effect.fnUntraced(function* (act: typeof Act.Type, browser: Browser) {
    switch (act._tag) {
      case "Tap":
        return yield* tap(act)
      case "OpenTopic":
        return yield* alone(openTopic)
      case "Say":
        yield* alone(Effect.uninterruptible(say(act)))
        break
      case "Read":
        yield* room.change(readUpTo(act.upTo))
        break
      case "RenameTopic":
        if (act.name === "") return yield* refuse("other", "A topic needs a name.")
        yield* findTopic(act.topic)
        yield* room.change(changeTopic(act.topic, (topic) => ({ ...topic, name: act.name, named: true })))
        break
      case "CloseTopic":
        yield* needIdle(act.topic)
        yield* room.change(changeTopic(act.topic, (topic) => ({ ...topic, closed: act.closed })))
        break
      case "DeleteTopic":
        yield* needIdle(act.topic)
        yield* room.change((now) => ({
          ...now,
          topics: now.topics.filter(({ id }) => id !== act.topic),
          messages: now.messages.filter(({ topic }) => topic !== act.topic),
        }))
        break
      case "SignOut":
        yield* access.revoke((each) => (each === browser) === (act.who === "this"))
    }
    return {} satisfies Outcome
  })
}
