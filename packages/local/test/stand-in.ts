import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { type Content, type Incoming, type Piece, rich, type SendOptions, Transport } from "@untether/chat"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Context, Effect, Layer, Queue } from "effect"
import { layerLocal } from "../src/index.ts"

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
)

export const onDisk = Effect.fnUntraced(function* (name: string, bytes: Uint8Array | string) {
  const path = join(yield* scratchFolder, name)
  writeFileSync(path, bytes)
  return { path, name }
})

/** Takes the bridge's place at a transport. */
export const attach = Effect.fnUntraced(function* (transport: Transport["Type"]) {
  const heard = yield* Queue.unbounded<Incoming>()
  yield* Effect.forkScoped(
    transport.receive(undefined, ({ updates }) => heard.offerAll(updates.map(({ incoming }) => incoming))),
  )
  const next = <Tag extends Incoming["_tag"]>(tag: Tag) =>
    Effect.filterOrDieMessage(
      heard.take,
      (incoming): incoming is Extract<Incoming, { _tag: Tag }> => incoming._tag === tag,
      `Expected a ${tag}`,
    )
  const send = (body: Piece, more: Partial<SendOptions & Pick<Content, "buttons" | "role"> & { topic: string }> = {}) =>
    transport.send(
      { chat: "1", topic: more.topic },
      { body: rich(body), buttons: more.buttons, role: more.role },
      { priority: "answer", ...more },
    )
  return { transport, next, send }
})

/** The local chat, stored in this folder or in a new one. `links` holds what it would print. */
export const open = Effect.fnUntraced(function* (given?: string) {
  const folder = given ?? (yield* scratchFolder)
  const links = yield* Queue.unbounded<string>()
  const transport = Context.get(
    yield* Layer.build(layerLocal({ folder, onLink: (url) => links.offer(url) })),
    Transport,
  )
  const link = yield* links.take
  return { folder, link, links, origin: new URL(link).origin, transport }
})

export const serve = Effect.fnUntraced(function* (folder?: string) {
  const chat = yield* open(folder)
  return { ...chat, ...(yield* attach(chat.transport)) }
})
