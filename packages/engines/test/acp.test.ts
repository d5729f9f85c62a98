import { fileURLToPath } from "node:url"
import { describe, expect, it } from "@effect/vitest"
import { eventsOf, type Level, makeRunner, Reply, Transcript } from "@untether/core"
import { Effect, FastCheck } from "effect"
import { acpEngine } from "../src/acp/index.ts"
import type { Update } from "../src/acp/schema.ts"
import { approvalOf, describeCall } from "../src/acp/tools.ts"
import { makeTranslator } from "../src/acp/translate.ts"
import { scratch, turn } from "./support.ts"

const AGENT = fileURLToPath(new URL("acp-agent.mjs", import.meta.url))

const start = Effect.fnUntraced(function* (level: Level, flag = "", resume?: string) {
  const cwd = yield* scratch
  const runner = yield* makeRunner(acpEngine("mine", [process.execPath, AGENT, flag]))
  return { cwd, runner, session: yield* runner.open({ cwd, resume, settings: { level } }) }
})
const script = (...steps: ReadonlyArray<object>) => JSON.stringify(steps)
const command = { toolCallId: "c", kind: "execute", title: "Run it", rawInput: { command: "make && make install" } }
const edit = (path: string) => ({ toolCallId: "e", kind: "edit", content: [{ path, oldText: null, newText: "a\n" }] })

describe("any ACP agent", () => {
  it.scopedLive("follows each turn's settings, and goes back to the defaults", () =>
    Effect.gen(function* () {
      const { session } = yield* start("edits")
      const chosen = yield* turn(session, "hi", { level: "plan", model: "small", reasoning: "high" })
      expect(chosen.end).toMatchObject({ answer: "plan,small,high hi", model: "small", sessionId: "s1" })
      expect((yield* turn(session, "hi")).end.answer).toBe("default,big,low hi")
      expect(yield* session.commands).toEqual([{ name: "tidy", description: "Tidy" }])
      expect(yield* session.steer({ text: "more" })).toBe(false)
    }),
  )

  it.scopedLive("keeps literal text from running a command, and sends images", () =>
    Effect.gen(function* () {
      const { session } = yield* start("edits")
      const images = [{ mimeType: "image/png", data: "AA==" }]
      expect((yield* turn(session, { text: "/tidy", literal: true })).end.answer).toContain("\u200b/tidy")
      expect((yield* turn(session, { text: "/tidy", images })).end.answer).toContain(" /tidy image/png")
    }),
  )

  it.scopedLive("approves what the level covers, asks about the rest, and never chooses always", () =>
    Effect.gen(function* () {
      const { session, cwd } = yield* start("edits")
      const reply = (given: Reply) => (id: string) => session.respond(id, given)
      expect((yield* turn(session, script(edit("a.txt")))).end.answer).toBe("allow_once")
      expect((yield* turn(session, script(command), { level: "full" })).end.answer).toBe("allow_once")

      const run = yield* turn(session, script(command), undefined, reply(Reply.Approve({})))
      expect([run.asked[0], run.end.answer]).toMatchObject([{ subject: "make && make install" }, "allow_once"])
      const write = yield* turn(session, script(edit("a.txt")), { level: "ask" }, reply(Reply.Deny({})))
      expect(write.end.answer).toBe("reject_once")
      expect(write.asked).toMatchObject([{ paths: [`${cwd}/a.txt`], diff: expect.stringContaining("\n+a\n") }])
    }),
  )

  it.scopedLive("warns below full that it may read unasked", () =>
    Effect.gen(function* () {
      const { session } = yield* start("edits")
      const warning = { kind: "warning", text: expect.stringContaining("ask before reading") }
      expect((yield* turn(session, "hi")).details).toContainEqual(warning)
      expect((yield* turn(session, "hi", { level: "full" })).details).not.toContainEqual(warning)
    }),
  )

  it.scopedLive("answers open and later requests once cancelled, and the session goes on", () =>
    Effect.gen(function* () {
      const { session } = yield* start("edits")
      const { end } = yield* turn(session, script(command, edit("a.txt")), undefined, () => session.interrupt)
      expect(end).toMatchObject({ outcome: "cancelled", answer: "cancelledcancelled" })
      expect((yield* turn(session, script({ call: "fs/read_text_file" }))).end.answer).toBe("Method not found")
      expect((yield* turn(session, script({ call: "session/request_permission" }))).end.outcome).toBe("done")
    }),
  )

  it.scopedLive("reports each turn's own cost, and a turn that stops short", () =>
    Effect.gen(function* () {
      const { session } = yield* start("edits")
      const total = (amount: number) => ({
        sessionUpdate: "usage_update",
        used: 5,
        size: 10,
        cost: { amount, currency: "USD" },
      })
      yield* turn(session, script(total(2)))
      const { end } = yield* turn(session, script(total(5), { stopReason: "max_tokens" }))
      expect(end.usage).toEqual({ costUsd: 3, context: { used: 5, size: 10 } })
      expect(end.failure?.message).toContain("token limit")
    }),
  )

  it.scopedLive("fails the turn when it dies, and is not reused", () =>
    Effect.gen(function* () {
      const { session } = yield* start("edits")
      expect(yield* session.reusable({ level: "ask" })).toBe(true)
      expect((yield* turn(session, script({ exit: 3 }))).end.failure?.message).toContain("exited with code 3")
      expect(yield* session.reusable({ level: "edits" })).toBe(false)
    }),
  )

  it.scopedLive("runs only at full when it has no mode that asks", () =>
    Effect.gen(function* () {
      const { session, runner, cwd } = yield* start("full", "bare")
      const refusal = (...given: [Parameters<typeof turn>[1], Parameters<typeof turn>[2]?]) =>
        Effect.map(turn(session, ...given), ({ end }) => end.failure?.message)
      expect(yield* refusal("hi", { level: "edits" })).toContain("might act without asking")
      expect(yield* refusal("hi", { level: "full", model: "small" })).toContain("no choice of model")
      expect(yield* refusal({ text: "", images: [{ mimeType: "image/png", data: "" }] })).toContain(
        "cannot read images",
      )
      expect(yield* refusal("hi")).toBeUndefined()
      expect(yield* runner.sessions?.(cwd, 5) ?? Effect.void).toEqual([])
    }),
  )

  it.scopedLive.each([
    { flag: "", resume: "s1", end: { answer: "default,big,low hi" } },
    { flag: "", resume: "other", end: { failure: { kind: "session-gone" } } },
    { flag: "bare", resume: "s1", end: { failure: { kind: "session-gone" } } },
    { flag: "", resume: "broken", end: { failure: { kind: "other", message: expect.stringMatching(/^disk full/) } } },
    { flag: "signed-out", resume: undefined, end: { failure: { kind: "login" } } },
    { flag: "future", resume: undefined, end: { failure: { message: expect.stringContaining("version 2") } } },
  ])("opens, or says why not: %j", ({ flag, resume, end }) =>
    Effect.gen(function* () {
      const { session } = yield* start("edits", flag, resume)
      expect((yield* turn(session, "hi")).end).toMatchObject(end)
    }),
  )

  it.scopedLive("tells its sessions, models and version", () =>
    Effect.gen(function* () {
      const { runner, cwd } = yield* start("edits")
      expect(yield* runner.sessions?.(cwd, 5) ?? Effect.void).toMatchObject([{ title: "New" }, { title: "Old" }])
      expect(yield* runner.models?.(cwd) ?? Effect.void).toMatchObject([
        { id: "big", isDefault: true, reasoning: ["low", "high"] },
        { id: "small" },
      ])
      expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "3.1.4", login: "unknown" })
    }),
  )
})

describe("translation", () => {
  const translator = () => makeTranslator({ id: "mine", describe: describeCall }, "/project")
  const chunk = (text: string, messageId?: string, reset?: boolean): Update => ({
    sessionUpdate: "agent_message_chunk",
    content: { text },
    messageId,
    _meta: { reset },
  })
  const call: Update = { sessionUpdate: "tool_call", toolCallId: "t", status: "completed" }
  const answerTo = (updates: ReadonlyArray<Update>, summaryIds: ReadonlyArray<string> = []) => {
    // The side channel may tell of a summary only after it has been streamed.
    let known: ReadonlyArray<string> = []
    const { translate, ending } = makeTranslator({ id: "mine", describe: describeCall }, "/project", 0, (id) =>
      known.includes(id),
    )
    const streamed = updates.flatMap(translate)
    known = summaryIds
    const { last, answer } = ending(undefined)
    const transcript = new Transcript()
    for (const event of [...streamed, ...last]) if (event._tag === "Action") transcript.note(event)
    return transcript.complete(eventsOf("mine").done({ answer })).answer
  }

  it("answers with what comes before and after a tool call, however it is split", () =>
    FastCheck.assert(
      FastCheck.property(FastCheck.array(FastCheck.string()), (parts) => {
        const answer = answerTo([chunk("One.\nTwo."), call, chunk("So"), ...parts.map((part) => chunk(part))])
        expect(answer).toBe(`One.\nTwo.\n\nSo${parts.join("")}`.trim())
      }),
      { seed: 1 },
    ))

  it("starts over on a reset, and leaves out a compaction's summary", () => {
    expect(answerTo([chunk("Half"), chunk("Whole", undefined, true)])).toBe("Whole")
    expect(answerTo([chunk("A", "1"), chunk("Summary", "2"), chunk("B", "3")], ["2"])).toBe("A\n\nB")
    expect(answerTo([chunk("Summary", "2")], ["2"])).toBe("Compacted the conversation.")
  })

  it("shows a plan as the to-do list", () => {
    const entries = ["completed", "in_progress", "pending", "cancelled"].map((status) => ({ content: "x", status }))
    expect(translator().translate({ sessionUpdate: "plan", entries })).toMatchObject([
      { detail: { items: [{ status: "done" }, { status: "active" }, { status: "pending" }] } },
    ])
  })

  const locations = [{ path: "link/../a" }]
  it.effect.each([
    [
      { kind: "execute", rawInput: { command: "ls", cwd: "web" } },
      { subject: "ls", folder: "/p/web", opaque: false },
    ],
    [{ kind: "execute", rawInput: { command: "ls", env: "A=1" } }, { subject: expect.stringContaining("A=1") }],
    [
      { kind: "execute", title: "ls" },
      { subject: "ls", opaque: true },
    ],
    [
      { kind: "search", locations },
      { access: "read", search: true, paths: ["/p/link/../a"] },
    ],
    [
      { kind: "delete", locations },
      { access: "edit", deletes: ["/p/link/../a"] },
    ],
    [
      { kind: "move", locations },
      { access: "other", paths: ["/p/link/../a"], opaque: true },
    ],
  ] as const)("describes a request in full: %j", ([call, expected]) =>
    Effect.map(approvalOf({ toolCallId: "t", ...call }, "/p"), (approval) => expect(approval).toMatchObject(expected)),
  )

  it.effect("shows an unknown tool's whole input, and a rewrite too large to compare", () =>
    Effect.gen(function* () {
      const fetch = yield* approvalOf({ toolCallId: "t", kind: "fetch", rawInput: { url: "https://example.com" } }, "/")
      expect(fetch).toMatchObject({ access: "other", subject: expect.stringContaining("https://example.com") })
      const content = [{ path: "/a", oldText: "a\n".repeat(600), newText: "b\n".repeat(600) }]
      const { diff } = yield* approvalOf({ toolCallId: "t", kind: "edit", content }, "/")
      expect(diff).toBe(`--- /a\n+++ /a\n@@ -1,600 +1,600 @@\n${"-a\n".repeat(600)}${"+b\n".repeat(600)}`)
    }),
  )
})
