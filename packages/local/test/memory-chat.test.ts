import { truncateSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { type Batch, bold, join, rich } from "@untether/chat"
import { Deferred, Effect, Fiber, Stream } from "effect"
import { type MemoryChat, type MemoryChatOptions, makeMemoryChat } from "../src/memory-chat.ts"
import { attach, onDisk } from "./stand-in.ts"

const setUp = Effect.fnUntraced(function* (options?: MemoryChatOptions) {
  const chat = yield* makeMemoryChat(options)
  return { chat, ...(yield* attach(chat.transport)) }
})
const reason = <A, E>(call: Effect.Effect<A, E>) => Effect.map(Effect.flip(call), (error) => Object(error).reason)

/** A bridge that dies while it stores its first batch. */
const crashOnFirst = Effect.fnUntraced(function* ({ transport }: MemoryChat, cursor?: string) {
  const seen = yield* Deferred.make<Batch>()
  const store = (batch: Batch) => Effect.zipRight(Deferred.succeed(seen, batch), Effect.never)
  return yield* Effect.raceFirst(transport.receive(cursor, store), seen)
})

describe("the chat in memory", () => {
  it.effect("hands over again what was not confirmed, and nothing before the cursor", () =>
    Effect.gen(function* () {
      const chat = yield* makeMemoryChat()
      yield* chat.say("one")
      const first = yield* crashOnFirst(chat)
      expect(yield* crashOnFirst(chat, "a cursor of an earlier process")).toEqual(first)
      yield* chat.say("two")
      expect((yield* crashOnFirst(chat, first.cursor)).updates).toMatchObject([{ incoming: { text: "two" } }])
    }),
  )

  it.scoped("keeps order over many batches, with ids that another chat does not repeat", () =>
    Effect.gen(function* () {
      const chat = yield* makeMemoryChat()
      const said = yield* Effect.replicateEffect(chat.say("hello"), 250)
      const heard = yield* Effect.replicateEffect((yield* attach(chat.transport)).next("Message"), 250)
      expect(heard.map(({ id }) => id)).toEqual(said.map(({ id }) => id))
      expect((yield* (yield* makeMemoryChat()).say("hello")).id).not.toBe(said[0]?.id)
    }),
  )

  it.scoped("carries all that a person can send", () =>
    Effect.gen(function* () {
      const { chat, next, transport } = yield* setUp()
      const parent = yield* chat.say("first", { chat: "-5", topic: "7", sender: "2" })
      yield* next("Message")
      const bytes = Uint8Array.of(1, 2)
      const details = { quote: "fir", forwardedFrom: "a channel", album: "a" }
      const reply = yield* chat.say("second", {
        ...details,
        replyTo: parent.id,
        attachments: [{ kind: "voice", bytes }],
      })
      const heard = yield* next("Message")
      expect(heard).toMatchObject({ ...details, at: { chat: "-5", topic: "7" }, chatKind: "group", sender: "1" })
      expect(heard).toMatchObject({
        replyTo: { text: "first", fromBot: false },
        attachments: [{ kind: "voice", size: 2 }],
      })
      expect([...(yield* Stream.runCollect(transport.download(heard.attachments[0]?.file ?? "")))]).toEqual([bytes])
      yield* chat.edit(reply, "third")
      expect(yield* next("Edit")).toMatchObject({ id: reply.id, text: "third" })
      expect(yield* reason(transport.edit("-5", reply.id, { body: rich("x") }, "answer"))).toBe("message-gone")
    }),
  )

  it.scoped("shows messages as they now stand, and lets an older copy be tapped", () =>
    Effect.gen(function* () {
      const { chat, next, send, transport } = yield* setUp()
      const waiting = yield* Effect.fork(chat.waitFor(/^Run/))
      const id = yield* send("Run it?", {
        buttons: [
          [
            { label: "Allow all", data: "all" },
            { label: "Allow", data: "one" },
          ],
        ],
      })
      const asked = yield* Fiber.join(waiting)
      yield* transport.edit("1", id, { body: rich("Done") }, "answer")
      expect(yield* chat.waitFor(({ edits }) => edits === 1)).toMatchObject({ text: "Done", buttons: [] })
      const tap = yield* chat.tap(asked, "Allow")
      expect(yield* next("Tap")).toMatchObject({ id: tap, messageId: id, data: "one" })
      yield* transport.acknowledge(tap, "Too late")
      expect(yield* chat.toastFor(tap)).toBe("Too late")
      expect((yield* Effect.flip(chat.tap(asked, "Deny"))).message).toContain("Allow all, Allow")
      yield* transport.remove("1", id)
      expect(yield* reason(transport.edit("1", id, { body: rich("x") }, "answer"))).toBe("message-gone")
    }),
  )

  it.scoped("refuses what Telegram would not take", () =>
    Effect.gen(function* () {
      const { chat, send } = yield* setUp()
      const file = yield* onDisk("a.bin", "a")
      for (const refused of [
        send(" "),
        send("x".repeat(4097)),
        send("x".repeat(1025), { file }),
        send(join(" ", Array(101).fill(bold("x")))),
        send("x", { buttons: [[{ label: "x", data: "é".repeat(33) }]] }),
        send("x", { file: { ...file, path: `${file.path}.missing` } }),
      ])
        expect(yield* reason(refused)).toBe("other")
      expect(yield* reason(send("x", { topic: "9" }))).toBe("topic-gone")
      expect(yield* reason(send("x", { wanted: () => false }))).toBe("withdrawn")
      truncateSync(file.path, 51 * 2 ** 20)
      expect(yield* reason(send("x", { file }))).toBe("too-big")
      expect(yield* chat.messages).toEqual([])
    }),
  )

  it.scoped("has topics in groups, and in private only when the bot does", () =>
    Effect.gen(function* () {
      const { chat, next, transport } = yield* setUp({ privateTopics: false, admins: ["2"] })
      expect(yield* transport.connect).toMatchObject({ name: "untether_bot", privateTopics: false })
      expect(yield* transport.checkTopics("1")).toMatchObject({ severity: "error" })
      expect(yield* reason(transport.createTopic("1", "a"))).toBe("other")
      yield* transport.renameTopic("-5", yield* transport.createTopic("-5", "a"), "b")
      yield* chat.openTopic({ chat: "-5", name: "c" })
      expect(yield* next("TopicOpened")).toMatchObject({ unnamed: false })
      expect((yield* chat.topics).map(({ name }) => name)).toEqual(["b", "c"])
      expect(yield* Effect.forEach(["1", "2"], (user) => transport.isAdmin("-5", user))).toEqual([false, true])
    }),
  )

  it.scoped("forgets the oldest messages and files past their caps, but not a request that waits", () =>
    Effect.gen(function* () {
      const { chat, send, transport } = yield* setUp({ history: { messages: 3, fileBytes: 10, characters: 8 } })
      const texts = Effect.map(chat.messages, (all) => all.map(({ text }) => text).join(""))
      yield* Effect.forEach("abcd", (text) => chat.say(text))
      expect(yield* texts).toBe("bcd")
      const attachments = [{ kind: "document", bytes: new Uint8Array(11) }] as const
      const dropped = yield* chat.say("e", { attachments })
      yield* chat.say("f", { attachments })
      expect(yield* texts).toBe("def")
      expect(yield* chat.message(dropped.id)).toMatchObject({ files: [], droppedFiles: ["document"] })
      expect(yield* reason(Stream.runDrain(transport.download(dropped.files[0]?.id ?? "")))).toBe("other")
      yield* send("?", { role: "request", buttons: [[{ label: "Yes", data: "yes" }]] })
      yield* Effect.forEach(["g", "hhhhh", "iiii"], (text) => chat.say(text))
      expect(yield* texts).toBe("?iiii")
    }),
  )
})
