import { describe, expect, it } from "@effect/vitest"
import { rich, Transport } from "@untether/chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"

const LONG_PROMPTS = { chat: { forward_coalesce_s: 0 } }
const request = (detail: object) => `[[request: ${JSON.stringify(detail)} ]]`

describe("an approval", () => {
  it.scoped("shows the whole command, counts once, and loses its buttons", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo } = yield* startTestBridge()
      const sent = yield* chat.say("[[bash: touch a]] [[bash: rm b]] [[results]]")
      const first = yield* offers(/Approve/)
      expect(first.text).toContain("touch a")
      expect(first.silent).toBe(false)
      expect(yield* chat.toastFor(yield* chat.tap(first, /Approve/))).toBe("✅ Approved")

      const second = yield* chat.waitFor("rm b")
      expect(yield* chat.toastFor(yield* chat.tap(first, /Approve/))).toContain("lapsed")
      yield* chat.tap(second, /Deny/)
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/results: approved; denied: The user denied this/)
      expect((yield* chat.waitFor(/^✅ Approved · touch a$/)).buttons).toEqual([])
    }),
  )

  it.scoped("for the session covers that exact command in that session, across a restart", () =>
    Effect.gen(function* () {
      const { chat, offers, ask, replyTo, bridge, start, command } = yield* startTestBridge()
      const sent = yield* chat.say("[[bash: npm test]]")
      yield* chat.tap(yield* offers(/session/), /session/)
      yield* replyTo(sent, FINAL)
      yield* bridge.crash
      yield* start
      expect((yield* ask("[[bash: npm test]] [[results]]")).text).toContain("results: approved")

      yield* replyTo(yield* chat.say("[[bash: npm test && rm -r ~]]"), /wants to run/)
      yield* command("/new")
      yield* replyTo(yield* chat.say("[[bash: npm test]]"), /wants to run/)
    }),
  )

  const command = { kind: "approval", tool: "Shell", access: "command", subject: "rm -r data" }
  const edit = { kind: "approval", tool: "Edit", access: "edit", subject: "/app/a", paths: ["/app/a"] }
  it.scoped.each([
    { granted: command, change: { folder: "/home/me" }, shown: "It runs in /home/me" },
    { granted: command, change: { concern: "This can delete data/" }, shown: "⚠️ This can delete data/" },
    {
      granted: edit,
      change: { links: [{ path: "/app/a", target: "/home/me/.bashrc" }] },
      shown: "/app/a leads to /home/me/.bashrc",
    },
    { granted: edit, change: { deletes: ["/app/a"] }, shown: "wants to edit" },
    { granted: { ...edit, access: "read" }, change: { search: true }, shown: "wants to search" },
  ])("for the session does not cover more than it showed: $shown", ({ granted, change, shown }) =>
    Effect.gen(function* () {
      const { chat, offers, ask, replyTo } = yield* startTestBridge()
      const sent = yield* chat.say(request(granted))
      yield* chat.tap(yield* offers(/session/), /session/)
      yield* replyTo(sent, FINAL)
      yield* ask(request(granted))
      expect((yield* replyTo(yield* chat.say(request({ ...granted, ...change })), /wants to/)).text).toContain(shown)
    }),
  )

  it.scoped("offers no grant for a call whose input was not shown", () =>
    Effect.gen(function* () {
      const { chat, offers } = yield* startTestBridge()
      yield* chat.say(request({ ...command, access: "other", subject: "{}", opaque: true }))
      expect((yield* offers(/Approve/)).buttons.flat().map(({ label }) => label)).toEqual([
        "✅ Approve",
        "❌ Deny",
        "More…",
      ])
    }),
  )

  it.scoped("names an edited file once, and shrinks to a line when settled", () =>
    Effect.gen(function* () {
      const { chat, offers } = yield* startTestBridge()
      const edit = (to: string) =>
        request({
          kind: "approval",
          tool: "Edit",
          access: "edit",
          subject: "/a",
          diff: `--- /a\n+++ ${to}\n@@ -1 +0 @@\n-x\n`,
        })
      yield* chat.say(edit("/a") + edit("/dev/null"))
      const first = yield* offers(/Approve/)
      expect(first.text).toMatch(/wants to edit\n\n\/a\n\n@@ -1 \+0 @@\n-x\n\nReply/)
      yield* chat.tap(first, /Approve/)
      yield* chat.waitFor(/^✅ Approved · edit \/a$/)
      expect((yield* chat.waitFor("+++ /dev/null")).text).toContain("Reply to deny")
    }),
  )

  it.scoped("is denied by a reply, with that as the reason", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo, agent } = yield* startTestBridge()
      const sent = yield* chat.say("[[bash: rm b]] [[results]]")
      yield* chat.say("keep b", { replyTo: (yield* offers(/Approve/)).id })
      expect((yield* replyTo(sent, FINAL)).text).toContain("results: denied: keep b")
      expect(agent.turns).toHaveLength(1)
    }),
  )

  it.scoped("passes the reason on as a message, where the engine takes none", () =>
    Effect.gen(function* () {
      const terse = scriptedEngine("terse", { capabilities: { denyReason: false, steering: false } })
      const { chat, offers, ask } = yield* startTestBridge({ engines: [terse.engine] })
      yield* chat.say("/terse alpha [[bash: rm b]]")
      const answer = yield* ask("keep b [[history]]", { replyTo: (yield* offers(/Approve/)).id })
      expect(answer.text).toContain("history: alpha; keep b")
    }),
  )

  it.scoped("hides nothing: invisible characters are spelt out, and a long command comes as a file", () =>
    Effect.gen(function* () {
      const { chat, offers } = yield* startTestBridge(LONG_PROMPTS)
      const diff = "+x\n".repeat(2000)
      yield* chat.say(
        request({ kind: "approval", tool: "Edit", access: "edit", subject: "a\u202Etxt.sh\r", diff, subagent: true }),
      )
      const { text } = yield* offers(/Approve/)
      expect(text).toMatch(/A subagent of scripted wants to edit[\s\S]*a\\u\{202e\}txt\.sh\\u\{d\}[\s\S]*changes\.diff/)
      const document = yield* chat.waitFor(({ files }) => files.length > 0)
      expect(Buffer.from(document.files[0]?.bytes ?? []).toString()).toBe(diff)
    }),
  )

  it.scoped("waits without expiry or stall warnings, with reminders at doubling intervals", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo } = yield* startTestBridge()
      const sent = yield* chat.say("[[bash: ls]]")
      const asked = yield* offers(/Approve/)
      yield* TestClock.adjust("150 minutes")
      yield* chat.waitFor(/^waiting · scripted/)
      const nudges = (yield* chat.messages)
        .filter(({ text }) => text.startsWith("⏳"))
        .map(({ text }) => /after (.*)\./.exec(text)?.[1])
      expect(nudges).toEqual(["10m 00s", "30m 00s", "1h 10m", "2h 30m"])
      yield* chat.tap(asked, /Approve/)
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done/)
    }),
  )

  it.scoped("takes a reply to a copy of its card that a crash kept from being recorded", () =>
    Effect.gen(function* () {
      const { chat, offers, bridge, replyTo, agent } = yield* startTestBridge()
      const sent = yield* chat.say("[[bash: ls]] [[results]]")
      const { chat: id, buttons } = yield* offers(/Approve/)
      const transport = yield* bridge.use(Transport)
      yield* transport.send({ chat: id }, { body: rich("The first copy"), buttons }, { priority: "answer" })
      const copy = yield* chat.waitFor("The first copy")
      yield* chat.say("use find", { replyTo: copy.id })
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/results: denied[\s\S]*use find/)
      yield* replyTo(yield* chat.say("yes", { replyTo: copy.id }), /did not answer it/)
      expect(agent.turns).toHaveLength(1)
    }),
  )

  it.scoped("is retired by a cancel, and by a crash", () =>
    Effect.gen(function* () {
      const { chat, offers, bridge, start, replyTo } = yield* startTestBridge()
      const noneOffered = chat.until(({ messages }) =>
        messages.every(({ buttons }) => !buttons.flat().some(({ label }) => /Approve/.test(label))),
      )
      const sent = yield* chat.say("[[bash: ls]]")
      yield* offers(/Approve/)
      yield* chat.say("/cancel")
      yield* replyTo(sent, /^cancelled/)
      yield* noneOffered

      yield* chat.say("[[bash: pwd]]")
      const asked = yield* offers(/Approve/)
      yield* TestClock.adjust("1 second")
      yield* bridge.crash
      yield* start
      yield* noneOffered
      expect(yield* chat.toastFor(yield* chat.tap(asked, /Approve/))).toContain("lapsed")
    }),
  )
})

describe("questions", () => {
  const questions = [
    {
      text: "Which?",
      multiple: true,
      options: [{ label: "Red", description: "warm" }, { label: "Green" }, { label: "Blue" }],
    },
    { text: "`Why`?", options: [{ label: "Because" }] },
  ]

  it.scoped("come one at a time, and all answers go back together", () =>
    Effect.gen(function* () {
      const { chat, replyTo, offers } = yield* startTestBridge()
      const sent = yield* chat.say(`${request({ kind: "question", questions })} [[results]]`)
      const first = yield* chat.waitFor(/^❓ 1\/2 Which\?\n\n• Red: warm/)
      expect(yield* chat.toastFor(yield* chat.tap(first, /Done/))).toContain("Tick at least one")
      for (const label of [/Red/, /Green/, /Blue/, /Green/]) yield* chat.tap(first, label)
      yield* chat.tap(yield* offers(/☑ Blue/), /Done/)

      expect(yield* chat.toastFor(yield* chat.tap(yield* chat.waitFor("2/2 Why?"), /Other/))).toContain(
        "Type your answer",
      )
      yield* replyTo(yield* chat.say("No reason"), /Answered: No reason/)
      expect((yield* replyTo(sent, FINAL)).text).toContain("results: Red+Blue+No reason")
    }),
  )

  it.scoped("take typed text from their own topic only", () =>
    Effect.gen(function* () {
      const { chat, ask, offers, replyTo } = yield* startTestBridge()
      const sent = yield* chat.say("[[ask: Which? | Red]] [[results]]", { topic: "5" })
      yield* offers(/Red/)
      expect((yield* ask("[[say: unrelated]]", { topic: "6" })).text).toContain("unrelated")
      yield* chat.say("Mauve", { topic: "5" })
      expect((yield* replyTo(sent, FINAL)).text).toContain("results: Mauve")
    }),
  )

  it.scoped("are not put with ask mode off", () =>
    Effect.gen(function* () {
      const { chat, ask, command, offers, agent } = yield* startTestBridge()
      yield* chat.tap(yield* command("/config"), /Ask mode/)
      yield* chat.toastFor(yield* chat.tap(yield* offers(/^off$/), /^off$/))
      expect((yield* ask("[[ask: Which? | Red]] [[results]]")).text).toContain("sensible assumption")
      expect(agent.turns[0]?.settings.instructions).toContain("Do not ask")
    }),
  )
})

describe("a plan", () => {
  it.scoped("is posted whole, and approving it moves the session to edits until the level is chosen again", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo, ask, command, agent } = yield* startTestBridge({
        ...LONG_PROMPTS,
        config: { permissions: "plan" },
      })
      const steps = Array.from({ length: 200 }, (_, n) => `Step ${n} of a long plan.`).join("\n\n")
      const sent = yield* chat.say(`[[plan: ${steps}]]`)
      const last = yield* offers(/Approve plan/)
      expect(last.text).toContain("Step 199")
      yield* chat.waitFor(/plan\n\nStep 0/)
      yield* chat.tap(last, /Approve plan/)
      expect((yield* replyTo(sent, FINAL)).text).toContain("| edits")
      yield* ask("next")
      yield* command("/planmode on")
      yield* ask("again")
      expect(agent.turns.map(({ settings }) => settings.level)).toEqual(["plan", "edits", "plan"])
    }),
  )

  it.scoped("can be discussed instead", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo } = yield* startTestBridge({ config: { permissions: "plan" } })
      const sent = yield* chat.say("[[plan: Rename it]] [[results]]")
      yield* chat.tap(yield* offers(/discuss/), /discuss/)
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/what they would change[\s\S]*\| plan/)
    }),
  )

  const planless = () => scriptedEngine("planless", { capabilities: { plans: false } })

  it.scoped("is the answer itself on an engine with no plan request", () =>
    Effect.gen(function* () {
      const { engine, turns } = planless()
      const { chat, ask } = yield* startTestBridge({ engines: [engine], config: { permissions: "plan" } })
      const answer = yield* ask("/planless [[say: First this]]")
      yield* chat.tap(answer, /Approve plan/)
      yield* chat.waitFor(/^done[\s\S]*\| edits/)
      expect(turns.map(({ settings, sessionId }) => `${settings.level} ${sessionId}`)).toEqual([
        "plan planless-1",
        "edits planless-1",
      ])
      expect(yield* chat.toastFor(yield* chat.tap(answer, /Approve plan/))).toContain("already")
    }),
  )

  it.scoped("cannot be approved once the session has a newer answer", () =>
    Effect.gen(function* () {
      const { engine, turns } = planless()
      const { chat, ask } = yield* startTestBridge({ engines: [engine], config: { permissions: "plan" } })
      const first = yield* ask("/planless [[say: Rename it]]")
      yield* ask("/planless [[say: Delete it]]")
      expect(yield* chat.toastFor(yield* chat.tap(first, /Approve plan/))).toContain("newer answer")
      expect(turns).toHaveLength(2)
    }),
  )

  it.scoped("is shown and approved for the user at plan-auto, on either kind of engine", () =>
    Effect.gen(function* () {
      const { engine, turns } = planless()
      const { chat, ask } = yield* startTestBridge({ engines: [engine], config: { permissions: "plan-auto" } })
      expect((yield* ask("[[plan: Rename it]] [[results]]")).text).toMatch(/approved[\s\S]*\| full/)
      yield* ask("/planless [[say: First this]]")
      yield* chat.waitFor(/First this\n\n✅ Approved for you/)
      expect(turns.map(({ settings }) => settings.level)).toEqual(["plan", "full"])
    }),
  )
})

it.scoped("an engine's warning reaches a chat once, across restarts", () =>
  Effect.gen(function* () {
    const { chat, ask, bridge, start } = yield* startTestBridge()
    const warns = (text: string) => `[[action: ${JSON.stringify({ kind: "warning", text })} ]]`
    yield* ask(warns("It will ask.") + warns("It will ask."))
    yield* bridge.crash
    yield* start
    yield* ask(warns("It will ask.") + warns("Another."))
    const told = (yield* chat.messages).flatMap(({ text }) => (text.startsWith("⚠️") ? [text] : []))
    expect(told).toEqual(["⚠️ It will ask.", "⚠️ Another."])
  }),
)
