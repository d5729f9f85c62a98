import { expect, it } from "@effect/vitest"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"

const question = (text: string, ...labels: ReadonlyArray<string>) => ({
  text,
  options: labels.map((label) => ({ label })),
})

it.scoped("a question left open at the turn's end keeps its buttons, and its answer is the next prompt", () =>
  Effect.gen(function* () {
    const { chat, agent, bridge, start, offers, replyTo } = yield* startTestBridge()
    const questions = [question("Which colour?", "Red", "Blue"), question("Which size?", "Small")]
    const request = JSON.stringify({ kind: "question", questions, ifUnanswered: "Which colour? Which size?" })
    const sent = yield* chat.say(
      `[[raise: ${request} ]] [[sleep: 1000]] [[aside: Started.]] [[say: Which colour? Which size?]]`,
    )
    const card = yield* offers(/Blue/)
    yield* TestClock.adjust("1 second")
    expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done.*\n\nStarted\.\n\n🏷/)

    yield* bridge.crash
    yield* start
    yield* chat.tap(card, "Blue")
    const second = yield* offers(/Small/)
    yield* chat.tap(second, "Small")
    yield* replyTo(second, FINAL)
    expect(agent.turns[1]).toMatchObject({
      prompt: { text: "Which colour?\nBlue\n\nWhich size?\nSmall", literal: true },
      sessionId: agent.turns[0]?.sessionId,
    })
    expect(yield* chat.toastFor(yield* chat.tap(second, "Small"))).toContain("settled")
  }),
)

it.scoped("a question that asks for a secret is declined, and the chat is told why", () =>
  Effect.gen(function* () {
    const { ask, chat } = yield* startTestBridge()
    const request = JSON.stringify({ kind: "question", questions: [{ ...question("Password?"), secret: true }] })
    expect((yield* ask(`[[request: ${request} ]] [[results]]`)).text).toContain("cannot be entered safely")
    yield* chat.waitFor("asked for a secret")
  }),
)

it.scoped("a reply to such a question answers it, with its picture, and settles its card", () =>
  Effect.gen(function* () {
    const { chat, agent, replyTo, offers } = yield* startTestBridge()
    const questions = [question("Which colour?", "Red"), question("Ship it?", "Later")]
    const request = JSON.stringify({ kind: "question", questions, ifUnanswered: "Well?" })
    const sent = yield* chat.say(`[[raise: ${request} ]] [[sleep: 1000]]`)
    const card = yield* offers(/Red/)
    yield* TestClock.adjust("1 second")
    yield* replyTo(sent, FINAL)
    const attachments = [{ kind: "photo", bytes: Uint8Array.of(1) }] as const
    yield* chat.say("this teal", { replyTo: card.id, attachments })
    expect((yield* chat.waitFor(/^→ this teal/)).buttons).toEqual([])
    yield* chat.say("yes", { replyTo: (yield* offers(/Later/)).id })
    expect((yield* chat.waitFor(/^→ yes/)).buttons).toEqual([])
    yield* agent.prompted(2)
    expect(agent.turns[1]).toMatchObject({
      prompt: { text: "Which colour?\nthis teal\n\nShip it?\nyes", images: [{}] },
      sessionId: agent.turns[0]?.sessionId,
    })
  }),
)
