import { addressKey, type Message } from "@untether/chat"
import { type ChatConfig, Configuration } from "@untether/config"
import { Duration, Effect, FiberMap } from "effect"

/** The shortest part that Telegram's apps cut a long paste into. */
const PASTE_PART = 2048
/** Send times are whole seconds, and parts can be slow. Further apart than this, two messages were never one. */
const SLACK_MS = 2000

/** One or more messages that are handled as one, with the updates that they came in. */
export interface Gathered {
  readonly updates: ReadonlyArray<string>
  readonly parts: ReadonlyArray<Message>
  /** It is a command that came where the next part of a paste could have. */
  readonly afterPaste?: boolean
}

const isTyped = ({ attachments, forwardedFrom, shared }: Message) =>
  attachments.length === 0 && forwardedFrom === undefined && !shared

/** Seconds to wait for more after this message. An ordinary one waits for nothing. */
const waitAfter = (message: Message, chat: ChatConfig): number => {
  if (message.album !== undefined) return chat.media_group_debounce_s
  return isTyped(message) && message.text.length >= PASTE_PART ? chat.forward_coalesce_s : 0
}

const continues = (last: Message, next: Message, chat: ChatConfig): boolean => {
  if (last.album !== undefined) return next.album === last.album
  return isTyped(next) && next.sentAt - last.sentAt <= chat.forward_coalesce_s * 1000 + SLACK_MS
}

export const joined = (first: Message, next: Message): Message =>
  first.album === undefined
    ? { ...first, text: `${first.text}\n${next.text}` }
    : {
        ...first,
        text: [first.text, next.text].filter(Boolean).join("\n"),
        attachments: [...first.attachments, ...next.attachments],
      }

/** Joins split pastes and albums, and passes each sender's messages on in order. */
export const makeGatherer = Effect.fnUntraced(function* (
  pass: (gathered: Gathered) => Effect.Effect<void>,
  isCommand: (message: Message) => Effect.Effect<boolean>,
) {
  const configuration = yield* Configuration
  const timers = yield* FiberMap.make<string>()
  const held = new Map<string, Gathered>()

  const release = (key: string) =>
    Effect.suspend(() => {
      const found = held.get(key)
      held.delete(key)
      return found ? pass(found) : Effect.void
    })

  return Effect.fnUntraced(function* (update: string, message: Message) {
    const { chat } = yield* configuration.current
    const key = `${addressKey(message.at)} ${message.sender}`
    yield* FiberMap.remove(timers, key)
    const earlier = held.get(key)
    const last = earlier?.parts.at(-1)
    const follows = last !== undefined && continues(last, message, chat)
    const isShortText = isTyped(message) && message.text.length < PASTE_PART
    const afterPaste = follows && isShortText && (/^\/\w+(@\w+)?$/.test(message.text) || (yield* isCommand(message)))
    if (earlier && follows && !afterPaste) {
      held.set(key, { updates: [...earlier.updates, update], parts: [...earlier.parts, message] })
    } else {
      yield* release(key)
      held.set(key, { updates: [update], parts: [message], afterPaste })
    }
    const wait = waitAfter(message, chat)
    if (wait === 0) return yield* release(key)
    yield* FiberMap.run(timers, key, Effect.delay(Effect.uninterruptible(release(key)), Duration.seconds(wait)))
  })
})
