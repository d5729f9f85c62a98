import { randomBytes } from "node:crypto"
import { type Batch, type Incoming, Refused } from "@untether/chat"
import { Waitable } from "@untether/core"
import { Clock, Effect } from "effect"
import { type ChatFile, type ChatMessage, type ChatState, emptyChat, type NewFile, type Topic } from "./chat-state.ts"
import { capped, type HistoryCap } from "./history.ts"
import { pictureType } from "./pictures.ts"

const BATCH_SIZE = 100

type Draft = Omit<ChatMessage, "id" | "sentAt" | "edits" | "files">
export type Change = (now: ChatState) => ChatState

/** Where a chat lasts. A write that fails is a defect. */
export interface Store {
  readonly initial: ChatState
  readonly keepFile: (file: ChatFile) => Effect.Effect<ChatFile>
  readonly save: (state: ChatState) => Effect.Effect<void>
}

export const NO_STORE: Store = { initial: emptyChat, keepFile: Effect.succeed, save: () => Effect.void }

export const changeTopic =
  (id: string | undefined, change: (topic: Topic) => Topic): Change =>
  (now) => ({ ...now, topics: now.topics.map((topic) => (topic.id === id ? change(topic) : topic)) })

/** What the bot's side and the person's side of a chat share. */
export const makeRoom = (cap: HistoryCap, store: Store) => {
  const state = new Waitable(store.initial)
  const lock = Effect.unsafeMakeSemaphore(1)
  // The bridge stores ids, so those of the next process must differ.
  const prefix = randomBytes(5).toString("hex")
  let count = 0
  const nextId = () => `${prefix}${String(++count).padStart(6, "0")}`

  /** All or nothing, and stored before anyone sees it. */
  const change = (...changes: ReadonlyArray<Change>) =>
    Effect.suspend(() => {
      const next = changes.reduce((now, each) => each(now), state.value)
      return Effect.map(store.save(next), () => state.set(next))
    }).pipe(Effect.uninterruptible, lock.withPermits(1))

  const added =
    (message: ChatMessage): Change =>
    (now) => ({ ...now, messages: capped([...now.messages, message], cap) })

  const reopened = (id: string | undefined) =>
    changeTopic(id, (topic) => (topic.closed ? { ...topic, closed: false } : topic))

  const announced =
    (incoming: Incoming): Change =>
    (now) => ({ ...now, unconfirmed: [...now.unconfirmed, { id: nextId(), incoming }] })

  const confirm = (cursor: string | undefined) =>
    change((now) => ({
      ...now,
      unconfirmed: now.unconfirmed.slice(now.unconfirmed.findIndex(({ id }) => id === cursor) + 1),
    }))

  const keepFile = (file: NewFile) =>
    store.keepFile({ ...file, id: nextId(), size: file.bytes.length, pictureType: pictureType(file.bytes) })

  return {
    state,
    nextId,
    change,

    find: (id: string) =>
      Effect.flatMap(state.get, ({ messages }) => {
        const found = messages.findLast((message) => message.id === id)
        return found ? Effect.succeed(found) : new Refused({ reason: "message-gone", message: "That message is gone." })
      }),

    readFile: (id: string) =>
      Effect.flatMap(state.get, ({ messages }) => {
        const file = messages.flatMap(({ files }) => files).find((file) => file.id === id)
        return Effect.try(() => file?.bytes)
      }).pipe(
        Effect.flatMap(Effect.fromNullable),
        Effect.mapError(() => new Refused({ reason: "other", message: "That file is gone." })),
      ),

    /** `heardAs` tells the bridge of it in the same step, so that it is never shown but unheard. */
    post: Effect.fnUntraced(function* (
      draft: Draft,
      given: ReadonlyArray<NewFile>,
      heardAs?: (message: ChatMessage) => Incoming,
    ) {
      const files = yield* Effect.forEach(given, keepFile)
      const message: ChatMessage = { ...draft, files, id: nextId(), sentAt: yield* Clock.currentTimeMillis, edits: 0 }
      yield* change(added(message), reopened(message.topic), ...(heardAs ? [announced(heardAs(message))] : []))
      return message
    }),

    revise: (id: string, revision: Partial<Draft>) =>
      change((now) => ({
        ...now,
        messages: now.messages.map((old) => (old.id === id ? { ...old, ...revision, edits: old.edits + 1 } : old)),
      })),

    hasTopic: (chat: string, id: string) =>
      Effect.map(state.get, ({ topics }) => topics.some((topic) => topic.chat === chat && topic.id === id)),

    addTopic: (topic: Topic) => change((now) => ({ ...now, topics: [...now.topics, topic] })),

    announce: (incoming: Incoming) => change(announced(incoming)),

    /** An update is kept, and handed over again, until `take` has returned or a cursor shows that it did. */
    receive: (cursor: string | undefined, take: (batch: Batch) => Effect.Effect<void>): Effect.Effect<never> =>
      state
        .until(({ unconfirmed }) => {
          const updates = unconfirmed.slice(0, BATCH_SIZE)
          const last = updates.at(-1)
          return last && { updates, cursor: last.id }
        })
        .pipe(
          Effect.flatMap((batch) => Effect.zipRight(take(batch), confirm(batch.cursor))),
          Effect.forever,
          (loop) => Effect.zipRight(confirm(cursor), loop),
        ),
  }
}
export type Room = ReturnType<typeof makeRoom>
