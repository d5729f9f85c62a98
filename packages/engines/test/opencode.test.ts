import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { engineEnvironment, makeRunner, Reply, type Settings } from "@untether/core"
import { conformance } from "@untether/testkit/conformance"
import { type Recording, readRecording, replay } from "@untether/testkit/replay"
import { Effect } from "effect"
import { opencode } from "../src/opencode/index.ts"
import { describe as describeCall, normalise } from "../src/opencode/tools.ts"
import { withPort } from "./opencode-port.ts"
import { homeForAll, onHost, scratch, turn } from "./support.ts"

const home = homeForAll()
const recordings = new URL("recordings/opencode/", import.meta.url)
const recorded = (name: string) => readRecording(new URL(`${name}.jsonl`, recordings))

const version = (printed: string): Recording => [
  { dir: "spawn", data: [] },
  { dir: "out", data: printed },
]
const exchange = (method: string, result: object, ...between: Recording): Recording => [
  { dir: "in", data: { id: method, method } },
  ...between,
  { dir: "out", data: { id: method, result } },
]
const started: Recording = [
  { dir: "spawn", data: [] },
  ...exchange("initialize", {
    protocolVersion: 1,
    agentInfo: { version: "1.19.5" },
    agentCapabilities: { sessionCapabilities: { list: {} } },
  }),
]
const modes = { currentModeId: "build", availableModes: [{ id: "build", name: "build" }] }
const event = (type: string, properties: object): Recording[number] => ({
  dir: "out",
  data: { directory: "/project", payload: { type, properties: { sessionID: "ses_1", ...properties } } },
})
const posted = (route: string, body: object): Recording[number] => ({
  dir: "in",
  data: { method: `POST ${route}` },
  expect: { body },
})
const oneTurn = (...lines: Recording): Recording => [
  ...started,
  ...exchange("session/new", { sessionId: "ses_1", modes }),
  ...exchange(
    "session/prompt",
    { stopReason: "end_turn" },
    ...lines,
    event("session.status", { status: { type: "idle" } }),
  ),
]

const start = Effect.fnUntraced(function* (recording: Recording, routes = {}, env = {}) {
  const played = yield* replay(recording, { env, home })
  const runner = yield* makeRunner(opencode, { host: withPort(routes)(played.host) })
  const open = (settings: Settings = { level: "edits" }, cwd = "/project", resume?: string) =>
    runner.open({ cwd, resume, settings })
  const refusal = (...given: Parameters<typeof open>) =>
    Effect.flatMap(open(...given), (session) => Effect.map(turn(session, "hi"), ({ end }) => end.failure))
  return { ...played, runner, open, refusal }
})

describe("OpenCode", () => {
  for (const { name, check } of conformance(onHost(opencode, withPort()), recordings, { machine: { home } }))
    it.live(name, () => check)

  it.scopedLive("asks for a subagent, and counts its cost", () =>
    Effect.gen(function* () {
      const recording = recorded("subagent")
      const [, child, parentID] =
        /"sessionID":"(\w+)","info":{[^{]*"parentID":"(\w+)"/.exec(JSON.stringify(recording)) ?? []
      const session = yield* (yield* start(recording, {
        [`/session/${child}`]: { directory: "/project", parentID },
      })).open()
      const { asked, end } = yield* turn(session, "go", undefined, (id) => session.respond(id, Reply.Approve({})))
      expect(asked).toMatchObject([{ subject: "touch made.txt", subagent: true }])
      expect(end.usage).toMatchObject({ modelCalls: 4, costUsd: expect.closeTo(0.01824) })
    }),
  )

  it.scopedLive("refuses the calls of a session that it does not hold", () =>
    Effect.gen(function* () {
      const gate = { stage: "call", sessionID: "ses_2", callID: "c", tool: "read", args: {}, rules: [], directory: "/" }
      const { open, sent } = yield* start(
        oneTurn({ dir: "out", data: { gate } }, { dir: "in", data: { method: "gate" } }),
      )
      yield* turn(yield* open(), "go")
      expect(sent.at(-1)).toMatchObject({ refusal: expect.stringContaining("not run") })
    }),
  )

  it.scopedLive("reports retries and compaction, retires what OpenCode settled, and ignores other sessions", () =>
    Effect.gen(function* () {
      const summary = event("message.updated", { info: { id: "m", summary: true } })
      const { open, sent } = yield* start(
        oneTurn(
          event("session.status", { status: { type: "busy" } }),
          event("session.status", { status: { type: "retry", message: "Overloaded" } }),
          summary,
          summary,
          event("question.asked", { id: "theirs", sessionID: "ses_2", questions: [] }),
          event("question.asked", { id: "q", questions: [] }),
          event("question.rejected", { requestID: "q" }),
        ),
      )
      const { finished } = yield* turn(yield* open(), "/etc is full", undefined, () => Effect.void)
      expect(finished).toMatchObject([
        { detail: { text: "The model's provider is overloaded or has a fault. Trying again.", retrying: true } },
        { detail: { text: "Compacting the conversation" } },
        { id: "q", ok: false },
      ])
      expect(sent.at(-1)).toMatchObject({ params: { prompt: [{ text: "\u200b/etc is full" }] } })
    }),
  )

  it.scopedLive("lets its own commands through, and rejects a question that is denied", () =>
    Effect.gen(function* () {
      const question = event("question.asked", { id: "q", questions: [] })
      const { open, sent } = yield* start(oneTurn(question, posted("/question/q/reject", {})))
      const session = yield* open()
      yield* turn(session, "/compact", undefined, (id) => session.respond(id, Reply.Deny({})))
      expect(sent.at(-2)).toMatchObject({ params: { prompt: [{ text: "/compact" }] } })
      expect((yield* session.commands).map(({ name }) => name)).toEqual(["init", "compact"])
    }),
  )

  it.scopedLive("shares a process at every level, until the config differs or it dies", () =>
    Effect.gen(function* () {
      const cwd = yield* scratch
      const dying: Recording = [
        { dir: "in", data: { method: "session/new" } },
        { dir: "exit", data: { code: 1, signal: null } },
      ]
      const { open, launches } = yield* start([...started, ...started, ...dying, ...started])
      const first = yield* open({ level: "edits" }, cwd)
      yield* open({ level: "plan" })
      expect(launches).toHaveLength(1)
      expect(yield* first.reusable({ level: "ask", strict: true })).toBe(true)

      writeFileSync(join(cwd, "opencode.json"), "{}")
      const doomed = yield* open({ level: "edits" }, cwd)
      expect((yield* turn(doomed, "hi")).end.outcome).toBe("error")
      expect(yield* (yield* open({ level: "edits" }, cwd)).reusable({ level: "edits" })).toBe(true)
      expect(launches).toHaveLength(3)
    }),
  )

  it.scopedLive.each<{ how: string; lines: Recording }>([
    {
      how: "refuses our flags",
      lines: [{ dir: "exit", data: { code: 1, signal: null } }, ...version("opencode v2.2.5")],
    },
    {
      how: "tells its version",
      lines: exchange("initialize", { protocolVersion: 1, agentInfo: { version: "2.2.5" } }),
    },
    {
      how: "does not tell it",
      lines: [...exchange("initialize", { protocolVersion: 1 }), ...version("opencode v2.2.5")],
    },
  ])("refuses a 2.x that $how", ({ lines }) =>
    Effect.gen(function* () {
      const { refusal } = yield* start([{ dir: "spawn", data: [] }, ...lines])
      expect((yield* refusal())?.message).toContain("2.2.5 is not supported")
    }),
  )

  it.scopedLive("refuses to run when its plugin did not load", () =>
    Effect.gen(function* () {
      const { refusal } = yield* start(started, { "/agent": [{ name: "build", mode: "primary", permission: [] }] })
      expect((yield* refusal())?.message).toContain("did not load the plugin")
    }),
  )

  it.scopedLive("goes on in a copy of a session, and never in the session itself", () =>
    Effect.gen(function* () {
      const able = exchange("initialize", {
        protocolVersion: 1,
        agentInfo: { version: "1.19.5" },
        agentCapabilities: { loadSession: true },
      })
      const recording: Recording = [
        ...[{ dir: "spawn", data: [] } as const, ...able],
        posted("/session/ses_0/fork", {}),
        ...exchange("session/load", { modes }),
        ...exchange(
          "session/prompt",
          { stopReason: "end_turn" },
          event("session.status", { status: { type: "idle" } }),
        ),
      ]
      const { runner } = yield* start(recording, { "/session/ses_0/fork": { id: "ses_1" } })
      const session = yield* runner.open({ cwd: "/project", resume: "ses_0", fork: true, settings: { level: "edits" } })
      expect((yield* turn(session, "hi")).end).toMatchObject({ outcome: "done", sessionId: "ses_1" })
    }),
  )

  it.scopedLive("resumes neither a missing session nor another directory's", () =>
    Effect.gen(function* () {
      const { refusal } = yield* start(started, { "/session/ses_gone": undefined, "/session/ses_odd": [] })
      expect((yield* refusal(undefined, "/project", "ses_gone"))?.kind).toBe("session-gone")
      expect((yield* refusal(undefined, "/project", "ses_odd"))?.message).toContain("does not know")
      expect((yield* refusal(undefined, "/other", "ses_1"))?.message).toContain("works in `/project`")
    }),
  )

  it.scopedLive("tells its sessions, models and version, and keeps the user's inline config", () =>
    Effect.gen(function* () {
      const untitled = "New session - 2026-01-01T00:00:00.000Z"
      const sessions = [
        ["empty", untitled],
        ["unnamed", untitled],
        ["named", "Fix it"],
        ["extra", "More"],
      ]
      const { runner, launches } = yield* start(
        [
          ...started,
          ...exchange("session/list", { sessions: sessions.map(([sessionId, title]) => ({ sessionId, title })) }),
        ],
        { "/session/empty/message": [], "/session/unnamed/message": [{ parts: [{ text: "Hello" }] }] },
        { OPENCODE_CONFIG_CONTENT: '{"share":"disabled","plugin":["theirs"]}' },
      )
      expect(yield* runner.sessions?.("/project", 2) ?? Effect.void).toMatchObject([
        { title: "Hello" },
        { title: "Fix it" },
      ])
      expect(yield* runner.models?.("/project") ?? Effect.void).toEqual([
        { id: "acme/large", name: "Large", reasoning: ["low"], isDefault: true },
        { id: "acme/small", name: "Small", reasoning: [], isDefault: false },
      ])
      expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "1.19.5", login: "signed in" })
      expect(runner.startupFiles?.("/project")).toContain("/project/opencode.json")
      expect(launches[0]?.env?.npm_config_fetch_retries).toBe("0")
      const config = JSON.parse(launches[0]?.env?.OPENCODE_CONFIG_CONTENT ?? "")
      expect(config).toMatchObject({ share: "disabled", plugin: ["theirs", expect.anything()] })
      expect(config.plugin[1][0]).toContain(`${home}/.config/opencode/untether/`)
    }),
  )

  it("inherits provider keys, and a cloud's credentials only when set to use it", () => {
    const all = { ACME_API_KEY: "a", AWS_REGION: "b", AZURE_RESOURCE_NAME: "c", AZURE_TENANT: "d" }
    expect(Object.keys(engineEnvironment(all, opencode.environment))).toEqual([
      "ACME_API_KEY",
      "AZURE_RESOURCE_NAME",
      "AZURE_TENANT",
      "UNTETHER_SESSION",
    ])
  })

  it("describes its own tools", () => {
    const shown = (name: string, rawInput: object) => describeCall({ toolCallId: "c", name, rawInput }, "/p")
    expect(shown("grep", { pattern: "x" })).toMatchObject({ kind: "tool", name: "grep", target: "x" })
    expect(shown("websearch", { query: "x" })).toEqual({ kind: "search", query: "x" })
    const missing = {
      sessionUpdate: "tool_call_update",
      toolCallId: "c",
      title: "Invalid Tool",
      status: "completed",
    } as const
    expect(normalise(missing)).toMatchObject({ status: "failed" })
  })
})
