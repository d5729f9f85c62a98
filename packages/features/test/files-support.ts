import { mkdir, readFile, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import type { Table } from "@untether/config"
import { startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

export const doc = (name: string | undefined, text = "data") =>
  ({ kind: "document", name, bytes: Buffer.from(text) }) as const
export const photo = { kind: "photo", bytes: Buffer.from("jpeg") } as const
export const GROUP = { chat_id: -5, allowed_user_ids: [1, 2] }

/** A running bridge with files on, and ways to look at the project and at what was sent. */
export const startWithFiles = Effect.fnUntraced(function* (files: Table = {}, options: TestBridgeOptions = {}) {
  const chat = { ...options.chat, files: { enabled: true, ...files } }
  const world = yield* startTestBridge({ ...options, chat })
  const at = (path: string) => join(world.project, path)
  return {
    ...world,
    write: (path: string, content: string | Uint8Array = "data") =>
      Effect.promise(() => mkdir(dirname(at(path)), { recursive: true }).then(() => writeFile(at(path), content))),
    read: (path: string) => Effect.promise(() => readFile(at(path), "utf8").catch(() => undefined)),
    told: (...said: Parameters<typeof world.command>) => Effect.map(world.command(...said), ({ text }) => text),
    received: (name: string) => world.chat.waitFor((message) => message.files[0]?.name === name),
    sentNames: Effect.map(world.chat.messages, (all) =>
      all.flatMap(({ fromBot, files }) => (fromBot ? files.map(({ name }) => name) : [])),
    ),
  }
})
