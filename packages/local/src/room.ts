import { randomBytes } from "node:crypto"
import { type Batch, type Incoming, Refused } from "@untether/chat"
import { Waitable } from "@untether/core"
import { Clock, Effect } from "effect"
import { type ChatMessage, capped, emptyChat, type HistoryCap, type Topic } from "./chat-state.ts"

const BATCH_SIZE = 100

type Draft = Omit<ChatMessage, "id" | "sentAt" | "edits">

/** What the bot's side and the person's side of a chat in memory share. */
export const makeRoom = (cap: HistoryCap) => {
  const state = new Waitable(emptyChat)
  const unconfirmed = new Waitable<Batch["updates"]>([])
  // The bridge stores ids, so those of the next process must differ.
  const prefix = randomBytes(5).toString("hex")
  let count = 0
  const nextId = () => `${prefix}${String(++count).padStart(6, "0")}`

  const confirm = (cursor: string | undefined) =>
    unconfirmed.update((updates) => updates.slice(updates.findIndex(({ id }) => id === cursor) + 1))

  return {
    state,
    nextId,

    find: (id: string) =>
      Effect.flatMap(state.get, ({ messages }) => {
        const found = messages.findLast((message) => message.id === id)
        return found ? Effect.succeed(found) : new Refused({ reason: "message-gone", message: "That message is gone." })
      }),

    post: Effect.fnUntraced(function* (draft: Draft) {
      const message: ChatMessage = { ...draft, id: nextId(), sentAt: yield* Clock.currentTimeMillis, edits: 0 }
      yield* state.update((now) => ({ ...now, messages: capped([...now.messages, message], cap) }))
      return message
    }),

    revise: (id: string, change: Partial<Draft>) =>
      state.update((now) => ({
        ...now,
        messages: now.messages.map((old) => (old.id === id ? { ...old, ...change, edits: old.edits + 1 } : old)),
      })),

    hasTopic: (chat: string, id: string) =>
      Effect.map(state.get, ({ topics }) => topics.some((topic) => topic.chat === chat && topic.id === id)),

    putTopic: (topic: Topic) =>
      state.update((now) => {
        const index = now.topics.findIndex(({ chat, id }) => chat === topic.chat && id === topic.id)
        return { ...now, topics: index < 0 ? [...now.topics, topic] : now.topics.with(index, topic) }
      }),

    announce: (incoming: Incoming) => unconfirmed.update((updates) => [...updates, { id: nextId(), incoming }]),

    /** An update is kept, and handed over again, until `store` has returned or a cursor shows that it did. */
    receive: (cursor: string | undefined, store: (batch: Batch) => Effect.Effect<void>): Effect.Effect<never> =>
      unconfirmed
        .until((waiting) => {
          const updates = waiting.slice(0, BATCH_SIZE)
          const last = updates.at(-1)
          return last && { updates, cursor: last.id }
        })
        .pipe(
          Effect.flatMap((batch) => Effect.zipRight(store(batch), confirm(batch.cursor))),
          Effect.forever,
          (loop) => Effect.zipRight(confirm(cursor), loop),
        ),
  }
}
export type Room = ReturnType<typeof makeRoom>
