import { expect, it } from "@effect/vitest"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { problem } from "../../src/problem.ts"
import type { Hooks } from "../../src/runs/hooks/extensions.ts"
import { inTime } from "./support.ts"

const HOOKS = ["prepare", "briefing", "beforeRun", "onReport", "garnish", "afterRun", "drop", "scheduled", "summary"]

const throws = () => {
  throw new Error("Boom")
}

/** Plugins are JavaScript, so nothing holds them to the types. */
const everyHook = (hook: () => unknown, but?: string): Hooks =>
  Object.fromEntries(HOOKS.filter((name) => name !== but).map((name) => [name, hook]))

const FAULTS: Record<string, Hooks> = {
  throw: everyHook(throws),
  die: everyHook(() => Effect.dieMessage("Boom")),
  "interrupt themselves": everyHook(() => Effect.interrupt),
  "return a promise": everyHook(async () => "Boom"),
  "give the wrong type": everyHook(() => Effect.succeed(7)),
  hang: everyHook(() => Effect.never, "beforeRun"),
}

for (const [name, hooks] of Object.entries(FAULTS))
  it.scoped(`hooks that ${name} stop no run, command or other feature`, () =>
    Effect.gen(function* () {
      const sound: Hooks = { briefing: () => "Be kind.", summary: () => Effect.succeed("All well") }
      const { ask, command, agent } = yield* startTestBridge({ features: [hooks, sound].map(Effect.succeed) })
      const { text } = yield* inTime(ask('[[action: {"kind":"usage","usage":{}} ]] [[say: alpha]]'))
      expect(text).toMatch(/^done[\s\S]*alpha/)
      expect(agent.turns[0]?.settings.instructions).toMatch(/tap\.\n\nBe kind\.$/)
      expect((yield* inTime(command("/ping"))).text).toMatch(/^🏓 pong.*\nAll well$/)
      expect((yield* inTime(command("/status"))).text).toMatch(/^Nothing is waiting/)
      expect((yield* inTime(command("/new"))).text).not.toContain("⚠️")
    }),
  )

it.scoped.each(["prepare", "beforeRun"])("a refusal by %s still reaches the person, and nothing runs", (name) =>
  Effect.gen(function* () {
    const { chat, agent } = yield* startTestBridge({
      features: [Effect.succeed({ [name]: () => problem("Not today.") })],
    })
    yield* chat.say("hello")
    yield* chat.waitFor("Not today.")
    expect(agent.turns).toEqual([])
  }),
)

it.scoped("a command whose `listed` throws is left out of /help", () =>
  Effect.gen(function* () {
    const broken = (name: string) => [{ name, description: "Broken", listed: throws }]
    const { command } = yield* startTestBridge({
      commands: broken("one"),
      features: [Effect.succeed({ commands: broken("two") })],
    })
    const { text } = yield* command("/help")
    expect([text.includes("/status"), text.includes("Broken")]).toEqual([true, false])
  }),
)
