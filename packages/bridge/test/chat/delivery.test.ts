import { describe, expect, it } from "@effect/vitest"
import { type Address, Refused, type TransportError, Unreachable } from "@untether/chat"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { Database } from "../../src/store/database.ts"

const failing = (fault: (to: Address, text: string) => TransportError | false): TestBridgeOptions => ({
  transport: (inner) => ({
    ...inner,
    send: (to, content, options) =>
      Effect.suspend(() => {
        const error = fault(to, content.body.text)
        return error ? Effect.fail(error) : inner.send(to, content, options)
      }),
  }),
})

const paragraphs = (count: number) => Array.from({ length: count }, (_, n) => `Paragraph ${n} ${"x".repeat(900)}`)
const action = (detail: object) => `[[action: ${JSON.stringify(detail)} ]]`

describe("an answer", () => {
  it.scoped("that is long comes whole and in order, with one notification and the footer last", () =>
    Effect.gen(function* () {
      const { chat, ask } = yield* startTestBridge({ chat: { session_mode: "stateless", forward_coalesce_s: 0 } })
      const text = paragraphs(7)
      yield* chat.say(`alpha [[say: ${text.join("\n\n")}]]`)
      yield* chat.waitFor("🏷 dir: app | edits\n\n↩️")
      const parts = (yield* chat.messages).filter((message) => FINAL.test(message.text))
      expect(parts.map((part) => [part.text.split("\n")[0], part.silent])).toEqual([
        ["done · scripted · 0s", false],
        ["done · scripted · 0s · continued (2/3)", true],
        ["done · scripted · 0s · continued (3/3)", true],
      ])
      expect(parts.flatMap((part) => part.text.match(/Paragraph.*/g))).toEqual(text)
      expect((yield* ask("[[history]]", { replyTo: parts[0]?.id })).text).toContain("history: alpha")
    }),
  )

  it.scoped("outlasts an outage and a crash, and comes once", () =>
    Effect.gen(function* () {
      let attempts = 0
      let down = true
      const outage = failing(
        (_, text) => down && FINAL.test(text) && ++attempts > 0 && new Unreachable({ message: "down" }),
      )
      const { chat, replyTo, bridge, start, agent } = yield* startTestBridge(outage)
      const sent = yield* chat.say("[[say: precious]]")
      yield* Effect.repeat(TestClock.adjust("1 second"), { until: () => attempts > 3 })
      yield* bridge.crash
      down = false
      yield* start
      yield* replyTo(sent, /precious/)
      yield* chat.until(({ messages }) => messages.filter((message) => message.replyTo === sent.id).length === 1)
      expect(agent.turns).toHaveLength(1)
    }),
  )

  it.scoped.each(["topic-gone", "topic-closed"] as const)("comes to the chat after %s", (reason) =>
    Effect.gen(function* () {
      const refusing = failing(
        ({ topic }, text) => topic !== undefined && FINAL.test(text) && new Refused({ reason, message: "no" }),
      )
      const { chat, command } = yield* startTestBridge(refusing)
      yield* chat.say("/app [[say: precious]]", { topic: "5" })
      expect((yield* chat.waitFor(/precious[\s\S]*\(from a/)).topic).toBeUndefined()
      expect((yield* command("/ctx", { topic: "5" })).text).toContain(
        reason === "topic-gone" ? "Bound to: nothing" : "Bound to: app",
      )
    }),
  )

  it.scoped("follows a group that becomes a supergroup, and so do its sessions and settings", () =>
    Effect.gen(function* () {
      let moved = false
      const moving = failing(
        ({ chat }) =>
          moved && chat === "-5" && new Refused({ reason: "chat-moved", message: "moved", movedTo: "-1005" }),
      )
      const { chat, ask, command } = yield* startTestBridge({
        ...moving,
        chat: { chat_id: -5, allowed_user_ids: [1] },
        memory: { admins: ["1"] },
      })
      yield* command("/model big", { chat: "-5" })
      yield* ask("alpha", { chat: "-5" })
      moved = true
      yield* chat.say("/ping", { chat: "-5" })
      expect((yield* chat.waitFor("pong")).chat).toBe("-1005")
      expect((yield* ask("beta [[history]]", { chat: "-1005" })).text).toMatch(/history: alpha; beta[\s\S]*big/)
    }),
  )

  it.scoped("holds none of the config's secrets", () =>
    Effect.gen(function* () {
      const key = "sk-a-secret-of-the-config"
      const { chat, ask, offers } = yield* startTestBridge({ chat: { voice_transcription_api_key: key } })
      expect((yield* ask(`[[say: it is **${key}** or [here](https://example.com/${key})]]`)).text).toContain(
        "it is •••",
      )
      yield* chat.say(`[[ask: ${key}? | ${key}]]`)
      yield* offers(/•••/)
      expect(JSON.stringify((yield* chat.messages).filter(({ fromBot }) => fromBot))).not.toContain(key)
    }),
  )

  it.scoped("still comes, with the cause, when the disk fills up during the run", () =>
    Effect.gen(function* () {
      const { chat, replyTo, bridge, agent } = yield* startTestBridge({ chat: { forward_coalesce_s: 0 } })
      const sent = yield* chat.say(`[[sleep: 1000]] [[say: ${paragraphs(30).join("\n\n")}\n\nTHE END]]`)
      yield* replyTo(sent, /^starting/)
      yield* agent.prompted(1)
      yield* bridge.use(Effect.flatMap(Database, ({ sql, run }) => run(sql`PRAGMA max_page_count = 1`)))
      yield* TestClock.adjust("1 second")
      yield* chat.waitFor(({ text }) => /^done[\s\S]*THE END/.test(text))
      yield* chat.waitFor("is full. Free some space")
    }),
  )
})

describe("an answer past the limits", () => {
  const answer = Effect.fnUntraced(function* (count: number, settings: object) {
    const world = yield* startTestBridge({ chat: { forward_coalesce_s: 0, ...settings } })
    const text = paragraphs(count).join("\n\n")
    return { ...world, text, final: yield* world.ask(`[[say: ${text}]]`) }
  })

  it.scoped("is cut to one message with message_overflow = trim", () =>
    Effect.map(answer(10, { message_overflow: "trim" }), ({ final }) => expect(final.text).toMatch(/…\n\n🏷 dir: app/)),
  )

  it.scoped("comes as its start and a document", () =>
    Effect.gen(function* () {
      const { chat, text, final } = yield* answer(200, {})
      expect(final.text).toContain("follows as a file")
      const { files } = yield* chat.waitFor((message) => message.files.length > 0)
      expect(Buffer.from(files[0]?.bytes ?? []).toString()).toBe(text)
    }),
  )
})

describe("progress", () => {
  it.scoped("shows the agent's words, its to-do list and its last steps", () =>
    Effect.gen(function* () {
      const { chat, command, project, agent } = yield* startTestBridge({ config: { progress: { max_actions: 4 } } })
      yield* command("/verbose on")
      const changes = ["a", "b", "c", "d"].map((name) => ({ path: `${project}/${name}.ts`, change: "update" }))
      const details = [
        { kind: "subagent", task: "scrolled away" },
        { kind: "tool", name: "Read", target: `${project}/src/cart.ts` },
        { kind: "command", command: "npm test", exitCode: 1, output: "noise\n1 failed\n" },
        { kind: "search", query: "rounding" },
        { kind: "files", changes },
        { kind: "text", text: "Found it." },
        {
          kind: "todo",
          items: [
            { text: "Read", status: "done" },
            { text: "Fix", status: "active" },
          ],
        },
        { kind: "notice", text: "Retrying in 2s", retrying: true },
      ]
      yield* chat.say(`${details.map(action).join("")} [[hang]]`)
      yield* agent.prompted(1)
      yield* TestClock.adjust("2 seconds")
      expect((yield* chat.waitFor(/^working/)).text).toMatchInlineSnapshot(`
        "working · scripted · 0s · step 5

        Found it.

        to do (1/2)
        ☑ Read
        ▸ Fix

        ✓ tool: Read src/cart.ts
        ✓ npm test (exit 1)
           → 1 failed
        ✓ searched: rounding
        ✓ files: update a.ts, update b.ts, update c.ts and 1 more
        ⏳ Retrying in 2s

        🏷 dir: app | edits"
      `)
    }),
  )

  it.scoped("gives way to a footer with the turn's cost, context fill and pressing quota", () =>
    Effect.gen(function* () {
      const { ask } = yield* startTestBridge({ config: { scripted: { model: "claude-opus-4-6-20260101" } } })
      const quota = [
        { name: "5h", usedPercent: 71, resetsAt: 8_100_000 },
        { name: "7d", usedPercent: 30 },
      ]
      const usage = {
        costUsd: 0.0042,
        modelCalls: 5,
        inputTokens: 12_400,
        outputTokens: 320,
        context: { used: 5, size: 8 },
        quota,
      }
      expect((yield* ask(`[[usage: ${JSON.stringify(usage)} ]]`)).text.split("\n").slice(4)).toEqual([
        "🏷 dir: app | opus 4.6 · edits · 63% context used",
        "💰 $0.0042 · 12.4k tokens in, 320 out",
        "⚡ 5h: 71% used, resets in 2h 15m",
        "⚡ 7d: 30% used",
      ])
    }),
  )
})
