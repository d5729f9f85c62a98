import { describe, expect, it } from "@effect/vitest"
import { isRequest, Reply } from "@untether/core"
import { conformance } from "@untether/testkit/conformance"
import { Effect, Fiber, Schedule, Stream } from "effect"
import { claude } from "../src/claude/index.ts"
import {
  answers,
  begun,
  call,
  control,
  exits,
  follow,
  init,
  opening,
  out,
  prompt,
  recordings,
  reopening,
  result,
  resumed,
  runnerOn,
  says,
  sessionOn,
  takes,
  turn,
} from "./claude-helpers.ts"

const until = (condition: Effect.Effect<boolean>) =>
  Effect.repeat(condition, { until: Boolean, schedule: Schedule.spaced("1 millis") })

describe("conformance", () => {
  for (const { name, check } of conformance(claude, recordings)) it.live(name, () => check)
})

describe("turns", () => {
  it.scopedLive("a turn's cost is its own, and context is that of its last request", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn("two-turns")
      yield* turn(session)
      const { end } = yield* turn(session)
      expect(end.usage).toMatchObject({ costUsd: 0.0066, inputTokens: 4200, context: { used: 4200, size: 1_000_000 } })
      expect(yield* session.commands).toHaveLength(2)
    }),
  )

  it.scopedLive("to-dos build up into a whole list, and a failed command has its exit code", () =>
    Effect.gen(function* () {
      const { of } = yield* turn((yield* sessionOn("tools")).session)
      expect(of("todo").at(-1)).toMatchObject({ items: [{ text: "Test", status: "done" }, { status: "pending" }] })
      expect(of("command").at(-1)).toMatchObject({ command: "ls missing", exitCode: 2 })
    }),
  )

  it.scopedLive("searches, MCP tools and whole to-do lists are told apart", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn([
        ...begun,
        says({ type: "thinking", thinking: "Hm" }),
        ...call("WebSearch", { query: "effect" }),
        ...call("mcp__docs__find", { query: "scope" }),
        ...call("TodoWrite", { todos: [{ content: "Ship", status: "in_progress" }] }),
        ...call("TaskCreate", { subject: "Drop" }, { task: { id: "1" } }),
        ...call("TaskUpdate", { taskId: "1", status: "deleted" }),
        ...call("CronDelete", { id: "e519" }),
        result(),
      ])
      const { of } = yield* turn(session)
      expect(of("search")).toEqual([{ kind: "search", query: "effect" }])
      expect(of("tool")[0]).toMatchObject({ name: "docs.find", mcp: true, target: "scope" })
      expect(of("todo")).toMatchObject([
        { items: [{ status: "active" }] },
        { items: [{ text: "Drop" }] },
        { items: [] },
      ])
      expect(of("schedule")).toEqual([{ kind: "schedule", name: "e519", cancelled: true }])
    }),
  )

  it.scopedLive("schedules are reported as the CLI accepted them", () =>
    Effect.gen(function* () {
      expect((yield* turn((yield* sessionOn("schedules")).session)).of("schedule")).toMatchObject([
        { cron: "7 * * * *", prompt: "Check the build", recurring: true },
        { name: "wakeup", delaySeconds: 60 },
        { name: "wakeup", cancelled: true },
      ])
    }),
  )

  it.scopedLive("compaction is announced and lowers the context", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn("compact")
      yield* turn(session)
      const { of, end } = yield* turn(session)
      expect(of("notice")).toHaveLength(2)
      expect(end.usage?.context?.used).toBeLessThan(4200)
    }),
  )

  it.scopedLive("images and literal text go through stdin as such", () =>
    Effect.gen(function* () {
      const { session, sent } = yield* sessionOn("answer")
      const images = [{ mimeType: "image/png", data: "AA==" }]
      yield* follow(session, session.run({ text: "/clear", literal: true, images }))
      const content = [{ type: "image", source: { media_type: "image/png", data: "AA==" } }, { text: "/clear" }]
      expect(sent.at(-1)).toMatchObject({ client_composed: true, message: { content } })
    }),
  )

  it.scopedLive("model, reasoning and level change in the live process, and change back", () =>
    Effect.gen(function* () {
      const { session, launches, awaited } = yield* sessionOn("settings", {
        settings: { level: "ask", reasoning: "low" },
      })
      yield* turn(session)
      const changed = yield* turn(session, undefined, { level: "auto", model: "sonnet", reasoning: "max" })
      const cleared = yield* turn(session, undefined, { level: "auto" })
      expect([changed.end.model, cleared.end.model]).toEqual(["claude-sonnet-5-6", "claude-opus-5-6"])
      expect([launches.length, awaited()]).toEqual([1, []])
    }),
  )

  it.scopedLive("no prompt is sent when the level cannot be set", () =>
    Effect.gen(function* () {
      const refusal = answers("set_permission_mode", { error: "Not on this plan" })
      const { session, sent } = yield* sessionOn([...opening, control("set_permission_mode"), refusal])
      expect((yield* turn(session, undefined, { level: "plan" })).end.failure?.message).toBe("Not on this plan")
      expect(sent).toHaveLength(3)
    }),
  )
})

describe("steering, stopping and turns of its own", () => {
  it.scopedLive("a steer that comes too late to join is answered by the same run", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn("steer-late")
      const running = yield* Effect.fork(turn(session))
      yield* until(session.steer({ text: "More" }))
      expect((yield* Fiber.join(running)).end).toMatchObject({ answer: "One.\n\nTwo.", usage: { costUsd: 0.0132 } })
    }),
  )

  it.scopedLive("a turn of its own that slips in ahead of a prompt loses neither answer", () =>
    Effect.gen(function* () {
      const own = result({ result: "Built.", user_message_uuids: undefined, origin: { kind: "task-notification" } })
      const { session } = yield* sessionOn([...begun, own, init, result()])
      expect((yield* turn(session)).end.answer).toBe("Built.\n\nDone.")
    }),
  )

  it.scopedLive("a turn of its own that ends while settings are applied does not end the run", () =>
    Effect.gen(function* () {
      const own = result({ result: "Built.", user_message_uuids: undefined, origin: { kind: "task-notification" } })
      const lines = [...opening, control("set_model"), init, own, answers("set_model", {}), prompt, init, result()]
      const { end } = yield* turn((yield* sessionOn(lines)).session, undefined, { level: "full", model: "haiku" })
      expect(end.answer).toBe("Built.\n\nDone.")
    }),
  )

  it.scopedLive("finished background work comes as a turn of its own", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn("background")
      expect((yield* turn(session)).end.answer).toBe("Started.")
      const own = yield* Effect.flatten(Stream.runHead(session.unprompted))
      expect((yield* follow(session, own)).end).toMatchObject({ answer: "ok", usage: { costUsd: 0.0066 } })
    }),
  )

  it.scopedLive("it is busy while a background command runs, though idle", () =>
    Effect.gen(function* () {
      const tasks = out({ type: "system", subtype: "background_tasks_changed", tasks: [{}] })
      const { session } = yield* sessionOn([...begun, tasks, result()])
      expect(yield* session.busy).toBe(false)
      yield* turn(session)
      expect(yield* session.busy).toBe(true)
    }),
  )

  it.scopedLive("a subagent's request that outlasts the run is put again", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn("subagent", { settings: { level: "ask" } })
      yield* turn(session)
      const later = Stream.mapEffect(session.unprompted, (own) => follow(session, own, Reply.Approve({})))
      const [asked, reported] = yield* Stream.runCollect(Stream.take(later, 2))
      expect(asked?.of("approval")).toMatchObject([{ subject: "touch sub.txt", subagent: true }])
      expect(reported?.end.answer).toBe("ok")
    }),
  )

  it.scopedLive("cancelling withdraws an open request, and the session goes on", () =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn("cancel-request", { settings: { level: "ask" } })
      const run = Stream.tap(session.run({ text: "Go" }), (event) =>
        event._tag === "Action" && event.phase === "started" && isRequest(event.detail)
          ? session.interrupt
          : Effect.void,
      )
      expect((yield* follow(session, run)).end.outcome).toBe("cancelled")
      expect((yield* turn(session)).end.answer).toBe("Hello.")
    }),
  )

  it.scopedLive("a prompt that is cancelled before its turn ends with no result", () =>
    Effect.gen(function* () {
      const { session, sent } = yield* sessionOn("cancel-early")
      const running = yield* Effect.fork(turn(session))
      yield* until(Effect.sync(() => sent.length === 3))
      yield* session.interrupt
      expect((yield* Fiber.join(running)).end.outcome).toBe("cancelled")
      expect((yield* turn(session)).end.answer).toBe("Hello.")
    }),
  )

  it.scopedLive("a request of an unknown kind is refused rather than left to hang", () =>
    Effect.gen(function* () {
      const request = out({ type: "control_request", request_id: "r", request: { subtype: "from_the_future" } })
      const refusal = takes({ type: "control_response" }, { response: { subtype: "error", request_id: "r" } })
      expect((yield* turn((yield* sessionOn([...begun, request, refusal, result()])).session)).end.outcome).toBe("done")
    }),
  )
})

describe("failures", () => {
  it.scopedLive("a usage limit says when it lifts, and its quota is remembered", () =>
    Effect.gen(function* () {
      const { session, runner } = yield* sessionOn("limit")
      expect((yield* turn(session)).end.usage?.quota?.[0]).toMatchObject({ name: "5h", usedPercent: 42 })
      const { end, of } = yield* turn(session)
      const [window] = yield* runner.quota ?? Effect.succeed([])
      expect(window).toMatchObject({ usedPercent: 100, resetsAt: expect.any(Number) })
      expect(end.failure).toMatchObject({ kind: "limit", resetsAt: window?.resetsAt })
      expect(of("text")).toEqual([])
    }),
  )

  it.scopedLive("retries are shown as waits", () =>
    Effect.gen(function* () {
      const { of } = yield* turn((yield* sessionOn("error")).session)
      expect(of("notice")).toMatchObject([{ retrying: true }, { retrying: true }])
    }),
  )

  const stalled = result({ is_error: true, result: "API Error: Stream idle timeout" })
  it.scopedLive.each([
    { kind: "cut-off", lines: [...call("Bash", { command: "ls" }), exits(0)] },
    { kind: "other", lines: [...call("Bash", { command: "ls" }), exits(1)] },
    { kind: "stream-idle", lines: [says({ type: "text", text: "So" }), stalled] },
    { kind: "network", lines: [stalled] },
    { kind: "session-gone", lines: [result({ result: "", num_turns: 0 })] },
  ])("$kind is recognised", ({ kind, lines }) =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn([...resumed, ...lines], { resume: "s1" })
      expect((yield* turn(session)).end.failure?.kind).toBe(kind)
    }),
  )

  it.scopedLive("a slash command may answer a resume with nothing", () =>
    Effect.gen(function* () {
      const lines = [...resumed, result({ result: "", num_turns: 0 })]
      const { session } = yield* sessionOn(lines, { resume: "s1" })
      expect((yield* follow(session, session.run({ text: "/compact" }))).end.outcome).toBe("done")
    }),
  )

  it.scopedLive("a session found to be gone before any prompt says so to the first", () =>
    Effect.gen(function* () {
      const gone = out({ type: "result", is_error: true, errors: ["No conversation found with session ID: s1"] })
      const { session } = yield* sessionOn([...opening, gone, exits(1)], { resume: "s1" })
      yield* Effect.sleep("10 millis")
      expect((yield* turn(session)).end.failure?.kind).toBe("session-gone")
      expect(yield* session.reusable({ level: "full" })).toBe(false)
    }),
  )
})

describe("outside a turn", () => {
  it.scopedLive("models come from the CLI", () =>
    Effect.gen(function* () {
      const { runner } = yield* runnerOn("models")
      const models = yield* runner.models?.("/project") ?? Effect.succeed([])
      expect(models).toMatchObject([
        { id: "default", isDefault: true },
        { id: "opus", isDefault: false },
      ])
      expect(models[0]?.reasoning).toContain("high")
    }),
  )

  it.scopedLive("quota has each window that is filled, once, and extra credit", () =>
    Effect.gen(function* () {
      const rate_limits = {
        five_hour: { utilization: 12, resets_at: "1970-01-01T00:00:01Z" },
        seven_day: null,
        seven_day_sonnet: { utilization: 5, resets_at: null },
        model_scoped: [
          { display_name: "Opus", utilization: 30, resets_at: null },
          { display_name: "Sonnet", utilization: 5, resets_at: null },
        ],
        extra_usage: { is_enabled: true, used_credits: 1250, monthly_limit: 5000, utilization: 25, currency: null },
      }
      const { runner } = yield* runnerOn([control("get_usage"), answers("get_usage", { response: { rate_limits } })])
      expect(yield* runner.quota ?? Effect.void).toEqual([
        { name: "5h", usedPercent: 12, resetsAt: 1000 },
        { name: "7d sonnet", usedPercent: 5 },
        { name: "7d Opus", usedPercent: 30 },
        { name: "extra credit, $12.50 of $50.00", usedPercent: 25 },
      ])
    }),
  )

  it.scopedLive("a CLI that exits fails a query in its own words", () =>
    Effect.gen(function* () {
      const { runner } = yield* runnerOn([{ dir: "err", data: "unknown option" }, exits(1)])
      expect((yield* Effect.flip(runner.quota ?? Effect.void)).message).toContain("unknown option")
    }),
  )

  it.scopedLive.each([
    ['{"loggedIn":true,"loginExpiresAt":"1970-01-01T00:00:01.000Z"}', { login: "signed in", expiresAt: 1000 }],
    ['{"loggedIn":false,"loginExpiresAt":null}', { login: "signed out" }],
    ["unknown command", { login: "unknown" }],
  ] as const)("the login status %s is read", ([status, login]) =>
    Effect.gen(function* () {
      const { runner } = yield* runnerOn([out("2.1.358 (Claude Code)"), { dir: "spawn", data: [] }, out(status)])
      expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "2.1.358", ...login })
    }),
  )
})

it.scopedLive.each([
  { from: "the account", settings: {}, set: [undefined] },
  { from: "the user's settings", settings: { model: "sonnet" }, set: ["sonnet"] },
  { from: "a variable", settings: { model: "sonnet" }, env: { ANTHROPIC_MODEL: "opus" }, set: ["opus"] },
  { from: "a flag", settings: { env: { ANTHROPIC_MODEL: "opus" } }, flags: ["--model", "best"], set: ["best"] },
  { from: "settings that it already follows", settings: { model: "sonnet" }, on: "sonnet-1", set: [] },
])("with no model chosen, a resumed session takes the default of $from", ({ settings, env, flags, on, set }) =>
  Effect.gen(function* () {
    const change = set.flatMap(() => [control("set_model"), answers("set_model", {})])
    const lines = [...reopening(settings, on ?? "haiku-1"), ...change, prompt, init, result()]
    const given = { resume: "s1", options: { extra_args: flags }, machine: { env: env ?? {} } }
    const { session, sent } = yield* sessionOn(lines, given)
    expect((yield* turn(session)).end.outcome).toBe("done")
    expect(sent.slice(4, -1)).toEqual(
      set.map((model) => expect.objectContaining({ request: { subtype: "set_model", model } })),
    )
  }),
)
