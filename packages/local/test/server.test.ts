import { createHmac } from "node:crypto"
import { once } from "node:events"
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { type IncomingMessage, type RequestOptions, request } from "node:http"
import { createServer } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { describe, expect, it } from "@effect/vitest"
import { rich } from "@untether/chat"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, Fiber, Stream } from "effect"
import { onDisk, open, PNG, serve } from "./stand-in.ts"

const call = (url: string, options: RequestOptions = {}, body?: unknown) =>
  Effect.promise(async () => {
    const sent = request(url, { agent: false, ...options }).end(body === undefined ? undefined : JSON.stringify(body))
    const response: IncomingMessage = (await once(sent, "response"))[0]
    return { status: response.statusCode, headers: response.headers, body: await text(response) }
  })

const enter = (origin: string, link: string) =>
  call(`${origin}/enter`, { method: "POST", headers: { origin } }, { secret: link.split("=")[1] })

const passFor = (origin: string, key: string) =>
  Effect.map(call(`${origin}/challenge`), ({ body }) =>
    createHmac("sha256", key).update(JSON.parse(body).challenge).digest("base64"),
  )

const withPass = (origin: string, pass: string) => {
  const headers = { origin, authorization: `Bearer ${pass}` }
  return {
    get: (path: string) => call(origin + path, { headers }),
    post: (act: unknown, more = {}) => call(`${origin}/act`, { method: "POST", headers: { ...headers, ...more } }, act),
  }
}

/** Does what a browser does with the printed link. */
const signIn = Effect.fnUntraced(function* ({ origin, link }: { origin: string; link: string }) {
  const { key } = JSON.parse((yield* enter(origin, link)).body)
  const pass = yield* passFor(origin, key)
  return { key, pass, ...withPass(origin, pass) }
})
const setUp = Effect.flatMap(serve(), (chat) => Effect.map(signIn(chat), (browser) => ({ ...chat, ...browser })))

const say = { _tag: "Say", sendId: "a", text: "hello", files: [] }
const file = { name: "a.txt", mimeType: "", bytes: btoa("words") }
const read = { _tag: "Read", upTo: "9" }

describe("who is let in", () => {
  it.scopedLive("the page is served on loopback under a strict policy, with no cookie", () =>
    Effect.gen(function* () {
      const { link, origin } = yield* serve()
      expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#secret=[0-9a-f]{32}$/)
      const page = yield* call(origin)
      expect(page.body).toContain("<title>untether</title>")
      expect(page.headers["content-security-policy"]).toContain("default-src 'none'")
      expect((yield* enter(origin, link)).headers["set-cookie"]).toBeUndefined()
      expect((yield* call(`${origin}/other`)).status).toBe(404)
    }),
  )

  it.scopedLive("a wrong secret, pass, Host or Origin is turned away", () =>
    Effect.gen(function* () {
      const { origin, key, post, next } = yield* setUp
      for (const attempt of [
        enter(origin, "=wrong"),
        call(`${origin}/files/1`),
        withPass(origin, "").post(say),
        withPass(origin, key).post(say),
      ])
        expect((yield* attempt).status).toBe(401)
      const upgrade = { connection: "upgrade", upgrade: "websocket" }
      for (const attempt of [
        call(origin, { headers: { host: `example.com:${new URL(origin).port}` } }),
        call(`${origin}/events`, { headers: { ...upgrade, origin: "http://example.com" } }),
        call(`${origin}/events`, { headers: upgrade }),
        call(`${origin}/act`, { method: "POST" }, say),
        post(say, { origin: "null" }),
        post(say, { origin: "http://127.0.0.1:1" }),
      ])
        expect((yield* attempt).status).toBe(403)
      yield* post({ ...say, text: "admitted" })
      expect((yield* next("Message")).text).toBe("admitted")
    }),
  )

  it.scopedLive("the port and a key last to the next start, but a link and a pass do not", () =>
    Effect.gen(function* () {
      const folder = yield* scratchFolder
      const before = yield* Effect.scoped(
        Effect.flatMap(open(folder), (chat) => Effect.map(signIn(chat), (browser) => ({ ...chat, ...browser }))),
      )
      const { origin } = yield* open(folder)
      expect(origin).toBe(before.origin)
      expect((yield* enter(origin, before.link)).status).toBe(401)
      expect((yield* before.post(read)).status).toBe(401)
      expect((yield* withPass(origin, yield* passFor(origin, before.key)).post(read)).status).toBe(200)
    }),
  )

  it.scopedLive("with its port taken it moves, and the keys that were kept under that port lapse", () =>
    Effect.gen(function* () {
      const folder = yield* scratchFolder
      const before = yield* Effect.scoped(
        Effect.flatMap(open(folder), (chat) => Effect.map(signIn(chat), ({ key }) => ({ ...chat, key }))),
      )
      const other = createServer().listen(Number(new URL(before.origin).port), "127.0.0.1")
      yield* Effect.addFinalizer(() => Effect.sync(() => other.close()))
      yield* Effect.promise(() => once(other, "listening"))
      const { origin } = yield* open(folder)
      expect(origin).not.toBe(before.origin)
      expect((yield* withPass(origin, yield* passFor(origin, before.key)).post(read)).status).toBe(401)
    }),
  )
})

describe("the page's server", () => {
  it.scopedLive("says why it refuses an act", () =>
    Effect.gen(function* () {
      const { post, send, transport } = yield* setUp
      const topic = yield* transport.createTopic("1", "Busy")
      yield* send("working", { topic, role: "progress", buttons: [[{ label: "cancel", data: "c" }]] })
      for (const [act, words] of [
        ["nonsense", "could not be read"],
        [{ ...say, text: " " }, "empty"],
        [{ ...say, text: "x".repeat(500_001) }, "too long"],
        [{ ...say, files: Array(11).fill(file) }, "10 files"],
        [{ ...say, topic: "9" }, "topic is gone"],
        [{ _tag: "Tap", message: "9", data: "a" }, "message is gone"],
        [{ _tag: "Tap", message: yield* send("no buttons"), data: "a" }, "button is gone"],
        [{ _tag: "RenameTopic", topic, name: " " }, "needs a name"],
        [{ _tag: "CloseTopic", topic, closed: true }, "under way"],
        [{ _tag: "DeleteTopic", topic }, "under way"],
      ] as const)
        expect((yield* post(act)).body).toContain(words)
      expect((yield* post(say, { "content-length": 2 ** 30 })).status).toBe(413)
    }),
  )

  it.scopedLive("answers a tap with its toast", () =>
    Effect.gen(function* () {
      const { post, send, next, transport } = yield* setUp
      const message = yield* send("one", { buttons: [[{ label: "Go", data: "go" }]] })
      const tapping = yield* Effect.fork(post({ _tag: "Tap", message, data: "go" }))
      yield* transport.acknowledge((yield* next("Tap")).id, "Going")
      expect((yield* Fiber.join(tapping)).body).toBe('{"notice":"Going"}')
    }),
  )

  it.scopedLive("serves a file only as a download, and removes it with its topic", () =>
    Effect.gen(function* () {
      const { get, post, send, folder, transport } = yield* setUp
      const topic = yield* transport.createTopic("1", "Files")
      yield* send("", { topic, file: yield* onDisk("a.html", "<script>alert(1)</script>") })
      const [id] = readdirSync(join(folder, "files"))
      expect(yield* get(`/files/${id}`)).toMatchObject({
        headers: { "content-type": "application/octet-stream", "content-disposition": "attachment" },
      })
      expect((yield* get("/files/..%2Fchat.db")).status).toBe(404)
      yield* post({ _tag: "DeleteTopic", topic })
      expect(readdirSync(join(folder, "files"))).toEqual([])
      expect((yield* get(`/files/${id}`)).status).toBe(404)
    }),
  )
})

describe("the stored chat", () => {
  it.scopedLive("hands the next start what no bridge took, once however often it was sent", () =>
    Effect.gen(function* () {
      const folder = yield* scratchFolder
      const sendTwice = Effect.fnUntraced(function* (chat: { origin: string; link: string }) {
        const { post } = yield* signIn(chat)
        yield* Effect.replicateEffect(post({ ...say, files: [file] }), 2, { concurrency: 2 })
        return post
      })
      yield* Effect.scoped(Effect.flatMap(open(folder), sendTwice))
      writeFileSync(join(folder, "files/stray"), "left by a crash")

      const chat = yield* serve(folder)
      yield* (yield* sendTwice(chat))({ ...say, sendId: "b", text: "second" })
      const { attachments } = yield* chat.next("Message")
      expect((yield* chat.next("Message")).text).toBe("second")
      const id = attachments[0]?.file ?? ""
      expect(yield* Stream.mkString(Stream.decodeText(chat.transport.download(id)))).toBe("words")
      expect(readdirSync(join(folder, "files"))).toEqual([id])
      for (const name of ["chat.db", `files/${id}`]) expect(statSync(join(folder, name)).mode & 0o077).toBe(0)
    }),
  )

  it.scopedLive("an edit of progress waits for no disk, and the answer that takes its place does", () =>
    Effect.gen(function* () {
      const { send, folder, transport } = yield* serve()
      const stored = () => readFileSync(join(folder, "chat.db-wal"), "latin1")
      const id = yield* send("starting", { role: "progress" })
      yield* transport.edit("1", id, { body: rich("half an answer"), role: "progress" }, "progress")
      expect(stored()).not.toContain("half an answer")
      yield* transport.edit("1", id, { body: rich("the whole answer") }, "answer")
      expect(stored()).toContain("the whole answer")
    }),
  )

  it.scopedLive("a write that fails is told to the person, and is for the bridge to try again", () =>
    Effect.gen(function* () {
      const { post, send, next, folder, transport } = yield* setUp
      rmSync(join(folder, "files"), { recursive: true })
      expect((yield* post({ ...say, files: [file] })).body).toContain("could not be stored")
      expect(yield* Effect.flip(send("", { file: yield* onDisk("a.png", PNG) }))).toMatchObject({ _tag: "Unreachable" })
      yield* transport.edit("1", yield* send("one"), { body: rich("two") }, "answer")
      yield* post({ ...say, text: "without the file" })
      expect((yield* next("Message")).text).toBe("without the file")
    }),
  )

  it.scopedLive("a damaged database is named, and left as it is", () =>
    Effect.gen(function* () {
      const folder = yield* scratchFolder
      const junk = "not a database".repeat(100)
      writeFileSync(join(folder, "chat.db"), junk)
      expect((yield* Effect.flip(open(folder))).message).toMatch(/cannot be used \(file is not a database\).*move/)
      expect(readFileSync(join(folder, "chat.db"), "utf8")).toBe(junk)
    }),
  )
})
