import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import type { Incoming, Transport } from "@untether/chat"
import { makeRepository, makeTestBridge, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { joinBinary, lastLines, piecesOf, readable } from "../src/output/readable.ts"
import { readCommand } from "../src/shell/mend.ts"

const ENDED = /\n[✓✗] /

/** Lets a test alter what arrives, as only Telegram can. */
const altering = (change: (incoming: Incoming) => Incoming) => (inner: Transport["Type"]) =>
  ({
    ...inner,
    receive: (cursor, store) =>
      inner.receive(cursor, (batch) =>
        store({ ...batch, updates: batch.updates.map(({ id, incoming }) => ({ id, incoming: change(incoming) })) }),
      ),
  }) satisfies Transport["Type"]

describe("/sh", () => {
  it.scopedLive("runs in the bound worktree with no agent, and a reply hands its output over", () =>
    Effect.gen(function* () {
      const env = { ...process.env, GH_TOKEN: "made-up-token-123" }
      const chatTable = { voice_transcription_api_key: "made-up-voice-key" }
      const world = yield* startTestBridge({ setup: { env }, chat: chatTable })
      const { chat, agent, project, command, replyTo, ask } = world
      const sh = (text: string) => Effect.flatMap(chat.say(`/sh ${text}`), (sent) => replyTo(sent, ENDED))
      yield* makeRepository(project)
      yield* command("/ctx set app @feat/x")
      const result = yield* sh("git branch --show-current; exit 3")
      expect(result.text).toMatch(/^\$ git branch.*\nfeat\/x\n✗ exit 3 · \ds · app @feat\/x$/)
      expect(agent.turns).toEqual([])

      yield* command("/ctx clear")
      const long = yield* sh('seq 3000; echo $GH_TOKEN made-up-voice-""key')
      const file = yield* chat.waitFor(({ files }) => files.length > 0)
      expect(long.text).not.toContain("\n2000\n")
      expect(Buffer.from(file.files[0]?.bytes ?? []).toString()).toMatch(/^1\n2\n.*\n3000\n•+ •+\n$/s)

      yield* ask("fix that", { replyTo: result.id })
      yield* ask("and that", { replyTo: file.id })
      const [first, second] = agent.turns
      expect(first?.cwd).toBe(join(project, ".worktrees/feat/x"))
      expect(first?.prompt).toMatchObject({
        text: expect.stringMatching(/git branch.*feat\/x.*exit 3/s),
        literal: true,
      })
      expect(second?.prompt.text).toMatch(/2000.*•/s)
      expect((yield* command("/sh")).text).toContain("Usage")
      expect((yield* command(`/sh echo ${"x".repeat(2000)}`)).text).toContain("2000 characters")
    }),
  )

  it.scopedLive("shows live output, holds nothing up, and is cancelled by a tap, a reply or /cancel", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, ask, agent } = yield* startTestBridge()
      const sent = yield* Effect.forEach(["a", "b", "c"], (name) => chat.say(`/sh echo ${name}$((1+1)); sleep 60`))
      const [a, b, c] = yield* Effect.forEach(sent, (each) => replyTo(each, /\n.2\n⏳ running/))
      if (!a || !b || !c) return expect.unreachable()
      yield* ask("why?", { replyTo: a.id })
      expect(agent.turns[0]?.prompt.text).toMatch(/a2.*still running/s)
      expect((yield* command("/status")).text).toMatch(/^Running(\n• \$ echo .* · \d+s){3}$/)
      expect((yield* command("/cancel")).text).toContain("3 runs")
      const cancelled = (name: string) => chat.waitFor(new RegExp(`${name}2\n✗ cancelled`))
      yield* Effect.zipRight(chat.tap(a, "Cancel"), cancelled("a"))
      yield* Effect.zipRight(chat.say("/cancel", { replyTo: b.id }), cancelled("b"))
      expect(yield* Effect.zipRight(chat.say("/cancel"), cancelled("c"))).toMatchObject({ id: c.id, buttons: [] })
      expect(yield* chat.toastFor(yield* chat.tap(a, "Cancel"))).toContain("ended already")
    }),
  )

  it.scopedLive.each([
    [true, /\none\ntwo\n✓ exit 0/],
    [false, /\none\n✗ interrupted.*\n.*not been run again/],
  ] as const)("runs once across a crash (the worker outlives it: %s)", ([outlives, outcome]) =>
    Effect.gen(function* () {
      const { chat, project, start, replyTo } = yield* makeTestBridge({ outlives })
      const bridge = yield* start
      const sent = yield* chat.say("/sh echo one | tee -a count; until [ -e go ]; do sleep 0.05; done; echo two")
      yield* replyTo(sent, /running/)
      yield* bridge.crash
      writeFileSync(join(project, "go"), "")
      yield* start
      expect((yield* replyTo(sent, ENDED)).text).toMatch(outcome)
      expect(readFileSync(join(project, "count"), "utf8")).toBe("one\n")
    }),
  )

  it.scopedLive("asks first about one that was mended, edited or late, and runs what it showed, once", () =>
    Effect.gen(function* () {
      const transport = altering((incoming) => {
        if (incoming._tag !== "Message") return incoming
        if (incoming.text.includes("pycache")) return { ...incoming, withMarks: "/sh echo __pycache__ >> count" }
        return incoming.text.includes("late") ? { ...incoming, sentAt: incoming.sentAt - 300_000 } : incoming
      })
      const { chat, project, command, replyTo, start, bridge } = yield* startTestBridge({ transport })
      // A bridge's very first start ignores old messages.
      yield* Effect.all([command("/ping"), bridge.crash, start])
      const formatted = yield* command("/sh echo pycache >> count")
      expect(formatted.text).toMatch(
        /formatting.*Run this in app\?\necho __pycache__ >> count\n\nAs sent.*\necho pycache/,
      )
      expect(existsSync(join(project, "count"))).toBe(false)
      yield* chat.tap(formatted, "Run")
      expect(yield* chat.toastFor(yield* chat.tap(formatted, "Run as sent"))).toContain("already")
      yield* chat.waitFor(/exit 0/)
      expect(readFileSync(join(project, "count"), "utf8")).toBe("__pycache__\n")

      yield* chat.tap(yield* command("/sh echo “hi”"), "Run as sent")
      yield* chat.waitFor(/\n“hi”\n✓/)
      const late = yield* command("/sh touch late")
      expect(late.text).toContain("sent 5m")
      yield* Effect.zipRight(chat.tap(late, "Drop"), chat.waitFor("Not run."))

      const sent = yield* chat.say("/sh echo first")
      yield* replyTo(sent, ENDED)
      yield* chat.edit(sent, "/sh echo second")
      yield* chat.tap(yield* replyTo(sent, /edited.*\necho second/), "Run")
      yield* replyTo(sent, /\nsecond\n✓/)
      expect(existsSync(join(project, "late"))).toBe(false)
    }),
  )

  it.scopedLive("runs only what an admin typed", () =>
    Effect.gen(function* () {
      const transport = altering((each) =>
        each._tag === "Message" && each.text.endsWith("inline") ? { ...each, viaBot: true } : each,
      )
      const table = { chat_id: "-5", allowed_user_ids: ["1", "2", "3"] }
      const world = yield* startTestBridge({ transport, chat: table, memory: { admins: ["1", "3"] } })
      const { chat, project, command, ask } = world
      const group = { chat: "-5" }
      const photo = { kind: "photo", bytes: new Uint8Array(1) } as const
      expect((yield* command("/sh touch ran", { ...group, sender: "2" })).text).toContain("admins")
      expect((yield* command("/sh touch ran inline", group)).text).toContain("type yourself")
      expect((yield* command("/sh touch ran", { ...group, attachments: [photo] })).text).toContain("type yourself")
      const card = yield* command("/sh touch ‘ran’", group)
      expect(yield* chat.toastFor(yield* chat.tap(card, "Run", "3"))).toContain("sender")
      yield* chat.say("/sh touch ran", { ...group, forwardedFrom: "Somebody" })
      yield* ask("/queue /sh touch ran", group)
      expect(existsSync(join(project, "ran"))).toBe(false)
    }),
  )

  it.scopedLive.each([
    [{ config: { security: { allow_sh: false } } }, "allow_sh"],
    [{ chat: { allow_any_user: true, allowed_user_ids: [] } }, "allow_any_user"],
  ] as const)("can be off: %j", ([options, why]) =>
    Effect.gen(function* () {
      const { command } = yield* startTestBridge(options)
      expect((yield* command("/sh ls")).text).toContain(why)
      expect((yield* command("/help")).text).not.toContain("/sh ")
    }),
  )
})

it.each<[string, string | undefined, string, ReadonlyArray<string>]>([
  ["ls -la 'a b' é 👨‍👩‍👧", undefined, "ls -la 'a b' é 👨‍👩‍👧", []],
  ["git commit -m “it’s”", undefined, `git commit -m "it's"`, ["curly quotes"]],
  ["npm test — —watch –run a–b", undefined, "npm test -- --watch --run a-b", ["dashes"]],
  ["go\u00a0test ./…", undefined, "go test ./...", ["an ellipsis", "unusual spaces"]],
  ["rm\u200b a\u202eb", undefined, "rm ab", ["invisible characters"]],
  ["echo date", "echo `date`", "echo `date`", ["formatting"]],
  ["a  b", "`a`  `b`", "`a`  `b`", ["formatting"]],
  ["rm __init__.py", "`rm __init__.py`", "rm __init__.py", []],
  ["echo `date`", "```echo `date`\n```", "echo `date`", []],
])("reads %j (%j)", (sent, withMarks, command, mended) =>
  expect(readCommand(sent, withMarks)).toMatchObject({ command, mended }),
)

it.each([
  ["\x1b[31mred\x1b[0m\tand \x1b]8;;http://a.example\x07link\x1b]8;;\x07\r\n", "red\tand link"],
  ["a\n 10%\r 50%\r100%\r\r\nb\x1b[2K\x1b[1Gc\r", "a\n100%\nc"],
  ["N\bNAME\x07", "NAME"],
  ["./first file\0./second file\0", "./first file\n./second file"],
  [`before\n${"\ufffd\x01ab\0".repeat(400)}\nafter`, "before\n[binary data]\nafter"],
  [`${"\x01".repeat(9)}${"scrap".repeat(9)}${"\x01".repeat(9)}`, "[binary data]"],
  ["caf\ufffd", "caf\ufffd"],
])("makes output readable: %#", (raw, text) => expect(joinBinary(readable(raw)).trimEnd()).toBe(text))

it.each([
  ["one\ntwo", "one\ntwo"],
  ["1\n2\n3\n4", "…\n3\n4"],
  ["one two\nthree\nfour", "…\nthree\nfour"],
  ["🙂".repeat(9), `…\ufffd${"🙂".repeat(6)}`],
])("shows the end of %j", (text, end) => expect(lastLines(text, { characters: 13, lines: 2 })).toBe(end))

it.each(["a line\r\n", '{"key":"made-up-secret"},', "10%\r", "x🙂"])(
  "a long run of %j reads the same in pieces",
  (unit) => {
    const raw = unit.repeat(100_000)
    const pieces = [...piecesOf(raw)]
    expect(pieces.map(readable).join("") === readable(raw)).toBe(true)
    expect(pieces.every((piece) => piece.isWellFormed() && !/(?<!made-up-)secret|made(?!-up-secret)/.test(piece))).toBe(
      true,
    )
  },
)
