import { once } from "node:events"
import { truncate, writeFile } from "node:fs/promises"
import { createServer, type RequestListener } from "node:http"
import type { AddressInfo } from "node:net"
import { dirname } from "node:path"
import { FileSystem } from "@effect/platform"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { expect, it } from "@effect/vitest"
import { bold, Transport } from "@untether/chat"
import { serveProxy } from "@untether/testkit/loopback"
import { makeFakeTelegram, serveFakeTelegram, TOKEN } from "@untether/testkit/telegram/index"
import { ConfigProvider, Context, Effect, Layer, Redacted, Stream } from "effect"
import { ApiError, BotApi, layerBotApi, layerTelegram } from "../src/index.ts"
import { ANSWER, failNext, saying } from "./stage.ts"

const transportAt = (apiBaseUrl: string, env: object = {}, token = TOKEN, local = false) =>
  Layer.build(layerTelegram({ token: Redacted.make(token), apiBaseUrl, local })).pipe(
    Effect.map(Context.get(Transport)),
    Effect.withConfigProvider(ConfigProvider.fromJson(env)),
  )

const served = Effect.gen(function* () {
  const fake = yield* makeFakeTelegram()
  const url = yield* serveFakeTelegram(fake)
  return { fake, url, chat: fake.chat(1), transport: yield* transportAt(`${url}/`) }
})

const listen = Effect.fnUntraced(function* (handle?: RequestListener) {
  const server = createServer(handle).listen(0, "127.0.0.1")
  yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
  yield* Effect.promise(() => once(server, "listening"))
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
})

const fileOf = Effect.fnUntraced(function* (bytes: Uint8Array) {
  const path = yield* Effect.flatMap(FileSystem.FileSystem, (fs) => fs.makeTempFileScoped())
  yield* Effect.promise(() => writeFile(path, bytes))
  return { path, name: "chart é.png", picture: true }
}, Effect.provide(NodeFileSystem.layer))

const text = <E>(bytes: Stream.Stream<Uint8Array, E>) => Stream.mkString(Stream.decodeText(bytes))

it.scopedLive("a message arrives over HTTP and is answered", () =>
  Effect.gen(function* () {
    const { fake, chat, transport } = yield* served
    expect(yield* transport.connect).toEqual({ id: "7000000001", name: "fake_bot", privateTopics: false })
    const reply = transport.send(chat.address, saying(bold("pong")), ANSWER)
    yield* Effect.forkScoped(transport.receive(undefined, () => Effect.asVoid(Effect.orDie(reply))))
    yield* fake.until(() => fake.calls.some(({ method }) => method === "getUpdates"))
    yield* chat.send("ping")
    expect(yield* fake.until(() => chat.fromBot()[0])).toMatchObject({ text: "pong", entities: [{ type: "bold" }] })
  }),
)

it.scopedLive("a refused photo goes as a document, and downloads as it was", () =>
  Effect.gen(function* () {
    const { chat, transport } = yield* served
    const file = yield* fileOf(Buffer.from("no picture"))
    yield* transport.send(chat.address, saying(bold("a & b")), { ...ANSWER, file, replyTo: "404" })
    const [sent] = chat.fromBot()
    expect(sent).toMatchObject({
      caption: "a & b",
      caption_entities: [{ length: 5 }],
      document: { file_name: file.name },
    })
    expect(yield* text(transport.download(sent?.document?.file_id ?? ""))).toBe("no picture")
  }),
)

it.scopedLive("words too long for a caption follow the picture", () =>
  Effect.gen(function* () {
    const { chat, transport } = yield* served
    const file = yield* fileOf(Uint8Array.of(0xff, 0xd8, 0xff))
    yield* transport.send(chat.address, saying("a".repeat(2000)), { ...ANSWER, file })
    expect(chat.fromBot()).toMatchObject([{ photo: [{ file_size: 3 }] }, { text: "a".repeat(2000) }])
  }),
)

it.scopedLive("a file that is missing or too big is refused without a call", () =>
  Effect.gen(function* () {
    const { fake, chat, transport } = yield* served
    const { path, name } = yield* fileOf(Uint8Array.of())
    const send = (path: string) =>
      Effect.flip(transport.send(chat.address, saying(""), { ...ANSWER, file: { path, name } }))
    yield* Effect.promise(() => truncate(path, transport.limits.uploadBytes + 1))
    expect(yield* send(path)).toMatchObject({ reason: "too-big" })
    expect((yield* send(`${path}.gone`)).message).toMatch(/could not be read/)
    expect(fake.calls).toEqual([])
  }),
)

it.scopedLive("failures are values that never hold the token", () =>
  Effect.gen(function* () {
    const { fake, url, transport } = yield* served
    failNext(fake, "drop", new ApiError({ code: 502, message: `no route to /bot${TOKEN}` }))
    const gateway = yield* listen((_, response) => response.writeHead(502).end("<html>"))
    const errors = [
      yield* Effect.flip(transport.setMenu([])),
      yield* Effect.flip(transport.setMenu([])),
      yield* Effect.flip((yield* transportAt(gateway.url)).setMenu([])),
      yield* Effect.flip((yield* transportAt(url, {}, `${TOKEN}x`)).connect),
      yield* Effect.flip(transportAt("127.0.0.1:99999")),
      yield* Effect.flip(transportAt(url, { HTTPS_PROXY: TOKEN })),
    ]
    expect(errors.map(({ _tag }) => _tag).join()).toMatch(/^(Unreachable,){3}(TransportDown,?){3}$/)
    expect(errors.map((error) => JSON.stringify(error) + error.stack).join()).not.toContain(TOKEN)
  }),
)

it.scopedLive("a download that is refused, cut short or endless fails", () =>
  Effect.gen(function* () {
    const { url } = yield* listen(({ url = "" }, response) => {
      if (url.endsWith("getFile")) response.end('{"ok":true,"result":{"file_path":"a"}}')
      else if (url.startsWith("/gone")) response.writeHead(404).end("Not Found")
      else if (url.startsWith("/cut")) response.write("half", () => response.destroy())
      else response.write(Buffer.alloc(21 * 2 ** 20))
    })
    const failure = (path: string) =>
      Effect.flatMap(transportAt(url + path), (transport) => Effect.flip(Stream.runDrain(transport.download("a"))))
    expect(yield* failure("/gone")).toMatchObject({ _tag: "Refused" })
    expect(yield* failure("/cut")).toMatchObject({ _tag: "Unreachable" })
    expect(yield* failure("/endless")).toMatchObject({ reason: "too-big" })
  }),
)

it.scopedLive("calls and downloads go through the proxy, unless NO_PROXY names the host", () =>
  Effect.gen(function* () {
    const { fake, url } = yield* served
    const { file_id } = fake.store(Buffer.from("bytes"))
    const proxy = yield* serveProxy
    const direct = yield* transportAt(url, { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" })
    expect([yield* text(direct.download(file_id)), proxy.carried()]).toEqual(["bytes", ""])
    const proxied = yield* transportAt(url, { HTTP_PROXY: proxy.url })
    expect(yield* text(proxied.download(file_id))).toBe("bytes")
    const file = yield* fileOf(Buffer.from("no picture"))
    const chat = fake.chat(1)
    yield* proxied.send(chat.address, saying(bold("a & b")), { ...ANSWER, file })
    expect(chat.fromBot()).toMatchObject([{ caption_entities: [{ length: 5 }], document: { file_name: file.name } }])
    expect(yield* Effect.flip(proxied.edit("1", "404", saying("a"), "answer"))).toMatchObject({
      reason: "message-gone",
    })
    expect(proxy.carried()).toMatch(/getFile.*GET \/file\/.*sendDocument/s)
  }),
)

it.scopedLive("a --local server's large file is read from the disk", () =>
  Effect.gen(function* () {
    const { path } = yield* fileOf(Buffer.alloc(21 * 2 ** 20))
    const { url } = yield* listen((_, response) =>
      response.end(JSON.stringify({ ok: true, result: { file_path: path } })),
    )
    const transport = yield* transportAt(url, {}, TOKEN, true)
    expect(yield* Stream.runFold(transport.download("a"), 0, (size, { length }) => size + length)).toBe(21 * 2 ** 20)
    expect(transport.limits.uploadBytes).toBe(2000 * 2 ** 20)
  }),
)

it.scopedLive("only a server that the user runs may name a file on this machine", () =>
  Effect.gen(function* () {
    const { path } = yield* fileOf(Buffer.from("bytes"))
    const read = (apiBaseUrl: string | undefined, local: boolean, named = path) =>
      Effect.flatMap(BotApi, (api) => text(api.file(named))).pipe(
        Effect.catchAll(({ message }) => Effect.succeed(message)),
        Effect.provide(layerBotApi({ token: Redacted.make(TOKEN), apiBaseUrl, local })),
      )
    expect([yield* read("http://localhost:1", false), yield* read("http://bots.test", true)]).toEqual([
      "bytes",
      "bytes",
    ])
    expect(yield* read("http://bots.test", false)).toContain("api_local")
    expect(yield* read(undefined, true)).toContain("api_local")
    for (const named of [`${path}.gone`, dirname(path)])
      expect(yield* read("http://bots.test", true, named)).toContain("cannot read it")
  }),
)
