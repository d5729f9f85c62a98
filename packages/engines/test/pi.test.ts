import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { makeRunner, Reply, type Settings } from "@untether/core"
import { conformance } from "@untether/testkit/conformance"
import { type Recording, readRecording, replay } from "@untether/testkit/replay"
import { Effect, Predicate } from "effect"
import { pi } from "../src/pi/index.ts"
import { homeForAll, PIXEL, put, run } from "./support.ts"

const home = homeForAll()

const recordings = new URL("recordings/pi/", import.meta.url)
const recorded = (name: string) => readRecording(new URL(`${name}.jsonl`, recordings))

for (const { name, check } of conformance(pi, recordings, { machine: { home } }))
  it.live(`conforms: ${name}`, () => check)

const start = Effect.fnUntraced(function* (recording: Recording) {
  const played = yield* replay(recording, { home, guarded: ["/secrets"] })
  const runner = yield* makeRunner(pi, { host: played.host })
  const sent = (type: string) => played.sent.filter((message) => Predicate.isRecord(message) && message.type === type)
  const open = (settings: Settings = { level: "full" }, resume?: string) =>
    runner.open({ cwd: "/project", settings, resume })
  return { runner, open, sent, played }
})

it.scopedLive("changes model and reasoning on a live session, and goes back to the defaults", () =>
  Effect.gen(function* () {
    const { open, sent } = yield* start(recorded("settings"))
    const session = yield* open()
    const prompt = { text: "Name your model.", images: [{ mimeType: "image/png", data: PIXEL }] }
    const small = yield* run(session, prompt, { level: "ask", model: "small:high", instructions: "Be brief." })
    expect(small).toMatchObject({ answer: "model acme-small, 1 images", model: "acme/acme-small" })
    const { model, usage } = yield* run(session, "Name your model.")
    expect(model).toBe("acme/acme-large")
    expect(usage).toMatchObject({ inputTokens: 1200, modelCalls: 1, context: { used: 1300, size: 200_000 } })
    expect(usage?.costUsd).toBeCloseTo(0.00456)
    expect(sent("set_thinking_level")).toMatchObject([{ level: "high" }, { level: "medium" }])
    expect(sent("extension_ui_response")).toMatchObject([{ value: "Be brief." }, { value: "" }])
    for (const wrong of [{ model: "--nope" }, { reasoning: "--nope" }])
      expect((yield* run(session, "Hello", { level: "ask", ...wrong })).failure?.message).toContain("`--nope`")
  }),
)

it.scopedLive("shows an edit's diff when it asks", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("edits"))).open({ level: "ask" })
    const { details } = yield* run(session, "Write a.txt and change it.", undefined, ({ id, detail }) => {
      return detail.kind === "approval" && session.respond(id, Reply.Approve({}))
    })
    expect(details.filter(({ kind }) => kind === "approval")).toMatchObject([
      { paths: ["/project/a.txt"], diff: expect.stringContaining("+one") },
      { diff: expect.stringMatching(/-one\n(.*\n)?\+two/) },
    ])
  }),
)

it.scopedLive("refuses a command at plan without asking", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("plan-level"))).open({ level: "plan" })
    const { answer, details } = yield* run(session, "Touch a file, then report.")
    expect(answer).toContain("You are planning")
    expect(details.map(({ kind }) => kind)).not.toContain("approval")
  }),
)

it.scopedLive("asks about a guarded folder even at full, and a cancel retires the request", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("guarded"))).open()
    const end = yield* run(session, "Read the secret.", undefined, ({ detail }) => {
      return detail.kind === "approval" && session.interrupt
    })
    expect(end.outcome).toBe("cancelled")
  }),
)

it.scopedLive("runs the user's commands and /compact when they are typed, and not when they are quoted", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("commands"))).open()
    expect(yield* session.commands).toContainEqual({ name: "ship", description: "Ships it" })
    const shipped = yield* run(session, "/ship", undefined, ({ id, detail }) => {
      const label = detail.kind === "question" && detail.questions[0]?.options[0]?.label
      return !!label && session.respond(id, Reply.Answer({ answers: [[label]] }))
    })
    expect(shipped.answer).toBe("Staging true")
    expect((yield* run(session, "/compact")).failure?.message).toContain("Nothing to compact")
    expect((yield* run(session, { text: "/ship", literal: true })).answer).toBe("ok")
    expect((yield* run(session, "/compact keep it short")).answer).toBe("Compacted the conversation.")
  }),
)

it.scopedLive("shows retries, and ends only after the last", () =>
  Effect.gen(function* () {
    const { failure, details } = yield* run(yield* (yield* start(recorded("limit"))).open(), "Say: Hello.")
    expect(failure?.kind).toBe("limit")
    expect(details.filter((detail) => detail.kind === "notice" && detail.retrying)).toHaveLength(3)
  }),
)

it.scopedLive("tells its version, login and models", () =>
  Effect.gen(function* () {
    const { runner } = yield* start(recorded("facilities"))
    expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "1.11.0", login: "signed in" })
    expect(yield* runner.models?.("/project") ?? Effect.void).toMatchObject([
      { id: "acme/acme-large", isDefault: true, reasoning: ["off", "minimal", "low", "medium", "high"] },
      { id: "acme/acme-small", isDefault: false, reasoning: [] },
    ])
  }),
)

const says = (...all: ReadonlyArray<object>): Recording => all.map((data) => ({ dir: "out", data }))
const exchange = (type: string, data: object): Recording => [
  { dir: "in", data: { id: type, type } },
  ...says({ id: type, type: "response", command: type, success: true, data }),
]
const version = (number: string): Recording => [
  { dir: "spawn", data: [] },
  { dir: "err", data: number },
  { dir: "spawn", data: [] },
]
const loads = (state: object = {}, cwd = "/project"): Recording => [
  ...says({
    ...{ type: "extension_ui_request", id: "hello", method: "setStatus" },
    ...{ statusKey: "untether:", statusText: JSON.stringify({ cwd }) },
  }),
  ...exchange("get_state", { sessionId: "s", thinkingLevel: "medium", messageCount: 2, ...state }),
]
const begins = exchange("prompt", { disposition: "started" })
const answers = (content: string) =>
  says({ type: "message_end", message: { role: "assistant", content, stopReason: "stop" } }, { type: "agent_settled" })

it.scopedLive("reloads a session that went on elsewhere, with our extension put back", () =>
  Effect.gen(function* () {
    const sessionFile = join(home, "stale.jsonl")
    const { open, played } = yield* start([
      ...[...version("1.1.0"), ...loads({ sessionFile })],
      ...exchange("switch_session", { cancelled: false }),
      ...[...loads({ sessionFile }), ...begins, ...answers("Caught up.")],
    ])
    const session = yield* open()
    const extension = played.launches[1]?.args[3] ?? ""
    rmSync(extension)
    writeFileSync(extension, "export default () => {}")
    writeFileSync(sessionFile, "a turn from a terminal")
    expect((yield* run(session, "Hello")).answer).toBe("Caught up.")
    expect(readFileSync(extension, "utf8")).toContain("tool_call")
    expect(statSync(join(extension, "..")).mode & 0o777).toBe(0o700)
    expect(yield* session.reusable({ level: "ask" })).toBe(true)
  }),
)

it.scopedLive("gives one answer when a steer arrives just as the turn ends", () =>
  Effect.gen(function* () {
    const { open } = yield* start([
      ...[...version("1.1.0"), ...loads(), ...begins],
      ...says({ type: "tool_execution_start", toolCallId: "c", toolName: "ls", args: {} }),
      ...[...begins.slice(0, 1), ...answers("One."), ...begins.slice(1), ...answers("Two.")],
    ])
    const session = yield* open()
    const end = yield* run(session, "One", undefined, () => session.steer({ text: "Two" }))
    expect(end.answer).toBe("One.\n\nTwo.")
  }),
)

it.scopedLive.each([
  { why: "too old a version", message: "0.74.2 is too old", script: [...version("0.74.2"), ...loads()] },
  { why: "a missing file", message: "cannot find", script: [...version("1.1.0"), ...loads({ messageCount: 0 })] },
  { why: "another directory's file", message: "`/other`", script: [...version("1.1.0"), ...loads({}, "/other")] },
  { why: "a start with no gate", message: "approval extension", script: [...version("1.1.0"), ...loads().slice(1)] },
  { why: "an id that is a flag", message: "cannot find", script: version("1.1.0"), resume: "--approve" },
])("refuses $why", ({ message, script, resume = "/sessions/a.jsonl" }) =>
  Effect.gen(function* () {
    const session = yield* (yield* start(script)).open(undefined, resume)
    expect((yield* run(session, "Hello")).failure?.message).toContain(message)
  }),
)

it.scopedLive("lists this directory's sessions that hold a prompt", () =>
  Effect.gen(function* () {
    const folder = join(home, ".pi/agent/sessions/--my-project--")
    mkdirSync(folder, { recursive: true })
    const store = (id: string, cwd: string, ...rows: ReadonlyArray<object>) =>
      writeFileSync(
        join(folder, `${id}.jsonl`),
        [{ type: "session", id, cwd }, ...rows].map((row) => JSON.stringify(row)).join("\n"),
      )
    const prompt = { type: "message", message: { role: "user", content: [{ type: "text", text: "Fix the cart" }] } }
    store("plain", "/my/project", prompt)
    store("named", "/my/project", prompt, { type: "session_info", name: "Cart" })
    store("empty", "/my/project")
    store("neighbour", "/my-project", prompt)
    const { runner } = yield* start([])
    const listed = yield* runner.sessions?.("/my/project", 9) ?? Effect.succeed([])
    expect(listed.map(({ title }) => title).sort()).toEqual(["Cart", "Fix the cart"])
    expect(runner.startupFiles?.("/my/project")).toContain(join(home, ".pi/agent/settings.json"))
  }),
)

const withSettingsKnown = (name: string): Recording =>
  JSON.parse(JSON.stringify(recorded(name)).replace('"statusText":"{', '$&\\"namesNoExtension\\":true,'))

it.scopedLive("puts each write to the hold, even at full", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(withSettingsKnown("edits"))).open()
    let held = 0
    const hold = Effect.sync(() => void held++)
    expect(yield* session.holdWrites(Effect.as(hold, undefined), { level: "full" })).toBe(true)
    expect([(yield* run(session, "Write a.txt and change it.")).outcome, held]).toEqual(["done", 2])
  }),
)

it.scopedLive("holds no writes beside an extension of the user's, or if its settings may name one", () =>
  Effect.gen(function* () {
    const holds = Effect.fnUntraced(function* (recording: Recording) {
      const session = yield* (yield* start(recording)).open()
      return yield* session.holdWrites(Effect.succeed(undefined), { level: "full" })
    })
    const folder = join(home, ".pi/agent/extensions")
    yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(folder, { recursive: true })))
    put(join(folder, "untether.js"), "")
    expect([yield* holds(withSettingsKnown("answer")), yield* holds(recorded("answer"))]).toEqual([true, false])
    put(join(folder, "mine.ts"), "")
    expect(yield* holds(withSettingsKnown("answer"))).toBe(false)
  }),
)
