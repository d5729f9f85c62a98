import { hostname } from "node:os"
import { expect, it } from "@effect/vitest"
import type { Batch } from "@untether/chat"
import { Effect, Logger, TestClock } from "effect"
import { ApiError } from "../src/index.ts"
import { failNext, stage } from "./stage.ts"

const listening = Effect.fnUntraced(function* (cursor?: string, storing: Effect.Effect<void> = Effect.void) {
  const staged = yield* stage()
  const batches: Array<Batch> = []
  const log: Array<string> = []
  const logger = Logger.make(({ message }) => log.push(String(message)))
  const start = staged.transport
    .receive(cursor, (batch) => Effect.map(storing, () => void batches.push(batch)))
    .pipe(Effect.provide(Logger.replace(Logger.defaultLogger, logger)), Effect.fork)
  return { ...staged, batches, log, start }
})

it.scoped("a batch is confirmed only once it is stored", () =>
  Effect.gen(function* () {
    const { fake, chat, batches, start } = yield* listening("-1", Effect.sleep("5 seconds"))
    yield* chat.send("hello")
    yield* start
    yield* TestClock.adjust("6 seconds")
    expect(batches).toMatchObject([{ cursor: "5002", updates: [{ id: "5001", incoming: { text: "hello" } }] }])
    expect(fake.calls).toMatchObject([
      { at: 0, params: { offset: undefined, allowed_updates: ["message", "edited_message", "callback_query"] } },
      { at: 5000, params: { offset: 5002 } },
    ])
  }),
)

it.scoped("the cursor follows ids that start again lower, past an update that cannot be read", () =>
  Effect.gen(function* () {
    const { fake, chat, batches, log, start } = yield* listening("900000")
    yield* fake.push({ message: { chat: "odd" } })
    yield* chat.send("hello")
    yield* start
    yield* TestClock.adjust(0)
    expect(batches).toMatchObject([{ cursor: "5003", updates: [{ id: "5002" }] }])
    expect(log).toEqual(["Skipped update 5001: its form is unknown."])
  }),
)

it.scoped("a hung poll is replaced, and an outage is backed off and told once", () =>
  Effect.gen(function* () {
    const { fake, chat, batches, log, start } = yield* listening()
    failNext(fake, "hang", "drop", "drop", new ApiError({ code: 429, message: "", retryAfter: 7 }))
    yield* chat.send("hello")
    yield* start
    yield* TestClock.adjust("45 seconds")
    expect(fake.calls.map(({ at }) => at)).toEqual([0, 35_250, 35_750, 36_750, 43_750, 43_750])
    expect(batches).toHaveLength(1)
    expect(log).toHaveLength(3)
  }),
)

it.scoped.each([
  ["terminated by other getUpdates request", /Another program/],
  ["can't use getUpdates method while webhook is active", /has a webhook/],
] as const)("a conflict is explained and backed off: %s", ([message, explanation]) =>
  Effect.gen(function* () {
    const { fake, log, start } = yield* listening()
    fake.inject(() => new ApiError({ code: 409, message }))
    yield* start
    yield* TestClock.adjust("20 seconds")
    expect(fake.calls).toHaveLength(2)
    expect(log).toEqual([expect.stringMatching(explanation)])
  }),
)

it.scoped("a second poller is told of once while it comes and goes, naming this host", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const conflict = new ApiError({ code: 409, message: "terminated by other getUpdates request" })
    const told: Array<string> = []
    fake.inject(() => (fake.calls.length % 2 === 0 ? conflict : undefined))
    yield* Effect.fork(
      transport.receive(
        undefined,
        () => Effect.void,
        (message) => Effect.sync(() => void told.push(message)),
      ),
    )
    yield* TestClock.adjust("5 minutes")
    expect(fake.calls.filter(({ error }) => error).length).toBeGreaterThan(2)
    expect(told).toEqual([expect.stringContaining(hostname())])
  }),
)

it.scoped("a revoked token ends the polling", () =>
  Effect.gen(function* () {
    const { fake, start } = yield* listening()
    failNext(fake, new ApiError({ code: 401, message: "Unauthorized" }))
    expect((yield* Effect.flip(yield* start)).message).toMatch(/token.*BotFather/)
  }),
)

it.scoped("what a person does in a topic arrives in order, with no implied reply", () =>
  Effect.gen(function* () {
    const { fake, batches, start } = yield* listening()
    const topic = yield* fake.chat(-5, { is_forum: true }).openTopic("Work")
    const reply_markup = { inline_keyboard: [[{ text: "Allow", callback_data: "a:b:c" }]] }
    const message = yield* topic.send("one", { reply_markup })
    yield* topic.edit(message, "two")
    const id = yield* topic.tap(message, /Allow/)
    yield* start
    yield* TestClock.adjust(0)
    const at = topic.address
    expect(batches[0]?.updates.map(({ incoming }) => incoming)).toMatchObject([
      { _tag: "TopicOpened", at, unnamed: false },
      { _tag: "Message", at, text: "one", replyTo: undefined, chatKind: "group", sender: "1001" },
      { _tag: "Edit", at, text: "two" },
      { _tag: "Tap", at, id, data: "a:b:c", messageId: String(message.message_id) },
    ])
  }),
)
