import { describe, expect, it } from "@effect/vitest"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"

const withHistory = Effect.gen(function* () {
  const world = yield* startTestBridge({ config: { permissions: "full" }, chat: { forward_coalesce_s: 0 } })
  yield* world.ask("alpha [[bash: echo hi]] [[say: the answer]]")
  yield* TestClock.adjust("2 days")
  yield* world.ask("beta [[fail: other]]")
  yield* world.bridge.crash
  yield* world.start
  return world
})

describe("after a restart", () => {
  it.scoped("/stats counts by engine and period", () =>
    Effect.gen(function* () {
      const { command } = yield* withHistory
      expect((yield* command("/stats")).text).toContain("scripted: 1 run · 0 actions · 0s\n1 manual · 0 triggered")
      expect((yield* command("/stats Week scripted")).text).toContain("Total: 2 runs · 1 action")
      expect((yield* command("/stats yesterday")).text).toContain("Usage: /stats")
      yield* TestClock.adjust("7 days")
      expect((yield* command("/stats week")).text).toBe("No runs in the last 7 days.")
      expect((yield* command("/stats all")).text).toContain("2 runs")
    }),
  )

  it.scoped("/export gives the scope's latest session, as a document when long", () =>
    Effect.gen(function* () {
      const { command, ask } = yield* withHistory
      expect((yield* command("/export")).text).toMatch(
        /^# scripted · scripted-1[\s\S]*> alpha[\s\S]*- ✓ echo hi\n\nthe answer\n\n## Turn 2[\s\S]*Error: The script/,
      )
      expect((yield* command("/export", { topic: "5" })).text).toContain("nothing to export")
      yield* ask(`[[say: ${"x".repeat(3000)}]]`)
      const [file] = (yield* command("/export json")).files
      expect(JSON.parse(Buffer.from(file?.bytes ?? []).toString()).turns).toMatchObject([
        { answer: "the answer" },
        { outcome: "error" },
        {},
      ])
    }),
  )
})
