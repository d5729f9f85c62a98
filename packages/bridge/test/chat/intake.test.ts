import { describe, expect, it } from "@effect/vitest"
import { FINAL, makeTestBridge, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { Database } from "../../src/store/database.ts"
import { Inbox } from "../../src/store/inbox.ts"

const GROUP = { chat: "-5" }
const inGroup = { chat: { chat_id: -5, allowed_user_ids: [1, 2] }, memory: { admins: ["1"] } }
const photo = { kind: "photo", name: "a.jpg", bytes: Uint8Array.of(1, 2, 3) } as const
const forwarded = { forwardedFrom: "A channel" }

describe("admission", () => {
  it.scoped("gives strangers and other chats nothing, and hears an allowed user in private", () =>
    Effect.gen(function* () {
      const { chat, ask, agent, offers } = yield* startTestBridge(inGroup)
      const ignored = yield* Effect.all([
        chat.say("intruder", { ...GROUP, sender: "9" }),
        chat.say("/ping", { chat: "9", sender: "9" }),
        chat.say("elsewhere", { chat: "-6" }),
        chat.say("/ping@other_bot", GROUP),
      ])
      yield* chat.say("[[bash: ls]]", GROUP)
      const tap = yield* chat.tap(yield* offers(/Approve/), /Approve/, "9")
      yield* ask("private", { chat: "2", sender: "2" })

      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual(["[[bash: ls]]", "private"])
      expect((yield* chat.messages).filter(({ replyTo }) => ignored.some(({ id }) => id === replyTo))).toEqual([])
      expect((yield* chat.toasts).map(({ tapId }) => tapId)).not.toContain(tap)
    }),
  )

  it.scoped("in mentions mode takes a mention, a reply to the bot or a directive, and a topic's mode wins", () =>
    Effect.gen(function* () {
      const config = { ...inGroup, chat: { ...inGroup.chat, topics: { enabled: true } } }
      const { chat, ask, command, agent } = yield* startTestBridge(config)
      yield* command("/listen mentions", GROUP)
      yield* chat.say("small talk", GROUP)
      const answer = yield* ask("@untether_bot one", GROUP)
      yield* ask("two", { replyTo: answer.id })
      yield* ask("/app three", { ...GROUP, topic: "7" })
      yield* command("/listen all", { ...GROUP, topic: "7" })
      yield* ask("four", { ...GROUP, topic: "7" })
      expect(agent.turns.map(({ prompt }) => prompt.text.split("\n")[0])).toEqual(["one", "two", "three", "four"])
    }),
  )

  it.scoped("hints at the slash for .new, and passes an unknown /word to the engine", () =>
    Effect.gen(function* () {
      const { command, ask, agent } = yield* startTestBridge()
      expect((yield* command(".new")).text).toContain("did you mean /new?")
      yield* ask("/compact")
      yield* ask("/scripted")
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual(["/compact", "continue"])
    }),
  )

  it.scoped("skips what was sent before the very first start", () =>
    Effect.gen(function* () {
      const { chat, start, ask, agent } = yield* makeTestBridge()
      yield* chat.say("from long ago")
      yield* TestClock.adjust("5 seconds")
      yield* start
      yield* ask("hello")
      expect(agent.turns).toHaveLength(1)
    }),
  )

  it.scoped("does not take a second start for the first, though no message came in between", () =>
    Effect.gen(function* () {
      const { chat, bridge, start, replyTo } = yield* startTestBridge()
      yield* chat.waitFor("is ready")
      yield* bridge.crash
      const sent = yield* chat.say("while it was down")
      yield* TestClock.adjust("5 seconds")
      yield* start
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done/)
    }),
  )

  it.scoped("takes a redelivered update once", () =>
    Effect.gen(function* () {
      const { ask, agent, bridge } = yield* startTestBridge({
        transport: (inner) => ({
          ...inner,
          receive: (cursor, store) => inner.receive(cursor, (batch) => Effect.zipRight(store(batch), store(batch))),
        }),
      })
      yield* ask("alpha")
      yield* ask("beta")
      expect(agent.turns).toHaveLength(2)
      expect(yield* bridge.use(Effect.flatMap(Inbox, (inbox) => inbox.pending))).toEqual([])
    }),
  )

  it.scoped("leaves a message with the transport while the disk is full, and says so", () =>
    Effect.gen(function* () {
      const { chat, bridge, replyTo } = yield* startTestBridge({ chat: { forward_coalesce_s: 0 } })
      const limitTo = (pages: number) =>
        bridge.use(Effect.flatMap(Database, ({ sql, run }) => run(sql.unsafe(`PRAGMA max_page_count = ${pages}`))))
      yield* limitTo(1)
      const sent = yield* chat.say("x".repeat(50_000))
      yield* chat.waitFor(/is full.*New messages wait/)
      yield* limitTo(100_000)
      yield* TestClock.adjust("5 seconds")
      yield* replyTo(sent, /^done/)
    }),
  )

  it.scoped("reports a handler that throws, and goes on", () =>
    Effect.gen(function* () {
      const broken = { name: "broken", onText: () => Effect.sync(() => JSON.parse("{")) }
      const { command } = yield* startTestBridge({ commands: [broken] })
      expect((yield* command("/broken")).text).toMatch(/^⚠️ .*JSON/)
      expect((yield* command("/ping")).text).toMatch(/^🏓 pong/)
    }),
  )
})

describe("messages that belong together", () => {
  const settle = Effect.repeatN(Effect.yieldNow(), 200)

  it.scoped("a split paste is one prompt, and only a long message waits", () =>
    Effect.gen(function* () {
      const { chat, replyTo, agent } = yield* startTestBridge()
      const parts = ["a".repeat(4000), "b".repeat(2048), "end"]
      const [first] = yield* Effect.forEach(parts, (part) => chat.say(part))
      yield* replyTo(first ?? expect.fail(), FINAL)
      const alone = yield* chat.say("c".repeat(3000))
      yield* settle
      expect(agent.turns).toHaveLength(1)
      yield* TestClock.adjust("1 second")
      yield* replyTo(alone, FINAL)
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual([parts.join("\n"), alone.text])
    }),
  )

  it.scoped("an album is one prompt under its caption", () =>
    Effect.gen(function* () {
      const { chat, replyTo, agent } = yield* startTestBridge()
      const first = yield* chat.say("", { album: "1", attachments: [photo] })
      yield* chat.say("compare", { album: "1", attachments: [photo] })
      yield* settle
      yield* TestClock.adjust("1 second")
      yield* replyTo(first, FINAL)
      expect(agent.turns[0]?.prompt).toMatchObject({
        text: "compare",
        images: [{ mimeType: "image/jpeg", data: "AQID" }, {}],
      })
    }),
  )

  it.scoped("forwards after a comment reach its run as material, with one answer", () =>
    Effect.gen(function* () {
      const { chat, replyTo, agent } = yield* startTestBridge()
      const comment = yield* chat.say("summarise [[sleep: 500]]")
      yield* agent.prompted(1)
      yield* chat.say("first", forwarded)
      yield* chat.say("/new second", forwarded)
      yield* settle
      yield* Effect.repeat(TestClock.adjust("500 millis"), { until: () => agent.turns.length > 1 })
      yield* TestClock.adjust("500 millis")
      expect((yield* replyTo(comment, FINAL)).text).toMatch(/^done/)
      expect(agent.turns.at(-1)?.prompt).toMatchObject({
        text: "summarise [[sleep: 500]]\n\n[Forwarded from A channel]\n> first\n\n[Forwarded from A channel]\n> /new second",
        literal: true,
      })
      expect((yield* chat.messages).filter(({ text }) => FINAL.test(text))).toHaveLength(1)
    }),
  )

  it.scoped("forwards and pictures with no prompt go with the next one, for ten minutes", () =>
    Effect.gen(function* () {
      const { chat, command, ask, agent } = yield* startTestBridge()
      expect((yield* command("a note", forwarded)).text).toContain("Kept")
      yield* chat.say("", { attachments: [photo] })
      yield* ask("look")
      expect(agent.turns[0]?.prompt).toMatchObject({
        text: "look\n\n[Forwarded from A channel]\n> a note",
        images: [{}],
      })

      yield* command("stale", forwarded)
      yield* TestClock.adjust("10 minutes")
      yield* ask("later")
      expect(agent.turns[1]?.prompt.text).toBe("later")
    }),
  )

  it.scoped("a quote goes with the prompt", () =>
    Effect.gen(function* () {
      const { ask, agent } = yield* startTestBridge()
      yield* ask("why?", { replyTo: (yield* ask("[[say: It is slow.]]")).id, quote: "slow" })
      expect(agent.turns[1]?.prompt.text).toBe("why?\n\n[Replying to]\n> slow")
    }),
  )
})
