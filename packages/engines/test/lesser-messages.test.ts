import { describe, expect, it } from "@effect/vitest"
import { isRequest, Reply } from "@untether/core"
import type { Recording } from "@untether/testkit/replay"
import { Effect } from "effect"
import { hasReasoning } from "../src/claude/models.ts"
import { mergeLimits, quotaOf } from "../src/codex/usage.ts"
import * as Claude from "./claude-helpers.ts"
import { boot, configured, exchange, notice, start } from "./codex-helpers.ts"
import { run } from "./support.ts"

const FORM = { type: "object", properties: { size: { type: "integer" } }, required: ["size"] }
const THREE = Reply.Answer({ answers: [["3"]] })

describe("Codex", () => {
  const threadId = "t"
  const turnWith = (...lines: Recording): Recording => [
    ...boot,
    ...configured,
    ...exchange("thread/start", { result: { thread: { id: threadId }, model: "big" } }),
    ...notice("warning", { threadId, message: "Early." }),
    ...exchange("turn/start", { result: {} }),
    ...notice("turn/started", { threadId, turn: { id: "1" } }),
    ...lines,
    ...notice("turn/completed", { threadId, turn: { id: "1", status: "completed" } }),
    ...exchange("thread/unsubscribe", { result: { status: "notLoaded" } }),
  ]

  it.scopedLive("shows its warnings, one from before the turn too, and a model that was swapped", () =>
    Effect.gen(function* () {
      const recording = turnWith(
        ...notice("warning", { threadId: null, message: "For all." }),
        ...notice("model/rerouted", { threadId, fromModel: "big", toModel: "small" }),
      )
      const { details, model } = yield* run(yield* (yield* start(recording)).open(), "Go")
      const texts = details.flatMap((detail) => (detail.kind === "warning" ? detail.text : []))
      expect(texts).toEqual(["Codex: For all.", "Codex: Early.", expect.stringContaining("from big to small")])
      expect(model).toBe("small")
    }),
  )

  it.scopedLive("puts an MCP server's form as questions, marks a secret, and says what it cannot ask", () =>
    Effect.gen(function* () {
      const elicit = (id: number, params: object, result: object): Recording => [
        ...notice("mcpServer/elicitation/request", { threadId, serverName: "tickets", ...params }, id),
        { dir: "in", data: { id }, expect: { result } },
      ]
      const recording = turnWith(
        ...elicit(0, { message: "How many?", requestedSchema: FORM }, { action: "accept", content: { size: 3 } }),
        ...elicit(1, { mode: "openai/userVerification" }, { action: "decline" }),
        ...notice(
          "item/tool/requestUserInput",
          { threadId, questions: [{ id: "q", question: "PIN?", isSecret: true }] },
          2,
        ),
        { dir: "in", data: { id: 2 } },
      )
      const session = yield* (yield* start(recording)).open()
      const { asked, details } = yield* run(
        session,
        "Go",
        undefined,
        ({ id, detail }) => isRequest(detail) && session.respond(id, THREE),
      )
      expect(asked).toMatchObject([{ kind: "question" }, { questions: [{ secret: true }] }])
      expect(details).toContainEqual({ kind: "warning", text: expect.stringContaining("tickets asked for something") })
    }),
  )

  it("merges a sparse quota update, and keeps each limit apart", () => {
    const updates = [
      {
        limitId: "codex",
        primary: { usedPercent: 91, windowDurationMins: 300, resetsAt: 9 },
        secondary: { usedPercent: 30, windowDurationMins: 10_080 },
      },
      { primary: { usedPercent: 92 } },
      { limitId: "codex_other", limitName: "Spark", primary: { usedPercent: 0, windowDurationMins: 300 } },
      { limitId: "premium" },
    ]
    expect(quotaOf(updates.reduce((known, rateLimits) => mergeLimits(known, { rateLimits }), {}))).toEqual([
      { name: "5h", usedPercent: 92, resetsAt: 9000 },
      { name: "7d", usedPercent: 30 },
      { name: "5h Spark", usedPercent: 0 },
    ])
  })
})

describe("Claude Code", () => {
  const { begun, out, result, sessionOn, takes, turn } = Claude
  const play = (lines: Recording, given?: Parameters<typeof sessionOn>[1]) =>
    sessionOn([{ dir: "spawn", data: [] }, ...begun, ...lines], given)

  it.scopedLive("puts an MCP server's form as questions, and leaves an MCP call its own time limit", () =>
    Effect.gen(function* () {
      const request = {
        subtype: "elicitation",
        mcp_server_name: "tickets",
        message: "How many?",
        requested_schema: FORM,
      }
      const { session, launches } = yield* play([
        out({ type: "control_request", request_id: "e", request }),
        takes({ type: "control_response" }, { response: { response: { action: "accept", content: { size: 3 } } } }),
        result(),
      ])
      expect((yield* turn(session, THREE)).end.outcome).toBe("done")
      expect(launches[0]?.env).not.toHaveProperty("MCP_TOOL_TIMEOUT")
    }),
  )

  it.scopedLive.each([true, false])("is busy with a background task unless it is ambient (%s)", (ambient) =>
    Effect.gen(function* () {
      const { session } = yield* play([
        out({ type: "system", subtype: "background_tasks_changed", tasks: [{ ambient }] }),
        result(),
      ])
      yield* turn(session)
      expect(yield* session.busy).toBe(!ambient)
    }),
  )

  it.scopedLive("takes the end of extra usage for a limit, though it comes as a 400", () =>
    Effect.gen(function* () {
      const { session } = yield* play([
        result({ is_error: true, api_error_status: 400, result: "API Error: 400 You're out of extra usage." }),
      ])
      expect((yield* turn(session)).end.failure?.kind).toBe("limit")
    }),
  )

  it.scopedLive("says that an API key was withheld when the login fails", () =>
    Effect.gen(function* () {
      const failed = result({ is_error: true, result: "Not logged in · Please run /login" })
      const { session } = yield* play([failed], { machine: { env: { ANTHROPIC_API_KEY: "made-up" } } })
      expect((yield* turn(session)).end.failure?.message).toMatch(
        /“Not logged in”\n\n.*`ANTHROPIC_API_KEY`.*use_api_billing/,
      )
    }),
  )

  it("knows which models have no reasoning levels", () => {
    const models = [
      { value: "haiku", resolvedModel: "haiku-1", displayName: "" },
      { value: "opus", displayName: "", supportedEffortLevels: ["high"] },
    ]
    expect(["haiku-1", "opus", "other"].map((model) => hasReasoning(models, model))).toEqual([false, true, undefined])
  })
})
