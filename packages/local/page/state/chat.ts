import { batch, computed, signal } from "@preact/signals"
import type { ChatState, MessageRecord } from "../../src/chat-state.ts"
import type { Sync } from "../../src/protocol.ts"
import { isWaiting } from "../../src/roles.ts"

export type Message = MessageRecord

export const hasSynced = signal(false)
export const messagesById = signal<ReadonlyMap<string, Message>>(new Map())
export const topics = signal<ChatState["topics"]>([])
export const menu = signal<ChatState["menu"]>([])
/**
 * The bot's messages that the latest sync added or edited, unless it was the first of a connection. `unseen` are those
 * of the added that were not read as they were written.
 */
export const news = signal<Record<"added" | "unseen" | "edited", ReadonlyArray<Message>>>({
  added: [],
  unseen: [],
  edited: [],
})

export const messages = computed(() => [...messagesById.value.values()])
export const waiting = computed(() => messages.value.filter(isWaiting))

export const topicName = (id: string | undefined) =>
  id === undefined ? "General" : topics.value.find((topic) => topic.id === id)?.name

export const author = ({ fromBot }: Message) => (fromBot ? "untether" : "You")

export const excerpt = ({ text, files }: Message) =>
  (text || files.map(({ name }) => name).join(", ")).slice(0, 200).replace(/\s+/g, " ").toWellFormed()

/** Most of it was on the screen already, as it was being written. */
const wasWatched = ({ text, replaces = "" }: Message, before: ReadonlyMap<string, Message>) => {
  const draft = before.get(replaces)
  return !document.hidden && draft?.role === "progress" && draft.text.length > text.length / 2
}

export const applySync = (sync: Sync) =>
  batch(() => {
    const before = messagesById.value
    const next = new Map(sync.whole ? [] : before)
    for (const id of sync.removed) next.delete(id)
    for (const message of sync.changed) next.set(message.id, message)
    for (const { replaces = "" } of sync.changed) next.delete(replaces)
    messagesById.value = next
    hasSynced.value = true
    if (sync.topics) topics.value = sync.topics
    if (sync.menu) menu.value = sync.menu
    const theirs = sync.whole ? [] : sync.changed.filter(({ fromBot }) => fromBot)
    const added = theirs.filter(({ id }) => !before.has(id))
    news.value = {
      added,
      unseen: added.filter((message) => !wasWatched(message, before)),
      edited: theirs.filter(({ id, text }) => text !== (before.get(id)?.text ?? text)),
    }
  })
