import { describe, expect, it } from "@effect/vitest"
import {
  type Content,
  Refused,
  rich,
  type SendOptions,
  Transport,
  type TransportError,
  Unreachable,
} from "@untether/chat"
import { mask } from "@untether/config"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { Delivery } from "../../src/delivery/delivery.ts"
import { Spool } from "../../src/delivery/spool.ts"
import { LIMITS } from "../../src/limits.ts"

const refused = (reason: Refused["reason"]) => new Refused({ reason, message: "No." })

const failing = Effect.fnUntraced(function* (
  fault: (content: Content, options: SendOptions) => TransportError | false,
) {
  const world = yield* startTestBridge({
    chat: { forward_coalesce_s: 0 },
    transport: (inner) => ({
      ...inner,
      send: (to, content, options) =>
        Effect.suspend(() => {
          const error = fault(content, options)
          return error ? Effect.fail(error) : inner.send(to, content, options)
        }),
    }),
  })
  const delivery = yield* world.bridge.use(Delivery)
  const said = Effect.map(world.chat.messages, (all) => all.flatMap(({ fromBot, text }) => (fromBot ? text : [])))
  return { ...world, delivery, said, to: { chat: (yield* world.command("/ping")).chat } }
})

describe("a refused message", () => {
  it.scoped("comes in smaller parts if it was too long", () =>
    Effect.gen(function* () {
      const { delivery, to, said } = yield* failing(({ body }) => body.text.length > 1000 && refused("too-big"))
      const words = Array.from({ length: 400 }, (_, n) => `word${n}`)
      yield* Effect.flatten(delivery.say(to, words.join(" ")))
      expect((yield* said).join(" ").match(/word\d+/g)).toEqual(words)
    }),
  )

  it.scoped("comes without its buttons if they were the trouble", () =>
    Effect.gen(function* () {
      const { delivery, to, said } = yield* failing(({ buttons }) => buttons !== undefined && refused("other"))
      yield* Effect.flatten(delivery.say(to, "precious", { buttons: [[{ label: "Bad", data: "" }]] }))
      expect(yield* said).toContain("precious")
    }),
  )

  it.scoped.each([false, true])("is kept until the chat takes messages again (restart: %s)", (restart) =>
    Effect.gen(function* () {
      let blocked = false
      const { delivery, to, said, command, bridge, start } = yield* failing(() => blocked && refused("chat-gone"))
      blocked = true
      for (let n = 0; n <= LIMITS.messagesHeld; n++) yield* Effect.flatten(delivery.say(to, `owed ${n}`))
      if (restart) yield* bridge.crash
      blocked = false
      if (restart) yield* start
      yield* command("/ping")
      const newest = Array.from({ length: LIMITS.messagesHeld }, (_, n) => `owed ${n + 1}`)
      expect((yield* said).filter((text) => text.startsWith("owed"))).toEqual(newest)
    }),
  )
})

it.scoped("a file that never goes, though the service is up, does not hold up the answers behind it", () =>
  Effect.gen(function* () {
    const { delivery, to, chat, bridge, said } = yield* failing(
      (_, { file }) => file !== undefined && new Unreachable({ message: "Cut off." }),
    )
    const file = yield* bridge.use(Effect.flatMap(Spool, (spool) => spool.text("big.txt", "bytes")))
    yield* delivery.post({ to, body: rich(""), file })
    yield* chat.say("hello")
    while (!(yield* said).some((text) => FINAL.test(text))) yield* TestClock.adjust("10 seconds")
    expect((yield* said).join()).toContain("big.txt could not be sent")
  }),
)

it("a secret that was cut short, or split between messages, is still masked", () => {
  const secret = "AAFakeTokenForLoopbackTestsOnly00000"
  const masked = (text: string) => mask(text, [`7000000001:${secret}`])
  expect(masked(`curl /bot7000000001:${secret.slice(0, 30)}…`)).toMatch(/^curl \/bot•+…$/)
  expect(masked(`…${secret.slice(5)} and ${secret.slice(0, 20)}`)).toMatch(/^…•{31} and •{20}$/)
  expect(masked("AAFake is 7000000001")).toBe("AAFake is 7000000001")
})

it.scoped("a request whose message is gone, as with its topic, is put again", () =>
  Effect.gen(function* () {
    const { chat, offers, replyTo, bridge } = yield* startTestBridge()
    const sent = yield* chat.say("[[bash: ls]]")
    const lost = yield* offers(/Approve/)
    yield* bridge.use(Effect.flatMap(Transport, (transport) => transport.remove(lost.chat, lost.id)))
    yield* TestClock.adjust("11 minutes")
    yield* chat.tap(yield* offers(/Approve/), /Approve/)
    expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done/)
  }),
)

it.scoped("a transport's warning that messages go astray reaches the main chat", () =>
  Effect.gen(function* () {
    const { chat } = yield* startTestBridge({
      transport: (real) => ({
        ...real,
        receive: (cursor, store, warn) =>
          Effect.zipRight(warn?.("Another program") ?? Effect.void, real.receive(cursor, store)),
      }),
    })
    expect((yield* chat.waitFor("Another program")).chat).toBe("1")
  }),
)
