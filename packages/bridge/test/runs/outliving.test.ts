import { describe, expect, it } from "@effect/vitest"
import { Machine } from "@untether/machine"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { RunStore } from "../../src/runs/state/store.ts"
import { History } from "../../src/store/history.ts"

const begin = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge({ ...options, outlives: true })
  const { all } = yield* world.bridge.use(RunStore)
  /** Waits until the first bridge has stored a run that passes the test. */
  const stored = (test: (state: Effect.Effect.Success<typeof all>[number]) => unknown) =>
    Effect.repeat(Effect.zipRight(Effect.yieldNow(), all), { until: (runs) => runs.some(test) })
  const texts = (wanted: RegExp) =>
    Effect.map(world.chat.messages, (messages) =>
      messages.flatMap(({ fromBot, text }) => (fromBot && wanted.test(text) ? text : [])),
    )
  const cardStored = stored(({ requests }) => requests.some(({ messageIds }) => messageIds.length > 0))
  return { ...world, stored, texts, cardStored }
})

describe("after the bridge's crash", () => {
  it.scoped("a run goes on in the same progress message, with the steps that were missed, and answers once", () =>
    Effect.gen(function* () {
      const { chat, agent, bridge, start, replyTo, stored, texts } = yield* begin()
      const step = '[[action: {"kind":"command","command":"make while-down"} ]]'
      const sent = yield* chat.say(`[[sleep: 1000]] ${step} [[sleep: 60000]] [[say: finished]]`)
      const progress = yield* replyTo(sent, /^(starting|working)/)
      yield* stored(({ messageId, sessionId }) => messageId && sessionId)
      yield* bridge.crash
      yield* TestClock.adjust("2 seconds")
      const next = yield* start
      yield* TestClock.adjust("20 seconds")
      expect((yield* chat.waitFor("make while-down")).id).toBe(progress.id)

      yield* TestClock.adjust("40 seconds")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done[\s\S]*finished/)
      expect([(yield* texts(FINAL)).length, agent.turns.length]).toEqual([1, 1])
      const { Turns } = yield* next.use(Machine)
      yield* Effect.repeat(Effect.zipRight(Effect.yieldNow(), Turns()), { until: (ids) => ids.length === 0 })
    }),
  )

  it.scoped("an answer that came meanwhile is delivered, its cost is counted once, and the queue moves on", () =>
    Effect.gen(function* () {
      const { chat, bridge, start, replyTo, stored } = yield* begin({ chat: { forward_coalesce_s: 0 } })
      const report = '[[action: {"kind":"usage","usage":{"costUsd":1}} ]]'
      const first = yield* chat.say(`one ${report} [[sleep: 1000]] [[usage: {"costUsd":2} ]] [[say: while down]]`)
      const second = yield* chat.say("two [[history]]")
      yield* stored(({ usage }) => usage)
      yield* replyTo(second, /^queued/)
      yield* bridge.crash
      yield* TestClock.adjust("10 seconds")
      const next = yield* start
      expect((yield* replyTo(first, FINAL)).text).toContain("while down")
      expect((yield* replyTo(second, FINAL)).text).toContain("history: one; two")
      expect(yield* (yield* next.use(History)).totalsSince("")).toMatchObject([{ runs: 2, costUsd: 2 }])
    }),
  )

  it.scoped("a run is answered even if the next bridge no longer has its engine", () =>
    Effect.gen(function* () {
      const engines = [scriptedEngine().engine, scriptedEngine("other").engine]
      const { chat, bridge, start, replyTo, stored } = yield* begin({ setup: { engines } })
      const sent = yield* chat.say("/other [[sleep: 1000]] [[say: still here]]")
      yield* stored(({ sessionId }) => sessionId)
      yield* Effect.zipRight(bridge.crash, TestClock.adjust("2 seconds"))
      engines.pop()
      yield* start
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done[\s\S]*still here/)
    }),
  )

  it.scoped("an approval's buttons still work, and it is not asked again", () =>
    Effect.gen(function* () {
      const { chat, bridge, start, offers, replyTo, cardStored, texts } = yield* begin()
      const sent = yield* chat.say("[[bash: make]] [[results]]")
      const card = yield* offers(/Approve/)
      yield* Effect.zipRight(cardStored, bridge.crash)
      const tap = yield* chat.tap(card, /Approve/)
      yield* start
      expect(yield* chat.toastFor(tap)).toBe("✅ Approved")
      expect((yield* replyTo(sent, FINAL)).text).toContain("results: approved")
      expect((yield* chat.waitFor(/^✅ Approved · /)).buttons).toEqual([])
      expect(yield* texts(/wants to run|Approved/)).toHaveLength(1)
    }),
  )

  it.scoped("a card whose arrival it hid can still be tapped, and its repeat is settled too", () =>
    Effect.gen(function* () {
      const held = yield* Effect.makeLatch()
      const { chat, bridge, start, offers, replyTo } = yield* begin({
        transport: (own) => ({
          ...own,
          send: (to, content, options) =>
            Effect.tap(own.send(to, content, options), () =>
              content.body.text.includes("wants to") ? held.await : Effect.void,
            ),
        }),
      })
      const sent = yield* chat.say("[[bash: make]] [[results]]")
      const first = yield* offers(/Approve/)
      yield* Effect.zipRight(bridge.crash, start)
      yield* chat.waitFor(({ id, text }) => id !== first.id && text.includes("wants to"))
      yield* chat.toastFor(yield* chat.tap(first, /Approve/))
      yield* held.open
      expect((yield* replyTo(sent, FINAL)).text).toContain("results: approved")
      yield* chat.until(({ messages }) => messages.filter(({ text }) => text.startsWith("✅ Approved")).length === 2)
    }),
  )

  it.scoped("questions go on from the one that was showing", () =>
    Effect.gen(function* () {
      const { chat, bridge, start, offers, replyTo, stored } = yield* begin()
      const questions = ["Tea", "Milk"].map((label) => ({ text: `${label}?`, options: [{ label }] }))
      const sent = yield* chat.say(`[[request: ${JSON.stringify({ kind: "question", questions })} ]] [[results]]`)
      yield* chat.tap(yield* offers(/Tea/), /Tea/)
      yield* stored(({ requests: [open] }) => open?.answers.length === 1 && open.messageIds.length > 0)
      yield* Effect.zipRight(bridge.crash, start)
      yield* chat.say("none, thanks")
      expect((yield* replyTo(sent, FINAL)).text).toContain("results: Tea+none, thanks")
    }),
  )

  it.scoped("a run can be steered and cancelled", () =>
    Effect.gen(function* () {
      const { chat, agent, bridge, start, replyTo, stored } = yield* begin()
      const sent = yield* chat.say("[[hang]]")
      yield* stored(({ sessionId }) => sessionId)
      yield* Effect.zipRight(bridge.crash, start)
      yield* replyTo(yield* chat.say("/steer still [[hang]]"), /Added to the running turn/)
      yield* chat.say("/cancel")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^cancelled/)
      expect(agent.turns).toHaveLength(2)
    }),
  )

  it.scoped("a turn that the engine began meanwhile is answered, once", () =>
    Effect.gen(function* () {
      const { chat, ask, bridge, start, texts } = yield* begin()
      yield* ask("[[later: 5000 | the build has passed]]")
      yield* Effect.zipRight(bridge.crash, TestClock.adjust("10 seconds"))
      const next = yield* start
      yield* chat.waitFor("the build has passed")
      yield* ask("and now")
      yield* Effect.zipRight(next.crash, start)
      yield* ask("again")
      expect(yield* texts(/the build has passed/)).toHaveLength(1)
    }),
  )
})

it.scoped("/restart takes effect at once, and disturbs no run", () =>
  Effect.gen(function* () {
    const { chat, bridge, start, offers, replyTo, command, texts } = yield* begin()
    const sent = yield* chat.say("[[bash: make]] [[results]]")
    const card = yield* offers(/Approve/)
    yield* command("/restart")
    expect(yield* bridge.ended).toBe("restart")
    yield* Effect.zipRight(bridge.crash, start)
    yield* chat.tap(card, /Approve/)
    expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done[\s\S]*results: approved/)
    expect(yield* texts(/minutes to finish/)).toEqual([])
  }),
)
