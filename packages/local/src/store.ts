import { readFileSync } from "node:fs"
import { mkdir, readdir, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { Incoming } from "@untether/chat"
import { Effect, Schema } from "effect"
import {
  type ChatFile,
  type ChatState,
  difference,
  emptyChat,
  type FileFacts,
  MessageRecord,
  recordOf,
  Topic,
} from "./chat-state.ts"
import type { Records } from "./records.ts"
import type { Store } from "./room.ts"

const Update = Schema.Struct({ id: Schema.String, incoming: Incoming })

const fileIds = ({ messages }: ChatState) => messages.flatMap(({ files }) => files.map(({ id }) => id))

/** Keeps a chat's messages, topics and unconfirmed updates as records, and its files in `folder`. */
export const openStore = Effect.fnUntraced(function* (records: Records, folder: string) {
  const onDisk = (facts: FileFacts): ChatFile => ({
    ...facts,
    get bytes() {
      return readFileSync(join(folder, facts.id))
    },
  })
  const discard = (ids: ReadonlyArray<string>) =>
    Effect.ignoreLogged(Effect.tryPromise(() => Promise.all(ids.map((id) => rm(join(folder, id), { force: true })))))
  const discardUnused = (ids: ReadonlyArray<string>, state: ChatState) => {
    const used = new Set(fileIds(state))
    const unused = ids.filter((id) => !used.has(id))
    return unused.length > 0 ? discard(unused) : Effect.void
  }

  let saved: ChatState = {
    ...emptyChat,
    messages: (yield* records.list("message", MessageRecord)).map((each) => ({
      ...each,
      files: each.files.map(onDisk),
    })),
    topics: yield* records.list("topic", Topic),
    unconfirmed: yield* records.list("update", Update),
  }
  yield* Effect.promise(() => mkdir(folder, { recursive: true, mode: 0o700 }))
  yield* discardUnused(yield* Effect.promise(() => readdir(folder)), saved)

  return {
    initial: saved,

    keepFile: ({ bytes, ...facts }) =>
      Effect.promise(() => writeFile(join(folder, facts.id), bytes, { mode: 0o600, flush: true })).pipe(
        Effect.onError(() => discard([facts.id])),
        Effect.as(onDisk(facts)),
      ),

    save: Effect.fnUntraced(function* (next) {
      const messages = difference(saved.messages, next.messages)
      const topics = difference(saved.topics, next.topics)
      const updates = difference(saved.unconfirmed, next.unconfirmed)
      // A confirmation alone can wait for the next write, since the bridge's cursor says as much.
      // So can an edit of progress, which comes many times a second, and which the next bridge draws again.
      const lasting = messages.changed.filter(({ role, edits }) => role !== "progress" || edits === 0)
      const due = [lasting, messages.removed, topics.changed, topics.removed, updates.changed]
      if (due.every(({ length }) => length === 0)) return
      yield* records.write(
        { kind: "message", ...messages, changed: messages.changed.map(recordOf) },
        { kind: "topic", ...topics },
        { kind: "update", ...updates },
      )
      yield* discardUnused(fileIds(saved), next)
      saved = next
    }),
  } satisfies Store
})
