import { describe, expect, it } from "@effect/vitest"
import { EngineError } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Deferred, Effect, TestClock } from "effect"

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
      expect((yield* command("/usage")).text).toMatch(/▰{5}▱{5} 5h: 45%\n\nToday: 1 run · \$0\.50 · 1\.0k\/10 tokens/)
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
