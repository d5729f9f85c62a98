import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"

const HOUR = 3_600_000

describe("a usage limit", () => {
  it.scoped("is retried at its reset, after a restart, without displacing a newer session", () =>
    Effect.gen(function* () {
      const config = { triggers: { default_timezone: "Australia/Brisbane" } }
      const { ask, command, chat, agent, bridge, start } = yield* startTestBridge({ config })
      const failed = yield* ask(`alpha [[write: a.txt | a]] [[fail: limit | ${5 * HOUR}]]`)
      yield* chat.tap(failed, /^Retry at 3:00\spm$/)
      expect((yield* chat.waitFor("tried again in 5h")).buttons).toMatchObject([[{ label: "Cancel" }]])
      expect((yield* command("/status")).text).toContain("retry · alpha")
      yield* command("/new")
      yield* ask("omega")
      yield* bridge.crash
      yield* TestClock.setTime(6 * HOUR)
      yield* start
      yield* chat.waitFor(({ replyTo, text }) => replyTo === failed.replyTo && text.startsWith("done"))
      expect(agent.turns[2]).toMatchObject({
        sessionId: agent.turns[0]?.sessionId,
        prompt: { text: expect.stringContaining("finish the task") },
      })
      expect((yield* ask("beta [[history]]")).text).toContain("history: omega; beta")
    }),
  )

  it.scoped("with no known reset repeats the prompt at once, and then no other choice acts", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { ask, chat, agent } = yield* startTestBridge({ engines: [other.engine] })
      expect((yield* ask("[[fail: rejected]]")).buttons).toEqual([])
      const failed = yield* ask("alpha [[fail: limit]]")
      yield* chat.tap(failed, /^Retry$/)
      expect(yield* chat.toastFor(yield* chat.tap(failed, "other"))).toContain("chosen already")
      yield* agent.prompted(3)
      expect([agent.turns[2], other.turns]).toEqual([agent.turns[1], []])
    }),
  )

  it.scoped("hands the conversation, and the next message, to an engine that can hold the level", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const reckless = scriptedEngine("reckless", { capabilities: { levels: ["full"] } })
      const { ask, chat, project } = yield* startTestBridge({
        engines: [other.engine, reckless.engine],
        config: { other: { permissions: "full" }, reckless: { permissions: "full" } },
      })
      yield* ask("alpha [[say: first answer]]")
      const failed = yield* ask(`beta [[aside: half way]] [[fail: limit | ${72 * HOUR}]]`)
      expect(failed.buttons.flat().map(({ label }) => label)).toEqual([
        expect.stringMatching(/^Retry at \d Jan/),
        "Continue with other",
      ])
      yield* chat.tap(failed, "other")
      yield* chat.waitFor("Your next messages here go to other")
      yield* ask("gamma")
      const [first, second] = other.turns
      expect(first).toMatchObject({ cwd: project, prompt: { literal: true }, settings: { level: "edits" } })
      expect(first?.prompt.text).toMatch(/^beta.*usage limit.*> alpha.*> first answer.*> half way/s)
      expect(second?.sessionId).toBe(first?.sessionId)
    }),
  )

  it.scoped("lets a group's member hand a task over without choosing the group's engine", () =>
    Effect.gen(function* () {
      const { ask, chat } = yield* startTestBridge({
        engines: [scriptedEngine("other").engine],
        config: { projects: { app: { chat_id: -5 } } },
      })
      yield* chat.tap(yield* ask("[[fail: limit]]", { chat: "-5" }), "other")
      yield* chat.waitFor("Reply to its answer")
      expect((yield* ask("next", { chat: "-5" })).text).toMatch(/^done · scripted/)
    }),
  )
})
