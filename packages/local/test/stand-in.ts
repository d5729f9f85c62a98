import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Content, type Incoming, type Piece, rich, type SendOptions, Transport } from "@untether/chat"
import { Context, Deferred, Effect, Layer, Queue } from "effect"
import { layerLocal } from "../src/index.ts"

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
)

export const onDisk = Effect.fnUntraced(function* (name: string, bytes: Uint8Array | string) {
  const folder = mkdtempSync(join(tmpdir(), "local-"))
  yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(folder, { recursive: true })))
  const path = join(folder, name)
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
  const send = (body: Piece, more: Partial<SendOptions & Pick<Content, "buttons"> & { topic: string }> = {}) =>
    transport.send(
      { chat: "1", topic: more.topic },
      { body: rich(body), buttons: more.buttons },
      { priority: "answer", ...more },
    )
  return { transport, next, send }
})

export const serve = Effect.fnUntraced(function* (port?: number) {
  const ready = yield* Deferred.make<string>()
  const context = yield* Layer.build(layerLocal({ port, onReady: (url) => Deferred.succeed(ready, url) }))
  return { url: yield* ready, ...(yield* attach(Context.get(context, Transport))) }
})
