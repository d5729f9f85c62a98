import { describe, expect, it } from "@effect/vitest"
import { EngineError } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Deferred, Effect, TestClock } from "effect"
import { withSessions } from "../../bridge/test/faults/support.ts"

const costing = (costUsd: number) => `[[usage: ${JSON.stringify({ costUsd, inputTokens: 1000, outputTokens: 10 })} ]]`
const budget = (limits: object) =>
  startTestBridge({ config: { cost_budget: { enabled: true, ...limits }, footer: { show_api_cost: false } } })

describe("a budget", () => {
  it.scoped("warns near a limit and at it, whatever the footer shows, but stops nothing", () =>
    Effect.gen(function* () {
      const { ask } = yield* budget({ max_cost_per_run: 1, max_cost_per_day: 2 })
      const footers = yield* Effect.forEach([0.1, 0.8, 1.2, 0.1], (cost) =>
        Effect.map(ask(costing(cost)), ({ text }) => text.split("\n").slice(5)),
      )
      expect(footers).toEqual([
        [],
        ["⚠️ This run: $0.80 of the $1.00 budget"],
        ["🛑 This run: $1.20 of the $1.00 budget", "🛑 Today: $2.10 of the $2.00 budget"],
        ["🛑 Today: $2.20 of the $2.00 budget"],
      ])
    }),
  )

  it.scoped("with auto_cancel refuses runs once the day's is spent, across a restart, until the next day", () =>
    Effect.gen(function* () {
      const { ask, bridge, start, agent } = yield* budget({ max_cost_per_day: 1, auto_cancel: true })
      yield* ask(costing(0.75))
      yield* ask(costing(0.25))
      yield* bridge.crash
      yield* start
      expect((yield* ask("more")).text).toMatch(/^error[\s\S]*\$1\.00 of the \$1\.00 budget is spent/)
      yield* TestClock.adjust("1 day")
      yield* ask("more")
      expect(agent.turns.map(({ settings }) => settings.maxCostUsd)).toEqual([1, 0.25, 1])
    }),
  )

  it.scoped("with auto_cancel stops a run whose cost reaches the limit", () =>
    Effect.gen(function* () {
      const { ask } = yield* budget({ max_cost_per_run: 1, auto_cancel: true })
      const { text } = yield* ask('[[action: {"kind":"usage","usage":{"costUsd":1.5}} ]] [[hang]]')
      expect(text).toMatch(/^cancelled[\s\S]*budget's limit[\s\S]*🛑 This run: \$1\.50/)
    }),
  )
})

describe("a run's budget", () => {
  const CAPPED = { cost_budget: { enabled: true, max_cost_per_run: 1, auto_cancel: true }, permissions: "plan-auto" }

  /** At `plan-auto`, on an engine that takes a second turn to carry out its plan, and plays `second` in it. */
  const inTwoTurns = Effect.fnUntraced(function* (second: string) {
    const agent = scriptedEngine("planner", { capabilities: { plans: false } })
    const engine = withSessions(agent.engine, ({ run }) =>
      Effect.succeed({ run: (prompt, settings) => run(agent.turns.length > 0 ? { text: second } : prompt, settings) }),
    )
    const { ask } = yield* startTestBridge({ engines: [engine], config: { ...CAPPED, default_engine: "planner" } })
    return { ask, caps: () => agent.turns.map(({ settings }) => settings.maxCostUsd) }
  })

  it.scoped("is shared by its turns", () =>
    Effect.gen(function* () {
      const { ask, caps } = yield* inTwoTurns('[[action: {"kind":"usage","usage":{"costUsd":0.75}} ]] [[hang]]')
      expect((yield* ask(costing(0.75))).text).toMatch(/^cancelled[\s\S]*budget's limit[\s\S]*This run: \$1\.50/)
      expect(caps()).toEqual([1, 0.25])
    }),
  )

  it.scoped.each([costing(1), `${costing(1)} [[fail: cut-off]]`])("once spent allows no further turn: %s", (prompt) =>
    Effect.gen(function* () {
      const { ask, caps } = yield* inTwoTurns("")
      expect((yield* ask(prompt)).text).toMatch(/^cancelled[\s\S]*budget's limit/)
      expect(caps()).toEqual([1])
    }),
  )
})

it.scoped("paid extra usage is told once, across a restart, until the quota resets", () =>
  Effect.gen(function* () {
    const { chat, ask, bridge, start } = yield* startTestBridge()
    const billed = `[[action: ${JSON.stringify({ kind: "usage", usage: { overage: { until: 7_200_000 } } })} ]]`
    const told = Effect.map(chat.messages, (all) => all.filter(({ text }) => text.startsWith("💳")))
    yield* ask(`${billed} ${billed}`)
    yield* bridge.crash
    yield* start
    yield* ask(billed)
    expect(yield* told).toMatchObject([{ text: expect.stringMatching(/paid extra usage.*resets in 2h/) }])
    yield* TestClock.adjust("2 hours")
    yield* ask(billed)
    expect(yield* told).toHaveLength(2)
  }),
)

describe("/usage", () => {
  it.scoped("gives the engine's quota windows and totals, and with debug what went wrong", () =>
    Effect.gen(function* () {
      let quota: Effect.Effect<Array<{ name: string; usedPercent: number }>, EngineError> = Effect.succeed([
        { name: "5h", usedPercent: 45 },
      ])
      const { engine } = scriptedEngine("paid", {
        facilities: {
          quota: Effect.suspend(() => quota),
          inspect: Effect.succeed({ login: "signed in", expiresAt: 180_000 } as const),
        },
      })
      const { ask, command } = yield* startTestBridge({ engines: [engine], config: { default_engine: "paid" } })
      yield* ask(costing(0.5))
      expect((yield* command("/usage")).text).toMatch(
        /▰{5}▱{5} 5h: 45% used\n\nToday: 1 run · \$0\.50 · 1\.0k tokens in, 10 out/,
      )
      quota = new EngineError({ kind: "login", message: "No account." })
      yield* TestClock.adjust("1 minute")
      expect((yield* command("/usage debug")).text).toMatch(
        /45%[\s\S]*1m 00s ago\nLast error: No account\.\nLogin: signed in · expires in 2m 00s/,
      )
      expect((yield* command("/stats auth")).text).toBe("scripted: unknown\npaid: signed in")
    }),
  )
})

describe("/auth", () => {
  it.scoped("relays the link and code, one sign-in at a time, and then the outcome", () =>
    Effect.gen(function* () {
      const entered = yield* Deferred.make<void>()
      const login = Effect.succeed({
        url: "https://example.com/device",
        code: "AB-12",
        finished: Deferred.await(entered),
      })
      const { chat, command } = yield* startTestBridge({
        engines: [scriptedEngine("paid", { facilities: { login } }).engine],
      })
      expect((yield* command("/auth scripted")).text).toContain("Usage: /auth paid")
      expect((yield* command("/auth paid")).text).toMatch(/example\.com\/device\nand enter AB-12\n\nDo not share/)
      expect((yield* command("/auth paid")).text).toContain("under way already")
      yield* TestClock.adjust("16 minutes")
      yield* chat.waitFor("not entered in time")
      yield* command("/auth paid")
      yield* Deferred.succeed(entered, undefined)
      yield* chat.waitFor("paid is signed in")
    }),
  )
})
