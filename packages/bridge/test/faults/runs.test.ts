import { describe, expect, it } from "@effect/vitest"
import type { DriverSession } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import type { Hooks } from "../../src/runs/hooks/extensions.ts"
import { Runs } from "../../src/runs/runs.ts"
import { RunStore } from "../../src/runs/state/store.ts"
import { Database } from "../../src/store/database.ts"
import { History } from "../../src/store/history.ts"
import { inTime, withSessions } from "./support.ts"

/** A bridge whose default engine has these parts of each session replaced. */
const withFlaw = (flaw: (session: DriverSession) => Effect.Effect<Partial<DriverSession>>) => {
  const agent = scriptedEngine("flawed")
  const engine = withSessions(agent.engine, flaw)
  return Effect.map(startTestBridge({ engines: [engine], config: { default_engine: "flawed" } }), (world) => ({
    ...world,
    agent,
  }))
}

const withHooks = (hooks: Hooks) => startTestBridge({ features: [Effect.succeed(hooks)] })

const spends = (costUsd: number) => `[[action: ${JSON.stringify({ kind: "usage", usage: { costUsd } })} ]]`
const spentInAll = Effect.flatMap(History, (history) => history.totalsSince("")).pipe(
  Effect.map(([totals]) => totals?.costUsd),
)

describe("an engine that never answers", () => {
  it.scoped("its start is given up", () =>
    Effect.gen(function* () {
      const { ask } = yield* withFlaw(() => Effect.never)
      expect((yield* inTime(ask("hello"))).text).toMatch(/^error[\s\S]*did not start/)
    }),
  )

  it.scoped("whether it can be reused is replaced", () =>
    Effect.gen(function* () {
      const { ask } = yield* withFlaw(() => Effect.succeed({ reusable: () => Effect.never }))
      yield* inTime(ask("alpha"))
      expect((yield* inTime(ask("beta [[history]]"))).text).toContain("history: alpha; beta")
    }),
  )

  it.scoped("an interrupt is cancelled all the same", () =>
    Effect.gen(function* () {
      const { chat, replyTo, agent } = yield* withFlaw(() => Effect.succeed({ interrupt: Effect.never }))
      const sent = yield* chat.say("[[hang]]")
      yield* agent.prompted(1)
      yield* chat.say("/cancel")
      expect((yield* inTime(replyTo(sent, FINAL))).text).toMatch(/^cancelled/)
    }),
  )

  it.scoped("a reply to its request can be cancelled", () =>
    Effect.gen(function* () {
      const { chat, replyTo, offers } = yield* withFlaw(() => Effect.succeed({ respond: () => Effect.never }))
      const sent = yield* chat.say("[[bash: ls]]")
      yield* chat.tap(yield* offers(/Approve/), /Approve/)
      yield* chat.waitFor(/Approved/)
      yield* chat.say("/cancel")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^cancelled/)
    }),
  )

  it.scoped.each([
    { steer: Effect.never, outcome: /^interrupted/ },
    { steer: Effect.dieMessage("broken"), outcome: /^error[\s\S]*broken/ },
  ])("a steer leaves it with the outcome $outcome, and the lane free", ({ steer, outcome }) =>
    Effect.gen(function* () {
      const { chat, ask, replyTo, agent } = yield* withFlaw(() => Effect.succeed({ steer: () => steer }))
      yield* chat.say("[[sleep: 60000]]")
      yield* agent.prompted(1)
      const steered = yield* chat.say("/steer beta")
      expect((yield* inTime(replyTo(steered, FINAL))).text).toMatch(outcome)
      yield* inTime(ask("gamma"))
      expect(agent.turns).toHaveLength(2)
    }),
  )
})

describe("a feature", () => {
  it.scoped("that hangs before a run does not keep it from being cancelled", () =>
    Effect.gen(function* () {
      const hung = yield* Effect.makeLatch()
      const { chat, replyTo } = yield* withHooks({ beforeRun: () => Effect.zipRight(hung.open, Effect.never) })
      const sent = yield* chat.say("hello")
      yield* hung.await
      yield* chat.tap(yield* replyTo(sent, /^starting/), /cancel/)
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^cancelled/)
    }),
  )

  it.scoped("that never ends delays the answer and the lane, but not for ever", () =>
    Effect.gen(function* () {
      const { chat, replyTo, agent } = yield* withHooks({ garnish: () => Effect.never, afterRun: () => Effect.never })
      const [first] = yield* Effect.all([chat.say("[[say: alpha]]"), chat.say("beta")])
      yield* Effect.repeat(TestClock.adjust("1 minute"), { until: () => agent.turns.length === 2 })
      expect((yield* replyTo(first, FINAL)).text).toContain("alpha")
    }),
  )

  it.scoped("that spoils the last message costs neither the answer nor the lane", () =>
    Effect.gen(function* () {
      const { ask } = yield* withHooks({ garnish: () => Effect.interrupt, afterRun: () => Effect.interrupt })
      for (const word of ["alpha", "beta"]) expect((yield* ask(`[[say: ${word}]]`)).text).toContain(word)
    }),
  )
})

describe("what a run cost", () => {
  it.scoped("counts though the bridge crashed", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo, bridge, start } = yield* startTestBridge()
      const sent = yield* chat.say(`${spends(0.25)} [[bash: ls]]`)
      yield* offers(/Approve/)
      yield* bridge.crash
      const again = yield* start
      yield* replyTo(sent, /^interrupted/)
      expect(yield* again.use(spentInAll)).toBe(0.25)
    }),
  )

  it.scoped("counts a turn that told it only along the way, when another turn follows", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo, bridge } = yield* startTestBridge()
      const sent = yield* chat.say(`${spends(0.25)} [[bash: ls]] [[usage: {"costUsd":0.5} ]]`)
      const first = yield* offers(/Approve/)
      yield* chat.say("more", { forwardedFrom: "a channel" })
      yield* chat.waitFor("No longer needed")
      yield* TestClock.adjust("1 second")
      yield* chat.tap(
        yield* chat.waitFor(({ id, buttons }) => id !== first.id && /Approve/.test(buttons[0]?.[0]?.label ?? "")),
        /Approve/,
      )
      yield* replyTo(sent, FINAL)
      expect(yield* bridge.use(spentInAll)).toBe(0.75)
    }),
  )
})

describe("a turn that the engine starts itself", () => {
  it.scoped("is stopped if permissions were lowered since the last prompt", () =>
    Effect.gen(function* () {
      const { chat, ask, command, bridge } = yield* startTestBridge({ config: { scripted: { permissions: "full" } } })
      yield* ask("[[later: 5000 | Deployed.]]")
      yield* command("/permissions ask")
      yield* TestClock.adjust("5 seconds")
      yield* chat.waitFor(/Deployed|lowered/)
      yield* bridge.use(
        Effect.repeat(
          Effect.flatMap(Runs, (queue) => Effect.as(Effect.yieldNow(), queue.all())),
          { until: (runs) => runs.length === 0 },
        ),
      )
      expect((yield* command("/cancel")).text).toContain("nothing to stop")
    }),
  )

  it.scoped("is followed though the store fails", () =>
    Effect.gen(function* () {
      const { chat, ask, bridge } = yield* startTestBridge()
      yield* ask("[[later: 5000 | Deployed.]]")
      yield* bridge.use(Effect.flatMap(Database, ({ sql, run }) => run(sql`PRAGMA query_only = ON`)))
      yield* TestClock.adjust("5 seconds")
      expect((yield* chat.waitFor(/^(done|error).*\n\n(?!ok)/)).text).toContain("Deployed.")
    }),
  )

  it.scoped("does not come from a session that /new cut short", () =>
    Effect.gen(function* () {
      const { chat, replyTo, command, ask, agent } = yield* withFlaw(({ interrupt = Effect.void }) =>
        Effect.succeed({ interrupt: Effect.delay(interrupt, "1 second") }),
      )
      const sent = yield* chat.say("[[later: 5000 | Deployed.]] [[hang]]")
      yield* agent.prompted(1)
      yield* command("/new")
      yield* TestClock.adjust("2 seconds")
      yield* replyTo(sent, /^cancelled/)
      yield* TestClock.adjust("5 seconds")
      yield* ask("hello")
      expect((yield* chat.messages).filter(({ fromBot, text }) => fromBot && text.includes("Deployed"))).toEqual([])
    }),
  )
})

it.scoped("a change that comes just as a run ends does not bring its job back", () =>
  Effect.gen(function* () {
    const { chat, offers, replyTo, bridge } = yield* startTestBridge()
    const sent = yield* chat.say("[[bash: ls]]")
    const request = yield* offers(/Approve/)
    const runs = yield* bridge.use(Effect.map(Runs, (queue) => queue.all()))
    yield* chat.tap(request, /Approve/)
    yield* replyTo(sent, FINAL)
    const { amend } = yield* bridge.use(Runs)
    const taken = yield* Effect.forEach(runs, (run) => amend(run, { prompt: { text: "late" } }))
    expect([taken, yield* bridge.use(Effect.flatMap(RunStore, (jobs) => jobs.all))]).toEqual([[false], []])
  }),
)
