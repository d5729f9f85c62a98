import { expect, it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { makeFakeTelegram } from "../src/telegram/index.ts"

const bold = (offset: number, length: number) => [{ type: "bold", offset, length }]

it.effect.each([
  [{ text: " " }, /empty/],
  [{ text: "a".repeat(4097) }, /too long/],
  [{ text: "\ud83d" }, /UTF-8/],
  [{ text: "a", entities: bold(0, 2) }, /after the end/],
  [{ text: "😀", entities: bold(0, 1) }, /middle of a UTF-16/],
  [{ text: "a", reply_markup: { inline_keyboard: [[{ text: "a", callback_data: "é".repeat(33) }]] } }, /BUTTON_DATA/],
  [{ text: "a", message_thread_id: 1 }, /thread not found/],
  [{ text: "a", reply_parameters: { message_id: 404 } }, /replied not found/],
  [{ text: "a", chat_id: 2 }, /chat not found/],
  [{}, /is missing/],
] as const)("refuses what Telegram refuses: %#", ([params, why]) =>
  Effect.gen(function* () {
    const fake = yield* makeFakeTelegram()
    fake.chat(1)
    expect((yield* Effect.flip(fake.handle("sendMessage", { chat_id: 1, ...params }))).message).toMatch(why)
  }),
)

it.effect("limits a flood by the clock that it was given", () =>
  Effect.gen(function* () {
    const fake = yield* makeFakeTelegram()
    const chat = fake.chat(1)
    const send = fake.handle("sendMessage", { chat_id: 1, text: "a" })
    expect(yield* Effect.flip(Effect.forever(send))).toMatchObject({ code: 429, retryAfter: 3 })
    yield* TestClock.adjust("3 seconds")
    yield* send
    expect(chat.fromBot()).toHaveLength(5)
  }),
)

it.effect("a newer poll ends the older with a conflict", () =>
  Effect.gen(function* () {
    const fake = yield* makeFakeTelegram()
    const older = yield* Effect.fork(fake.handle("getUpdates", { timeout: 30 }))
    yield* TestClock.adjust(0)
    expect(yield* fake.handle("getUpdates", {})).toEqual([])
    expect(yield* Effect.flip(older)).toMatchObject({ code: 409 })
  }),
)
