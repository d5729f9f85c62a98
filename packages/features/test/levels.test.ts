import { describe, expect, it } from "@effect/vitest"
import { Refused, type Transport } from "@untether/chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { Moves } from "../../bridge/src/store/moves.ts"

const TOPIC = { topic: "7" }

/** A bridge whose topic can be deleted. */
const withTopic = Effect.gen(function* () {
  let gone = false
  const transport = (real: Transport["Type"]): Transport["Type"] => ({
    ...real,
    send: (to, ...rest) =>
      Effect.suspend(() =>
        gone && to.topic ? new Refused({ reason: "topic-gone", message: "No such topic." }) : real.send(to, ...rest),
      ),
  })
  return { ...(yield* startTestBridge({ transport })), deleteTopic: Effect.sync(() => (gone = true)) }
})

describe("work that starts later", () => {
  it.scoped("keeps its topic's level once the topic is gone, whether scheduled or queued", () =>
    Effect.gen(function* () {
      const { chat, command, agent, deleteTopic } = yield* withTopic
      yield* command("/permissions ask", TOPIC)
      yield* command("/at 2m scheduled", TOPIC)
      yield* command("first [[sleep: 1000]]", TOPIC)
      yield* agent.prompted(1)
      yield* command("second [[sleep: 1000]]", TOPIC)
      yield* command("third", TOPIC)
      yield* deleteTopic
      yield* Effect.repeat(TestClock.adjust("1 second"), { until: () => agent.turns.length === 4 })
      yield* chat.waitFor("from a deleted topic")
      expect(agent.turns.map(({ settings }) => [settings.level, settings.strict])).toEqual(Array(4).fill(["ask", true]))
    }),
  )

  it.scoped.each([
    { made: "ask", next: "full", runs: "ask" },
    { made: "ask", next: "clear", runs: "ask" },
    { made: "edits", next: "plan-auto", runs: "edits" },
    { made: "full", next: "ask", runs: "ask" },
  ])("made at $made runs at $runs after /permissions $next", ({ made, next, runs }) =>
    Effect.gen(function* () {
      const { chat, command, agent } = yield* startTestBridge()
      yield* command(`/permissions ${made}`)
      yield* command("/at 1m later")
      yield* command(`/permissions ${next}`)
      yield* TestClock.adjust("1 minute")
      yield* chat.waitFor(FINAL)
      expect(agent.turns).toMatchObject([{ settings: { level: runs, strict: true } }])
    }),
  )

  it.scoped("follows the level of a group that has changed its id", () =>
    Effect.gen(function* () {
      const { command, agent, bridge } = yield* startTestBridge({
        config: { projects: { app: { chat_id: -5 } } },
        transport: (real) => ({ ...real, isAdmin: () => Effect.succeed(true) }),
      })
      yield* command("/at 1m later", { chat: "-5" })
      yield* command("/permissions ask", { chat: "-5" })
      yield* bridge.use(Effect.flatMap(Moves, (moves) => moves.move("-5", "-1005")))
      yield* TestClock.adjust("1 minute")
      yield* agent.prompted(1)
      expect(agent.turns[0]?.settings.level).toBe("ask")
    }),
  )

  it.scoped.each([/^Retry at/, /other/])("from the button %s stays at the level of the run that was stopped", (label) =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { chat, ask, command, agent } = yield* startTestBridge({ engines: [other.engine] })
      yield* command("/permissions ask")
      const failed = yield* ask("[[fail: limit | 60000]]")
      yield* command("/permissions full")
      yield* chat.tap(failed, label)
      const turns = () => [...agent.turns, ...other.turns]
      yield* Effect.repeat(TestClock.adjust("30 seconds"), { until: () => turns().length === 2 })
      expect(turns()[1]?.settings.level).toBe("ask")
    }),
  )

  it.scoped("from Resume stays at the level of the run that a crash cut off", () =>
    Effect.gen(function* () {
      const { chat, command, offers, agent, bridge, start } = yield* startTestBridge()
      yield* chat.say("[[bash: make]]")
      yield* offers(/Approve/)
      yield* bridge.crash
      yield* start
      yield* command("/permissions full")
      yield* chat.tap(yield* offers(/Resume/), /Resume/)
      yield* agent.prompted(2)
      expect(agent.turns[1]?.settings.level).toBe("edits")
    }),
  )

  it.scoped("from a loop stays at the level of the run that set it", () =>
    Effect.gen(function* () {
      const { engine, turns, prompted } = scriptedEngine("looper", { capabilities: { schedules: true } })
      const config = { default_engine: "looper", loop: { enabled: true } }
      const { ask, command, bridge, start } = yield* startTestBridge({ engines: [engine], config })
      yield* ask('[[action: {"kind":"schedule","name":"job","delaySeconds":60} ]]')
      yield* command("/permissions full")
      yield* bridge.crash
      yield* start
      yield* TestClock.adjust("1 minute")
      yield* prompted(2)
      expect(turns[1]?.settings.level).toBe("edits")
    }),
  )
})

describe("once a plan is approved", () => {
  it.scoped.each(["chat", "stateless"])("the level in force is shown, with %s sessions", (session_mode) =>
    Effect.gen(function* () {
      const { chat, command, offers, replyTo } = yield* startTestBridge({ chat: { session_mode } })
      yield* command("/permissions plan")
      const sent = yield* chat.say("[[plan: Step one]] [[bash: make]]")
      yield* chat.tap(yield* offers(/Approve plan/), /Approve plan/)
      const request = yield* chat.waitFor(/wants to run/)
      expect((yield* command("/status")).text).toContain(" · edits · ")
      expect((yield* command("/permissions")).text).toContain("Permissions: edits in this session")
      yield* chat.tap(request, /Approve/)
      yield* replyTo(sent, FINAL)

      const labels = (text: string) =>
        Effect.map(command(text), ({ buttons }) => buttons.flat().map(({ label }) => label))
      expect(yield* labels("/permissions")).toContain("✓ edits")
      expect(yield* labels("/config")).toContain("Permissions: edits")
      expect((yield* command("/planmode")).text).toContain("Permissions: plan")
      expect((yield* command("/permissions")).text).toContain("Permissions: plan (chat)")
    }),
  )

  it.scoped("a new session is shown as planning again", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* startTestBridge({ config: { permissions: "plan-auto" } })
      yield* ask("[[plan: Step one]]")
      expect((yield* command("/permissions")).text).toContain("Permissions: full in this session")
      yield* command("/new")
      expect((yield* command("/permissions")).text).toContain("Permissions: plan-auto (config)")
    }),
  )
})
