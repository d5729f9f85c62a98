import { expect, it } from "@effect/vitest"
import { bold, inline, link } from "@untether/chat"
import { BOT } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { ApiError } from "../src/index.ts"
import { ANSWER, failNext, saying, stage } from "./stage.ts"

it.scoped("uncleaned text is sent with its spans in place, as a reply to a message that is gone", () =>
  Effect.gen(function* () {
    const { fake, transport, chat } = yield* stage()
    const buttons = [[{ label: "Allow", data: "a:b:c", style: "success" as const }]]
    const body = inline("\x1b[1m\ud83d\t", bold("x"))
    yield* transport.send({ chat: "1", topic: "1" }, { body, buttons }, { ...ANSWER, replyTo: "404" })
    yield* transport.send(chat.address, saying("a\t".repeat(2000)), ANSWER)
    expect(chat.fromBot()[0]).toMatchObject({
      text: "\ufffd   x",
      entities: [{ type: "bold", offset: 4, length: 1 }],
      reply_markup: { inline_keyboard: [[{ text: "Allow", callback_data: "a:b:c", style: "success" }]] },
    })
    expect(fake.calls[0]?.params.link_preview_options).toEqual({ is_disabled: true })
  }),
)

it.scoped("refused formatting goes again as plain text", () =>
  Effect.gen(function* () {
    const { transport, chat } = yield* stage()
    yield* transport.send(chat.address, saying(link("here", "http://localhost")), ANSWER)
    expect(chat.fromBot()).toMatchObject([{ text: "here", entities: [] }])
  }),
)

it.scoped("an edit that changes nothing and a second removal both succeed", () =>
  Effect.gen(function* () {
    const { transport, chat } = yield* stage()
    const id = yield* transport.send(chat.address, saying("a"), ANSWER)
    yield* transport.edit("1", id, saying("a"), "answer")
    yield* Effect.repeatN(transport.remove("1", id), 1)
    expect(yield* Effect.flip(transport.edit("1", id, saying("b"), "answer"))).toMatchObject({ reason: "message-gone" })
  }),
)

it.scoped.each([
  [{ code: 400, message: "message thread not found" }, { reason: "topic-gone" }],
  [{ code: 400, message: "TOPIC_CLOSED" }, { reason: "topic-closed" }],
  [{ code: 400, message: "message is too long" }, { reason: "too-big" }],
  [
    { code: 400, message: "upgraded", movedTo: -1009 },
    { reason: "chat-moved", movedTo: "-1009" },
  ],
  [{ code: 400, message: "not enough rights to send text messages to the chat" }, { reason: "chat-gone" }],
  [{ code: 403, message: "bot was blocked by the user" }, { reason: "chat-gone" }],
  [{ code: 401, message: "Unauthorized" }, { _tag: "Unreachable" }],
] as const)("a refusal is reported after one attempt: %j", ([refusal, expected]) =>
  Effect.gen(function* () {
    const { fake, transport, chat } = yield* stage()
    failNext(fake, new ApiError(refusal))
    expect(yield* Effect.flip(transport.send(chat.address, saying(bold("a")), ANSWER))).toMatchObject(expected)
  }),
)

it.scoped("a send whose reply is lost is reported, and not repeated", () =>
  Effect.gen(function* () {
    const { fake, transport, chat } = yield* stage()
    failNext(fake, "lose-reply")
    expect((yield* Effect.flip(transport.send(chat.address, saying(bold("a")), ANSWER)))._tag).toBe("Unreachable")
    expect(chat.fromBot()).toHaveLength(1)
  }),
)

it.scoped("renaming a topic tells whether it still exists", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const { topics } = fake.chat(-1, { is_forum: true }).state
    const name = "😀".repeat(200)
    const topic = yield* transport.createTopic("-1", name)
    yield* transport.renameTopic("-1", topic, name)
    topics.clear()
    expect(yield* Effect.flip(transport.renameTopic("-1", topic, name))).toMatchObject({ reason: "topic-gone" })
  }),
)

it.scoped("each obstacle to topics is named", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const problem = (chat: string) => Effect.map(transport.checkTopics(chat), (it) => `${it?.severity} ${it?.message}`)
    fake.chat(-2, { type: "group" })
    fake.chat(-3)
    const { admins } = fake.chat(-4, { is_forum: true }).state
    expect(yield* problem("1")).toMatch(/^error.*threaded mode/)
    expect(yield* problem("-1")).toMatch(/^error.*cannot see/)
    expect(yield* problem("-2")).toMatch(/^error.*not a supergroup/)
    expect(yield* problem("-3")).toMatch(/^error.*no topics/)
    expect(yield* transport.checkTopics("-4")).toBeUndefined()
    admins.set(BOT.id, false)
    expect(yield* problem("-4")).toMatch(/^warning.*Manage Topics/)
    admins.delete(BOT.id)
    expect(yield* problem("-4")).toMatch(/^error.*not an admin/)
    expect([yield* transport.isAdmin("-4", "1001"), yield* transport.isAdmin("-4", "5")]).toEqual([true, false])
  }),
)

it.scoped("a menu and a toast are cut to what Telegram takes", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    yield* transport.setMenu(["my-app", "new"].map((name) => ({ name, description: "" })))
    yield* transport.acknowledge("q", "a".repeat(300))
    expect(fake.calls[0]?.params.commands).toEqual([{ command: "new", description: "new" }])
    expect(fake.calls.map(({ error }) => error)).toEqual([undefined, undefined])
  }),
)

it.scoped("only a supergroup's messages have links", () =>
  Effect.map(stage(), ({ transport }) => {
    expect(transport.linkTo({ chat: "-1001234567890", topic: "4" }, "9")).toBe("https://t.me/c/1234567890/4/9")
    expect(transport.linkTo({ chat: "1" }, "9")).toBeUndefined()
  }),
)

it.scoped("a large menu keeps every command, with shorter descriptions each time that it is refused", () =>
  Effect.gen(function* () {
    const { fake, transport } = yield* stage()
    const skills = Array.from({ length: 90 }, (_, index) => ({ name: `skill${index}`, description: "整理".repeat(40) }))
    failNext(fake, new ApiError({ code: 400, message: "Bad Request: BOT_COMMANDS_TOO_MUCH" }))
    yield* transport.setMenu([{ name: "new", description: "Anew" }, ...skills.slice(0, 40)])
    const [first = 0, second = 0] = fake.calls.map(({ params }) => Buffer.byteLength(JSON.stringify(params.commands)))
    expect([first < 5500, second < first]).toEqual([true, true])
    for (const { params } of fake.calls) expect(params.commands).toHaveLength(41)

    fake.inject(() => new ApiError({ code: 400, message: "Bad Request: BOT_COMMANDS_TOO_MUCH" }))
    expect(yield* Effect.flip(transport.setMenu(skills))).toMatchObject({ _tag: "Refused" })
  }),
)
