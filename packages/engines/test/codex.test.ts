import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Reply, type Settings } from "@untether/core"
import { conformance } from "@untether/testkit/conformance"
import { type Recording, readRecording } from "@untether/testkit/replay"
import { Effect, Fiber, Stream } from "effect"
import { codex } from "../src/codex/index.ts"
import { boot, configured, exchange, notice, start, until } from "./codex-helpers.ts"
import { PIXEL, put, run, scratch } from "./support.ts"

const recordings = new URL("recordings/codex/", import.meta.url)
const recorded = (name: string) => readRecording(new URL(`${name}.jsonl`, recordings))

for (const { name, check } of conformance(codex, recordings)) it.live(`conforms: ${name}`, () => check)

const GUARDED = { guarded: ["/secrets"] }

it.scopedLive("releases the thread after each turn, and counts each turn's own usage", () =>
  Effect.gen(function* () {
    const { open, sent } = yield* start(recorded("release"))
    const session = yield* open()
    yield* run(session, "Say: One.")
    yield* until(() => sent("thread/unsubscribe").length === 1)
    const { usage } = yield* run(session, "Say: Two.")
    expect(sent("thread/resume")).toHaveLength(1)
    expect(usage).toMatchObject({ inputTokens: 1000, outputTokens: 50, modelCalls: 1, context: { used: 1050 } })
    expect(usage?.quota).toEqual([{ name: "5h", usedPercent: 12, resetsAt: 2e12 }])
  }),
)

it.scopedLive("resumes the thread as soon as a prompt is expected, and only once", () =>
  Effect.gen(function* () {
    const { open, sent } = yield* start(recorded("release"))
    const session = yield* open()
    yield* Effect.scoped(session.expect({ level: "full" }))
    yield* run(session, "Say: One.")
    yield* until(() => sent("thread/unsubscribe").length === 1)
    yield* session.expect({ level: "full" })
    yield* until(() => sent("thread/resume").length === 1)
    expect((yield* run(session, "Say: Two.")).outcome).toBe("done")
    expect(sent("thread/resume")).toHaveLength(1)
  }),
)

it.scopedLive("changes model, reasoning and level on a live session, and goes back to the defaults", () =>
  Effect.gen(function* () {
    const { open, sent } = yield* start(recorded("settings"))
    const session = yield* open()
    const prompt = { text: "Name your model.", images: [{ mimeType: "image/png", data: PIXEL }] }
    const chosen: Settings = { level: "full", model: "gpt-5.5", reasoning: "high", instructions: "Be brief." }
    expect((yield* run(session, prompt, chosen)).answer).toBe("model gpt-5.5, 1 images")
    expect((yield* run(session, "Name your model.", { level: "ask" })).answer).toContain("gpt-6.3-astra")
    expect(sent("turn/start")).toMatchObject([
      {
        input: [{ type: "text" }, { url: `data:image/png;base64,${PIXEL}` }],
        sandboxPolicy: { type: "dangerFullAccess" },
        collaborationMode: { settings: { model: "gpt-5.5", reasoning_effort: "high" } },
        additionalContext: { untether: { value: "Be brief." } },
      },
      {
        approvalPolicy: "untrusted",
        approvalsReviewer: "user",
        collaborationMode: { settings: { model: "gpt-6.3-astra", reasoning_effort: null } },
      },
    ])
  }),
)

it.scopedLive("shows an edit's diff when it asks, and the to-do list", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("edits"))).open({ level: "edits", askEdits: true })
    const { details } = yield* run(
      session,
      "Write a.txt and change it.",
      undefined,
      ({ id, detail }) => detail.kind === "approval" && session.respond(id, Reply.Approve({})),
    )
    expect(details.flatMap((detail) => (detail.kind === "approval" ? [detail.diff] : []))).toEqual([
      "--- /dev/null\n+++ /project/a.txt\n@@ -0,0 +1,1 @@\n+one\n",
      "--- /project/a.txt\n+++ /project/a.txt\n@@ -1 +1 @@\n-one\n+two\n",
    ])
    expect(details.find(({ kind }) => kind === "todo")).toMatchObject({
      items: [{ text: "Write", status: "active" }, { status: "pending" }],
    })
  }),
)

it.scopedLive("asks about a guarded folder even at full, and a cancel retires the request", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("guarded"), {}, GUARDED)).open()
    const end = yield* run(session, "Read the secret.", undefined, ({ detail }) => {
      return detail.kind === "approval" && session.interrupt
    })
    expect(end.outcome).toBe("cancelled")
    expect(end.details).toContainEqual(expect.objectContaining({ kind: "approval", subject: "cat /secrets/token" }))
  }),
)

it.scopedLive("answers a plan run with the plan, after a question that waits", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("plan-mode"))).open({ level: "plan", model: "gpt-5.5" })
    const asked = yield* run(session, "Ask which colour.", undefined, ({ id, detail }) => {
      return detail.kind === "question" && session.respond(id, Reply.Answer({ answers: [["Blue"]] }))
    })
    expect(asked.answer).toContain("Blue")
    expect((yield* run(session, "Make a plan.")).answer).toBe("Step one")
  }),
)

it.scopedLive("puts a question that the model did not wait on into the answer", () =>
  Effect.gen(function* () {
    const session = yield* (yield* start(recorded("question-unanswered"))).open()
    expect((yield* run(session, "Ask which colour.")).answer).toMatch(/Which colour\?\n- Red\n- Blue$/)
  }),
)

it.scopedLive("keeps the thread for a background command, and a later cancel spares that command", () =>
  Effect.gen(function* () {
    const { open, sent } = yield* start(recorded("background"))
    const session = yield* open()
    yield* run(session, "Start a server.")
    yield* run(session, "Run `sleep 30`.", undefined, ({ detail }) => {
      return detail.kind === "command" && session.interrupt
    })
    yield* until(() => sent("thread/backgroundTerminals/terminate").length === 1)
    expect(yield* session.busy).toBe(true)
    expect(sent("thread/unsubscribe")).toEqual([])
  }),
)

it.scopedLive("shows a subagent without taking its words for the answer", () =>
  Effect.gen(function* () {
    const { answer, details } = yield* run(yield* (yield* start(recorded("subagent"))).open(), "Delegate.")
    expect(answer).toBe("Delegated.")
    expect(details).toContainEqual({ kind: "subagent", task: "review" })
  }),
)

it.scopedLive("runs skills and /compact when they are typed, and not when they are quoted", () =>
  Effect.gen(function* () {
    const { open, sent } = yield* start(recorded("commands"))
    const session = yield* open()
    expect((yield* session.commands).map(({ name }) => name)).toEqual(expect.arrayContaining(["compact", "greet"]))
    yield* run(session, "/greet Sam")
    yield* run(session, { text: "/compact", literal: true })
    expect((yield* run(session, "/compact")).answer).toBe("Compacted the conversation.")
    expect(sent("turn/start")).toMatchObject([{ input: [{ text: "$greet Sam" }] }, { input: [{ text: "/compact" }] }])
  }),
)

it.scopedLive("goes on in a copy of a session, and lists both", () =>
  Effect.gen(function* () {
    const { open, runner } = yield* start(recorded("fork"))
    const once = (text: string, resume?: string) =>
      Effect.scoped(Effect.flatMap(open(undefined, resume, true), (session) => run(session, text)))
    const first = yield* once("Say: One.")
    const copy = yield* once("Say: Two.", first.sessionId)
    expect(copy.sessionId).not.toBe(first.sessionId)
    expect(yield* runner.sessions?.("/project", 5) ?? Effect.void).toMatchObject([
      { id: copy.sessionId },
      { id: first.sessionId, title: "Say: One." },
    ])
    expect(yield* runner.quota ?? Effect.void).toMatchObject([{ name: "5h" }])
  }),
)

it.scopedLive("tells its version, login and models from one process", () =>
  Effect.gen(function* () {
    const { runner, played } = yield* start(recorded("facilities"))
    expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "0.177.4", login: "unknown" })
    expect(yield* runner.models?.("/project") ?? Effect.succeed([])).toContainEqual(
      expect.objectContaining({ id: "gpt-6.3-astra", isDefault: true, reasoning: expect.arrayContaining(["high"]) }),
    )
    expect(yield* Effect.isFailure(runner.quota ?? Effect.void)).toBe(true)
    expect(played.launches).toHaveLength(1)
  }),
)

it.scopedLive("reports a rate limit as one", () =>
  Effect.gen(function* () {
    const { failure } = yield* run(yield* (yield* start(recorded("limit"))).open(), "Say: Hello.")
    expect(failure?.kind).toBe("limit")
  }),
)

const working: Recording = [
  ...boot,
  ...configured,
  ...exchange("thread/start", { result: { thread: { id: "main" }, model: "m" } }),
  ...exchange("turn/start", { result: {} }),
  ...notice("turn/started", { threadId: "main", turn: { id: "t" } }),
]

it.scopedLive("says so when a terminal holds the session", () =>
  Effect.gen(function* () {
    const error = { code: -32600, message: "thread main already has an active writer" }
    const { open } = yield* start([...boot, ...configured, ...exchange("thread/resume", { error })])
    expect((yield* run(yield* open(undefined, "main"), "Hello")).failure?.kind).toBe("session-locked")
  }),
)

it.scopedLive("fails the turn when the server dies, and starts another for the next session", () =>
  Effect.gen(function* () {
    const dies: Recording = [...working, { dir: "exit", data: { code: null, signal: "SIGKILL" } }]
    const { open } = yield* start([...dies, ...recorded("answer")])
    const session = yield* open()
    expect((yield* run(session, "Hello")).failure?.message).toContain("SIGKILL")
    expect(yield* session.reusable({ level: "full" })).toBe(false)
    expect((yield* run(yield* open(), "Say: Hello.")).answer).toBe("Hello.")
  }),
)

it.scopedLive("asks again for a subagent whose request outlasts the turn, and turns down what it cannot ask", () =>
  Effect.gen(function* () {
    const item = { type: "collabAgentToolCall", id: "i", tool: "spawnAgent", receiverThreadIds: ["helper"] }
    const { open, played } = yield* start([
      ...working,
      ...notice("item/completed", { threadId: "main", turnId: "t", item }),
      ...notice("turn/started", { threadId: "helper", turn: { id: "h" } }),
      ...notice("item/tool/call", { threadId: "main" }, 0),
      { dir: "in", data: { id: 0, error: {} } },
      ...notice(
        "item/commandExecution/requestApproval",
        { threadId: "helper", command: "make", reason: "`make` requires approval by policy" },
        1,
      ),
      ...notice("turn/completed", { threadId: "main", turn: { id: "t", status: "completed" } }),
      { dir: "in", data: { id: 1, result: {} }, expect: { result: { decision: "accept" } } },
    ])
    const session = yield* open()
    yield* run(session, "Hello")
    expect(yield* session.busy).toBe(true)
    const late = yield* Stream.flatten(Stream.take(session.unprompted, 1)).pipe(
      Stream.tap((event) => (event._tag === "Action" ? session.respond(event.id, Reply.Approve({})) : Effect.void)),
      Stream.runCollect,
    )
    expect([...late][1]).toMatchObject({ detail: { subject: "make", subagent: true } })
    expect(played.awaited()).toEqual([])
  }),
)

it.scopedLive.each([true, false])("relays a device login whose success is %s", (success) =>
  Effect.gen(function* () {
    const result = { loginId: "l", verificationUrl: "https://example.com/device", userCode: "ABCD-1234" }
    const { runner } = yield* start([
      ...boot,
      ...exchange("account/login/start", { result }),
      ...notice("account/login/completed", { loginId: "l", success }),
    ])
    const login = yield* runner.login ?? Effect.dieMessage("Codex has a login")
    expect(login).toMatchObject({ url: result.verificationUrl, code: result.userCode })
    expect(yield* Effect.isSuccess(login.finished)).toBe(success)
  }),
)

it.scopedLive("stops the turn and releases the thread when its caller is interrupted", () =>
  Effect.gen(function* () {
    const { runner, played, sent } = yield* start([
      ...working,
      ...exchange("turn/interrupt", { result: {} }),
      ...notice("turn/completed", { threadId: "main", turn: { id: "t", status: "interrupted" } }),
      ...exchange("thread/unsubscribe", { result: { status: "unsubscribed" } }),
      ...notice("thread/closed", { threadId: "main" }),
    ])
    const running = yield* Effect.fork(Stream.runDrain(runner.run({ prompt: "Hello", cwd: "/project", level: "full" })))
    yield* until(() => sent("turn/start").length === 1)
    yield* Fiber.interrupt(running)
    expect(played.awaited()).toEqual([])
  }),
)

it.scopedLive("gives a thread the profile's settings, from either place, and names a missing one", () =>
  Effect.gen(function* () {
    const home = yield* scratch
    put(join(home, ".codex/work.config.toml"), 'model_provider = "work"')
    put(join(home, ".codex/config.toml"), '[profiles.old]\nmodel_provider = "old"')
    for (const profile of ["work", "old"]) {
      const { open, sent, runner } = yield* start(recorded("answer"), { profile }, { home })
      yield* run(yield* open(), "Say: Hello.")
      expect(sent("thread/start")).toMatchObject([{ modelProvider: profile, config: { model_provider: profile } }])
      expect(runner.startupFiles?.("/project")).toContain(join(home, `.codex/${profile}.config.toml`))
    }
    const { open } = yield* start([...boot, ...configured], { profile: "gone" }, { home })
    expect((yield* run(yield* open(), "Hello")).failure?.message).toContain("`gone`")
  }),
)
