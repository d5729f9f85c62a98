import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage } from "@untether/local/memory-chat"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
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

  it.scoped("/export gives the session, as a document when long", () =>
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

it.scoped("/export means the session that a message in its place would continue", () =>
  Effect.gen(function* () {
    const { ask, command, chat } = yield* startTestBridge()
    const exported = (replyTo?: string) =>
      Effect.map(command("/export", { replyTo }), ({ text }) => text.match(/(?<=^> ).*/gm))
    const first = yield* ask("alpha")
    yield* command("/new")
    expect((yield* command("/export")).text).toContain("starts a new session")
    yield* ask("beta")
    const confirmed = yield* command("/at 1m later")
    yield* TestClock.adjust("1 minute")
    yield* chat.waitFor(/^done.*⏰ at/s)
    expect([yield* exported(), yield* exported(first.id), yield* exported(confirmed.id)]).toEqual([
      ["beta"],
      ["alpha"],
      ["later"],
    ])

    yield* chat.tap(yield* command("/sessions"), /alpha/)
    yield* chat.waitFor("Your next message continues it")
    expect(yield* exported()).toEqual(["alpha"])
  }),
)

it.scoped("where tabs are lost, a button gives the code as it was written", () =>
  Effect.gen(function* () {
    const { ask, chat } = yield* startTestBridge({
      transport: (real) => ({ ...real, limits: { ...real.limits, losesTabs: true } }),
    })
    yield* chat.tap(yield* ask("[[say: Add:\n```make\ntest:\n\tnode --test\n```]]"), /tabs/)
    const [file] = (yield* chat.waitFor(({ files }) => files.length > 0)).files
    expect([file?.name, Buffer.from(file?.bytes ?? []).toString()]).toEqual(["Makefile", "test:\n\tnode --test\n"])
    expect((yield* ask("[[say: no tab]]")).text).not.toContain("Tabs")
  }),
)

it.scoped("a plan is in /export, and its tabs come in a file where a message loses them", () =>
  Effect.gen(function* () {
    const { chat, command, offers, replyTo } = yield* startTestBridge({
      transport: (real) => ({ ...real, limits: { ...real.limits, losesTabs: true } }),
    })
    const text = "Add:\n```make\ntest:\n\tnode --test\n```"
    const contents = ({ files }: ChatMessage) => Buffer.from(files[0]?.bytes ?? []).toString()
    const sent = yield* chat.say(`[[request: ${JSON.stringify({ kind: "plan", text })} ]]`)
    yield* chat.tap(yield* offers(/Approve plan/), /Approve plan/)
    yield* replyTo(sent, FINAL)
    expect(contents(yield* chat.waitFor(({ files }) => files[0]?.name === "plan-with-tabs.md"))).toBe(text)
    expect(contents(yield* command("/export"))).toContain(`### Plan\n\n${text}`)
  }),
)
