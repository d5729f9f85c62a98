import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { withoutMention } from "../../src/intake/admit.ts"
import { bareAnswer } from "../../src/requests/bare-words.ts"

const photo = { attachments: [{ kind: "photo", bytes: Uint8Array.of(1, 2, 3) }] } as const

describe("a bare yes or no", () => {
  it.each([
    "Yes",
    "yes.",
    "Go ahead",
    "yes, go ahead!",
    "ok go ahead",
    "Yes please",
    "👍🏽",
    " y ",
    "yes 👍",
    "yes, run it",
    "go ahead, thanks",
    "Looks good",
    "+1",
  ])("%j is a yes", (text) => expect(bareAnswer(text)).toBe("yes"))
  it.each(["No", "nope.", "👎", "no, no", "no thanks"])("%j is a no", (text) => expect(bareAnswer(text)).toBe("no"))
  it.each([
    "yes?",
    "yes but not that file",
    "yes, no",
    "ok stop",
    "go back",
    "please",
    "thanks",
    "",
    "yes\nrm it all",
    "no go",
  ])("%j says more", (text) => expect(bareAnswer(text)).toBeUndefined())

  it.scoped("approves the request that it is typed at, once, and never as a forward, an edit or a late reply", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, offers } = yield* startTestBridge({ chat: { forward_coalesce_s: 0 } })
      const sent = yield* chat.say("[[bash: one]] [[bash: two]] [[results]]")
      const first = yield* replyTo(sent, /one/)
      yield* chat.say("Yes", { replyTo: first.id })
      const second = yield* chat.waitFor(
        ({ text, buttons }) => /two/.test(text) && /Approve/.test(buttons[0]?.[0]?.label ?? ""),
      )
      expect((yield* command("yes", { replyTo: first.id })).text).toContain("has been settled")
      yield* chat.say("yes", { replyTo: second.id, forwardedFrom: "Someone" })

      const other = yield* chat.say("/ping", { replyTo: second.id })
      yield* chat.edit(other, "yes")
      yield* chat.tap(yield* offers(/edited/), /edited/)
      yield* chat.waitFor("Nothing was approved")
      yield* chat.say("no", { replyTo: second.id })
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/results: approved; denied: The user denied/)
    }),
  )
})

describe("a message while a request waits", () => {
  it.scoped("says so, and can become the reason, even where follow-ups steer", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, offers, agent } = yield* startTestBridge()
      yield* command("/steer")
      const sent = yield* chat.say("[[bash: rm -r data]] [[results]]")
      yield* offers(/Approve/)
      const yes = yield* command("go ahead")
      expect(yes.text).toContain("To approve, tap Approve")
      yield* chat.tap(yes, "cancel")
      const typed = yield* chat.say("keep the data")
      const queued = yield* replyTo(typed, /request is waiting/)
      yield* chat.tap(queued, /reason/)
      expect((yield* replyTo(sent, FINAL)).text).toContain("denied: keep the data")
      yield* replyTo(typed, /Sent as your answer/)
      expect(agent.turns).toHaveLength(1)
    }),
  )

  it.scoped("answers with its picture, which reaches the turn before the answer does", () =>
    Effect.gen(function* () {
      const { chat, replyTo, offers, agent } = yield* startTestBridge()
      const sent = yield* chat.say("[[ask: Which? | One]] [[bash: two]] [[results]]")
      yield* chat.say("the sidebar", { ...photo, replyTo: (yield* offers(/One/)).id })
      yield* chat.say("", { ...photo, replyTo: (yield* offers(/Approve/)).id })
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/the sidebar; denied: \(a picture\)/)
      expect(agent.turns.map(({ prompt }) => prompt.images?.length ?? 0)).toEqual([0, 1, 1])
    }),
  )

  it.scoped("is a whole reason on an engine that takes none with a denial", () =>
    Effect.gen(function* () {
      const { engine, turns } = scriptedEngine("terse", { capabilities: { denyReason: false } })
      const { chat, replyTo, offers } = yield* startTestBridge({ engines: [engine] })
      const sent = yield* chat.say("/terse [[bash: one]]")
      yield* chat.say("/app @types/node is there", { replyTo: (yield* offers(/Approve/)).id })
      yield* replyTo(sent, FINAL)
      expect(turns[1]?.prompt).toMatchObject({ text: "/app @types/node is there", literal: true })
    }),
  )

  it.scoped("does not bring again the conversation that its run carried on", () =>
    Effect.gen(function* () {
      const { engine, turns } = scriptedEngine("terse", { capabilities: { denyReason: false, steering: false } })
      const { chat, ask, offers } = yield* startTestBridge({ engines: [engine] })
      const first = yield* ask("earlier work")
      yield* chat.say("/terse [[bash: one]]", { replyTo: first.id })
      const reason = yield* chat.say("not that", { replyTo: (yield* offers(/Approve/)).id })
      yield* chat.waitFor(({ replyTo, text }) => replyTo === reason.id && FINAL.test(text))
      expect(turns[0]?.prompt.text).toContain("earlier work")
      expect(turns[1]?.prompt.text).toBe("not that")
    }),
  )

  it.scoped("is said once where the request itself takes a reason", () =>
    Effect.gen(function* () {
      const { engine, turns } = scriptedEngine("terse", { capabilities: { denyReason: false } })
      const { chat, replyTo, offers } = yield* startTestBridge({ engines: [engine] })
      const request = { kind: "approval", tool: "sh", access: "command", subject: "one", takesReason: true }
      const sent = yield* chat.say(`/terse [[request: ${JSON.stringify(request)} ]] [[results]]`)
      yield* chat.say("not that", { replyTo: (yield* offers(/Approve/)).id })
      expect((yield* replyTo(sent, FINAL)).text).toContain("denied: not that")
      expect(turns).toHaveLength(1)
    }),
  )

  it.scoped("is no answer to a question if it names another engine", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { chat, ask, offers } = yield* startTestBridge({ engines: [other.engine] })
      yield* chat.say("[[ask: Which? | One]]")
      yield* offers(/One/)
      expect((yield* ask("/other look at this")).text).toMatch(/^done · other/)
    }),
  )
})

it.each([
  ["@My_Bot yes", "yes"],
  ["@my_bot, not that", "not that"],
  ["yes @my_bot", "yes"],
  ["@my_bot2 ask @my_bot first", "@my_bot2 ask @my_bot first"],
])("the answer %j says %j", (text, words) => expect(withoutMention(text, "my_bot")).toBe(words))

it.scoped("text that would not queue behind a waiting request is offered as its answer", () =>
  Effect.gen(function* () {
    const { chat, agent, command, replyTo, offers } = yield* startTestBridge({ chat: { session_mode: "stateless" } })
    const sent = yield* chat.say("[[bash: one]] [[bash: two]] [[results]]")
    yield* offers(/Approve/)
    const yes = yield* command("yes")
    expect(yes.buttons.flat().map(({ label }) => label)).toEqual(["Run this separately"])
    yield* chat.tap(yield* command("No, use pnpm"), /Deny it/)
    yield* chat.waitFor(/wants to run a command\s+two/)
    expect(agent.turns).toHaveLength(1)

    const other = yield* chat.say("use yarn [[hang]]")
    yield* chat.tap(yield* replyTo(other, /still waiting/), /Deny it/)
    yield* replyTo(other, /^cancelled/)
    expect((yield* replyTo(sent, FINAL)).text).toMatch(/denied: No, use pnpm; denied: use yarn/)
  }),
)

it.scoped("the words after /cancel can be sent, and a file with a prompt's command is refused", () =>
  Effect.gen(function* () {
    const { chat, agent, command, replyTo } = yield* startTestBridge()
    const sent = yield* chat.say("[[hang]]")
    yield* agent.prompted(1)
    yield* chat.say("/cancel use blue")
    yield* replyTo(sent, /^cancelled/)
    yield* chat.tap(yield* chat.waitFor(/came with \/cancel/), /Send it/)
    yield* agent.prompted(2)
    expect(agent.turns[1]?.prompt.text).toBe("use blue")

    const attachments = [{ kind: "document", name: "a.pdf", bytes: Uint8Array.of(1) }] as const
    for (const text of ["/new read this", "/steer read this", "/at 1h read this"])
      expect((yield* command(text, { attachments })).text).toContain("Only pictures")
  }),
)

it.scoped("what comes with a command that takes nothing is kept, and /restart with words asks first", () =>
  Effect.gen(function* () {
    const { chat, agent, ask, command, replyTo } = yield* startTestBridge()
    const help = yield* chat.say("/help fix this", photo)
    yield* chat.tap(yield* replyTo(help, /came with/), /Send it/)
    yield* replyTo(help, FINAL)
    yield* chat.tap(yield* command("/restart the dev server"), /agent/)
    yield* agent.prompted(2)
    yield* replyTo(yield* chat.say("/new", photo), /starts a new session/)
    yield* ask("what is it?")
    expect(agent.turns.map(({ prompt }) => [prompt.text, prompt.images?.length ?? 0])).toEqual([
      ["fix this", 1],
      ["restart the dev server", 0],
      ["what is it?", 1],
    ])
  }),
)
