import { expect, it } from "@effect/vitest"
import { Transport } from "@untether/chat"
import { makeFakeTelegram } from "@untether/testkit/telegram/index"
import { Array as Arr, Context, Effect, Exit, Fiber, FastCheck as fc, Layer, Stream, TestClock } from "effect"
import { ApiError, BotApi, layerTransport } from "../src/index.ts"
import { type Claim, groupWindows, type History, OVERALL, opensAt, PRIVATE, spend } from "../src/windows.ts"
import { ANSWER, failNext, saying, stage, timeline } from "./stage.ts"

const begin = <A, E>(effect: Effect.Effect<A, E>) => Effect.zipLeft(Effect.fork(effect), TestClock.adjust(0))
const flood = (retryAfter: number) => new ApiError({ code: 429, message: "Too Many Requests", retryAfter })

/** A chat whose window is full of these four messages. */
const busy = Effect.gen(function* () {
  const { fake, transport, chat } = yield* stage()
  const post = () => transport.send(chat.address, saying("old"), ANSWER)
  const ids = [yield* post(), yield* post(), yield* post(), yield* post()] as const
  return { fake, transport, chat, ids, later: () => timeline(fake.calls.slice(4)) }
})

it("no schedule overfills a window, and progress leaves the reserve", () => {
  const writes = fc.array(fc.tuple(fc.nat(3000), fc.constantFrom<Claim>("all", "eager", "paced")), { size: "medium" })
  const all = fc.constantFrom(OVERALL, PRIVATE, groupWindows(1 / 3), groupWindows(0.001))
  const property = fc.property(all, writes, (windows, schedule) => {
    const times: Array<number> = []
    let history: History = []
    for (const [gap, claim] of schedule) {
      const now = Math.max((times.at(-1) ?? 0) + (gap % 3 ? 0 : gap), opensAt(windows, history, claim))
      history = spend(windows, history, now)
      times.push(now)
      for (const { limit, span, reserve, lends = 0 } of windows)
        expect(times.filter((time) => time > now - span).length).toBeLessThanOrEqual(
          limit - { all: 0, eager: reserve - lends, paced: reserve }[claim],
        )
    }
  })
  fc.assert(property, { seed: 1 })
})

it.scoped("a quiet chat waits for nothing, and an idle outbox keeps no timer", () =>
  Effect.gen(function* () {
    const { fake } = yield* busy
    expect(timeline(fake.calls)).toEqual(["0 old", "0 old", "0 old", "0 old"])
    yield* TestClock.adjust("2 minutes")
    expect([...(yield* TestClock.sleeps())]).toEqual([])
  }),
)

it.scoped("writes that were slow on the way do not arrive bunched with the next", () =>
  Effect.gen(function* () {
    const fake = yield* makeFakeTelegram()
    const stalled = yield* Effect.makeLatch()
    const call = (method: string, params: unknown) => stalled.whenOpen(fake.handle(method, params))
    const api = Layer.succeed(BotApi, { botId: "1", call, file: () => Stream.empty })
    const transport = Context.get(yield* Layer.build(Layer.provide(layerTransport(), api)), Transport)
    const sends = Arr.makeBy(60, (n) => transport.send(fake.chat(n + 1).address, saying("hi"), ANSWER))
    const sending = yield* begin(Effect.all(sends, { concurrency: "unbounded" }))
    yield* TestClock.adjust("4 seconds")
    yield* stalled.open
    yield* TestClock.adjust("10 seconds")
    yield* Fiber.join(sending)
    expect(fake.calls.filter(({ error }) => error)).toEqual([])
  }),
)

it.scoped("cards that are answered at once are settled as they go, and one alone never delays the answer", () =>
  Effect.gen(function* () {
    const { fake, transport, chat } = yield* stage()
    const card = (n: number) =>
      Effect.flatMap(transport.send(chat.address, saying(`card ${n}`), ANSWER), (id) =>
        Effect.fork(transport.edit("1", id, saying(`settled ${n}`), "feedback")),
      ).pipe(Effect.zipRight(Effect.yieldNow()))
    const first = yield* transport.send(chat.address, saying("progress"), ANSWER)
    yield* transport.edit("1", first, saying("words"), "progress", { eager: true })
    yield* card(0)
    yield* TestClock.adjust(0)
    yield* transport.send(chat.address, saying("answer"), ANSWER)
    expect(timeline(fake.calls)).toEqual(["0 progress", "0 words", "0 card 0", "0 answer"])

    yield* begin(Effect.zipRight(Effect.forEach(Arr.range(1, 20), card), Effect.never))
    yield* TestClock.adjust("2 minutes")
    const order = timeline(fake.calls).map((line) => line.replace(/^\d+ /, ""))
    for (const n of Arr.range(1, 17)) expect(order.indexOf(`settled ${n}`)).toBeLessThan(order.indexOf(`card ${n + 3}`))
    expect(order.at(-1)).toBe("settled 20")
  }),
)

it.scoped("sends go before deletes, deletes before edits, and only the newest edit goes", () =>
  Effect.gen(function* () {
    const { transport, chat, ids, later } = yield* busy
    const replaced = yield* begin(transport.edit("1", ids[0], saying("stale"), "answer"))
    yield* begin(transport.edit("1", ids[0], saying("newest"), "progress"))
    yield* begin(transport.edit("1", ids[1], saying("of a removed message"), "progress"))
    yield* begin(transport.send(chat.address, saying("answer"), ANSWER))
    yield* begin(transport.remove("1", ids[1]))
    yield* replaced
    yield* TestClock.adjust("1 minute")
    expect(later().sort()).toEqual(["3100 answer", "3100 deleteMessage", "3100 newest"])
    expect(later()[0]).toBe("3100 answer")
  }),
)

it.scoped("a write that is interrupted or no longer wanted is not made", () =>
  Effect.gen(function* () {
    const { transport, chat, later } = yield* busy
    yield* Fiber.interrupt(yield* begin(transport.send(chat.address, saying("a"), ANSWER)))
    const unwanted = yield* begin(transport.send(chat.address, saying("b"), { ...ANSWER, wanted: () => false }))
    yield* TestClock.adjust("1 minute")
    expect(yield* Effect.flip(unwanted)).toMatchObject({ reason: "withdrawn" })
    expect(later()).toEqual([])
  }),
)

it.scoped("a 429 pauses only its chat, and the order holds", () =>
  Effect.gen(function* () {
    const { fake, transport, chat } = yield* stage()
    failNext(fake, flood(30))
    yield* begin(transport.send(chat.address, saying("first"), ANSWER))
    yield* begin(transport.send(chat.address, saying("second"), ANSWER))
    yield* transport.send(fake.chat(2).address, saying("other"), ANSWER)
    yield* TestClock.adjust("1 minute")
    expect(timeline(fake.calls)).toEqual(["0 first", "0 other", "30000 first", "30000 second"])
  }),
)

it.scoped("a hung edit holds up no answer, and ends at its deadline", () =>
  Effect.gen(function* () {
    const { fake, transport, chat } = yield* stage()
    failNext(fake, "hang")
    const hung = yield* begin(transport.edit("1", "7", saying("edit"), "progress"))
    yield* transport.send(chat.address, saying("answer"), ANSWER)
    yield* TestClock.adjust("20 seconds")
    expect((yield* Effect.flip(hung))._tag).toBe("Unreachable")
  }),
)

it.scoped("busy topics share a group's progress and leave room for an answer", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const group = fake.chat(-1)
    for (const _ of [1, 2, 3]) {
      const id = yield* transport.send(group.address, saying("working"), ANSWER)
      const edit = Effect.suspend(() => transport.edit("-1", id, saying(`step ${fake.calls.length}`), "progress"))
      yield* begin(Effect.forever(edit))
    }
    yield* TestClock.adjust("3 minutes")
    yield* transport.send(group.address, saying("answer"), ANSWER)
    expect(fake.calls.filter((call) => call.error)).toEqual([])
    for (const { text } of group.fromBot().slice(0, 3)) expect(Number(text?.slice(5))).toBeGreaterThan(30)
  }),
)

it.scoped.each([
  { chat: "1", edits: 20, longest: 5000 },
  { chat: "-1", edits: 12, longest: 8000 },
])("a long answer in chat $chat uses its budget, and never falls silent", ({ chat, edits, longest }) =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const id = yield* transport.send(fake.chat(Number(chat)).address, saying("working"), ANSWER)
    const edit = Effect.suspend(() => transport.edit(chat, id, saying(`word ${fake.calls.length}`), "progress"))
    yield* begin(Effect.forever(Effect.delay(edit, "2 seconds")))
    yield* TestClock.adjust("5 minutes")
    const times = fake.calls.map(({ at }) => at)
    expect(Math.max(...Arr.zipWith(times, times.slice(1), (a, b) => b - a))).toBeLessThan(longest)
    expect(times.length / 5).toBeCloseTo(edits, -0.5)
    expect(fake.calls.filter((call) => call.error)).toEqual([])
  }),
)

it.scoped("an eager edit passes progress that keeps its pace, and an edit that waited shows the latest", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const post = Effect.zipLeft(transport.send(fake.chat(-1).address, saying("old"), ANSWER), TestClock.adjust(1000))
    const [slow = "", fresh = ""] = yield* Effect.replicateEffect(post, 6)
    const latest = Effect.sync(() => saying(`after ${fake.calls.length}`))
    yield* TestClock.adjust(2000)
    yield* begin(transport.edit("-1", slow, saying("stale"), "progress", { latest }))
    yield* begin(transport.edit("-1", fresh, saying("first words"), "progress", { eager: true }))
    yield* TestClock.adjust("1 minute")
    expect(timeline(fake.calls.slice(6))).toEqual(["8000 first words", expect.stringMatching(/ after 7$/)])
  }),
)

it.scoped("a group follows the configured rate", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage({ groupWritesPerSecond: Effect.succeed(0.1) })
    yield* begin(Effect.forever(transport.send(fake.chat(-1).address, saying("a"), ANSWER)))
    yield* TestClock.adjust("1 minute")
    expect(fake.calls).toHaveLength(5)
  }),
)

it.scoped("200 chats at once all get a turn before any gets its third, with no 429", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const posts = Arr.range(1, 200).flatMap((id) =>
      Arr.replicate(transport.send(fake.chat(id).address, saying("a"), ANSWER), 3),
    )
    yield* begin(Effect.all(posts, { concurrency: "unbounded" }))
    yield* TestClock.adjust("30 seconds")
    expect(fake.calls.filter((call) => !call.error)).toHaveLength(600)
    expect(fake.calls).toHaveLength(600)
    expect(new Set(fake.calls.slice(0, 225).map(({ params }) => params.chat_id)).size).toBe(200)
  }),
)

it.effect("closing the outbox releases those who wait", () =>
  Effect.gen(function* () {
    const { waiting, post } = yield* Effect.gen(function* () {
      const { transport, chat } = yield* busy
      const post = transport.send(chat.address, saying("late"), ANSWER)
      return { post, waiting: yield* begin(post) }
    }).pipe(Effect.scoped)
    expect(Exit.isInterrupted(yield* Fiber.await(waiting))).toBe(true)
    expect(Exit.isInterrupted(yield* Fiber.await(yield* Effect.fork(post)))).toBe(true)
  }),
)
