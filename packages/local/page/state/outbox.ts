// Messages on their way. Each is kept in the browser and sent, in order, until untether has it. Its id makes a repeat harmless.
import { computed, effect, signal } from "@preact/signals"
import { get, update } from "idb-keyval"
import { messages, topicName } from "./chat.ts"
import { connection, post } from "./connection.ts"
import { type Draft, restore } from "./drafts.ts"
import { go, openTopic } from "./place.ts"
import { toast } from "./toast.ts"

const RETRY_MILLISECONDS = 1000

export interface Outgoing extends Draft {
  readonly sendId: string
  readonly topic: string | undefined
}

const outbox = signal<ReadonlyArray<Outgoing>>([])
/** The one that is being sent, and how much of it has gone. */
export const sending = signal<{ readonly sendId: string; readonly share: number } | undefined>(undefined)

export const unsent = computed(() =>
  outbox.value.filter(({ sendId }) => !messages.value.some((message) => message.sendId === sendId)),
)

/** The stored list is the one that counts, since every tab shares it. */
const reload = async () => {
  outbox.value = (await get<ReadonlyArray<Outgoing>>("outbox")) ?? []
}
const change = (to: (now: ReadonlyArray<Outgoing>) => ReadonlyArray<Outgoing>) =>
  update<ReadonlyArray<Outgoing>>("outbox", (now = []) => to(now)).then(reload)
const forget = ({ sendId }: Outgoing) => change((now) => now.filter((each) => each.sendId !== sendId))

export const takeBack = (message: Outgoing) => {
  if (topicName(message.topic) !== undefined) go({ topic: message.topic })
  restore(message)
  return forget(message)
}

const encode = (file: File) =>
  new Promise<{ name: string; mimeType: string; bytes: string }>((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () =>
      resolve({ name: file.name, mimeType: file.type, bytes: String(reader.result).split(",").at(-1) ?? "" })
    reader.onerror = reject
    reader.readAsDataURL(file)
  })

const attempt = async (message: Outgoing) => {
  const report = (share: number) => {
    sending.value = { sendId: message.sendId, share }
  }
  report(0)
  const { status, notice = "" } = await Promise.all(message.files.map(encode)).then(
    (files) => post({ _tag: "Say", ...message, files }, report),
    () => ({ status: 400, notice: "A file could not be read. Remove it, then send again." }),
  )
  sending.value = undefined
  if (status === 200) return forget(message)
  if (status === 0 || status === 401) return new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS))
  toast(notice)
  return takeBack(message)
}

/** One tab at a time. */
const flush = () =>
  navigator.locks.request("outbox", async () => {
    for (await reload(); outbox.value[0] && connection.value === "open"; await reload()) await attempt(outbox.value[0])
  })

export const send = (draft: Draft) => {
  const message = { ...draft, sendId: crypto.randomUUID(), topic: openTopic.value }
  go({ topic: message.topic })
  change((now) => [...now, message]).then(flush, () => {
    toast("The browser has no room to hold that message. Free some space, then send it again.")
    restore(draft)
  })
}

export const startOutbox = () =>
  effect(() => {
    if (connection.value !== "connecting") void flush()
  })
