import { once } from "node:events"
import { type IncomingMessage, type RequestOptions, request } from "node:http"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import { describe, expect, it } from "@effect/vitest"
import { rich } from "@untether/chat"
import { Effect, Fiber } from "effect"
import type { Sync } from "../src/protocol.ts"
import { onDisk, PNG, serve } from "./stand-in.ts"

const open = (url: string, options: RequestOptions = {}, body?: string) =>
  Effect.promise(async (): Promise<IncomingMessage> => {
    const [response] = await once(request(url, { agent: false, ...options }).end(body), "response")
    return response
  })
const call = Effect.fnUntraced(function* (...given: Parameters<typeof open>) {
  const response = yield* open(...given)
  return { status: response.statusCode, headers: response.headers, body: yield* Effect.promise(() => text(response)) }
})
const post = (url: string, act: unknown, headers = {}) =>
  call(`${url}/act`, { method: "POST", headers: { origin: new URL(url).origin, ...headers } }, JSON.stringify(act))
const listen = Effect.fnUntraced(function* (url: string) {
  const input = yield* open(`${url}/events`)
  const lines = createInterface({ input })
    .on("error", () => {})
    [Symbol.asyncIterator]()
  return Effect.promise(async (): Promise<Sync> => {
    for (;;) {
      const { value } = await lines.next()
      if (value.startsWith("data: ")) return JSON.parse(value.slice(6))
    }
  })
})
const say = { _tag: "Say", text: "hello", files: [] }

describe("the page's server", () => {
  it.scopedLive("serves the page under a strict policy, on loopback", () =>
    Effect.gen(function* () {
      const { url } = yield* serve()
      expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}$/)
      expect((yield* call(url)).headers.location).toBe(`${new URL(url).pathname}/chat`)
      const page = yield* call(`${url}/chat`)
      expect(page.body).toContain("<title>untether</title>")
      expect(page.headers["content-security-policy"]).toContain("default-src 'none'")
      expect((yield* call(`${url}/other`)).status).toBe(404)
    }),
  )

  it.scopedLive("turns away a wrong token, Host or Origin", () =>
    Effect.gen(function* () {
      const { url, next } = yield* serve()
      const { origin, port } = new URL(url)
      for (const attempt of [
        call(origin),
        call(`${origin}/${"0".repeat(32)}/events`),
        call(`${url}/chat`, { headers: { host: `example.com:${port}` } }),
        call(`${url}/events`, { headers: { origin: "http://example.com" } }),
        call(`${url}/act`, { method: "POST" }, JSON.stringify(say)),
        post(url, say, { origin: "null" }),
        post(url, say, { origin: "http://127.0.0.1:1" }),
      ])
        expect((yield* attempt).status).toBe(403)
      yield* post(url, { ...say, text: "admitted" })
      expect((yield* next("Message")).text).toBe("admitted")
    }),
  )

  it.scopedLive("says why it refuses an act", () =>
    Effect.gen(function* () {
      const { url, send } = yield* serve()
      const file = { name: "a", mimeType: "", bytes: "" }
      for (const [act, words] of [
        ["nonsense", "could not be read"],
        [{ ...say, text: " " }, "empty"],
        [{ ...say, text: "x".repeat(500_001) }, "too long"],
        [{ ...say, files: Array(11).fill(file) }, "10 files"],
        [{ ...say, topic: "9" }, "topic is gone"],
        [{ _tag: "Tap", message: "9", data: "a" }, "message is gone"],
        [{ _tag: "Tap", message: yield* send("no buttons"), data: "a" }, "button is gone"],
      ] as const)
        expect((yield* post(url, act)).body).toContain(words)
      expect((yield* post(url, say, { "content-length": 2 ** 30 })).status).toBe(413)
    }),
  )

  it.scopedLive("sends everything once, then only changes, and answers a tap with its toast", () =>
    Effect.gen(function* () {
      const { url, send, next, transport } = yield* serve()
      const first = yield* send("one", { buttons: [[{ label: "Go", data: "go" }]] })
      const second = yield* send("two")
      const sync = yield* listen(url)
      expect(yield* sync).toMatchObject({ whole: true, changed: [{ id: first }, { id: second }] })
      yield* transport.edit("1", second, { body: rich("three") }, "progress")
      expect(yield* sync).toMatchObject({ whole: false, changed: [{ body: ["three"] }], removed: [] })
      yield* transport.remove("1", second)
      expect(yield* sync).toMatchObject({ changed: [], removed: [second] })
      const tapping = yield* Effect.fork(post(url, { _tag: "Tap", message: first, data: "go" }))
      yield* transport.acknowledge((yield* next("Tap")).id, "Going")
      expect((yield* Fiber.join(tapping)).body).toBe('{"notice":"Going"}')
    }),
  )

  it.scopedLive("serves a file as a picture only when its bytes are one", () =>
    Effect.gen(function* () {
      const { url, send } = yield* serve()
      for (const bytes of [PNG, "<svg><script>alert(1)</script></svg>"])
        yield* send("", { file: { ...(yield* onDisk("a.png", bytes)), picture: true } })
      const files = (yield* yield* listen(url)).changed.flatMap(({ files }) => files)
      expect(files.map(({ picture }) => picture)).toEqual([true, false])
      expect(yield* Effect.forEach(files, ({ id }) => call(`${url}/files/${id}`))).toMatchObject([
        { headers: { "content-type": "image/png" } },
        { headers: { "content-type": "application/octet-stream", "content-disposition": "attachment" } },
      ])
      expect((yield* call(`${url}/files/9`)).status).toBe(404)
    }),
  )

  it.scopedLive("names a port that is taken", () =>
    Effect.gen(function* () {
      const { port } = new URL((yield* serve()).url)
      expect((yield* Effect.flip(serve(Number(port)))).message).toContain(`could not listen on port ${port}`)
    }),
  )
})
