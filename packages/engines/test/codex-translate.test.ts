import { expect, it } from "@effect/vitest"
import { Reply } from "@untether/core"
import { FastCheck, Schema } from "effect"
import { turnFailure } from "../src/codex/failures.ts"
import { bareCommand, detailOf } from "../src/codex/items.ts"
import { loadingParams, turnPolicy } from "../src/codex/levels.ts"
import { launchOf } from "../src/codex/options.ts"
import { parseRequest } from "../src/codex/requests.ts"
import { ServerRequest } from "../src/codex/schema.ts"
import { initial } from "../src/codex/translate.ts"

it.prop(
  "takes any script out of its shell wrapper whole",
  [FastCheck.string({ unit: FastCheck.constantFrom(..."a '\"\\$`\n|") })],
  ([script]) => {
    expect(bareCommand(`/bin/bash -lc '${script.replaceAll("'", `'"'"'`)}'`)).toBe(script)
    expect(bareCommand(`/bin/zsh -c "${script.replace(/["\\$`]/g, "\\$&")}"`)).toBe(script)
  },
  { fastCheck: { seed: 1 } },
)

it.each(["./bin/bash -lc ls", "/bin/bash -lc 'eval $0' 'rm a'"])("hides nothing of %s", (command) => {
  expect(bareCommand(command)).toBe(command)
})

it("lifts out the flags that the app-server does not take", () => {
  const launch = launchOf({ extra_args: ["-c", "a=1", "-p", "work", "--model=m", "--search"] })
  expect(launch).toMatchObject({ profile: "work", model: "m" })
  expect(launch.args.slice(0, 4)).toEqual(["-c", "a=1", "-c", 'web_search="live"'])
})

it("keeps the user's deny rules at full, and their sandbox's network off at plan", () => {
  const config = { default_permissions: "mine", sandbox_workspace_write: { network_access: true } }
  const sandbox = (level: "plan" | "edits" | "full") =>
    turnPolicy({ level }, { config, hasGuard: true }, "/project").sandboxPolicy
  expect(sandbox("full").type).toBe("workspaceWrite")
  expect(sandbox("edits")).toMatchObject({ networkAccess: true })
  expect(sandbox("plan")).toEqual({ type: "readOnly" })
  expect([config, {}].map((each) => loadingParams("/project", each, {}).sandbox)).toEqual([undefined, "read-only"])
})

it("tells when a spent quota comes back", () => {
  const quota = [
    { name: "5h", usedPercent: 100, resetsAt: 5 },
    { name: "7d", usedPercent: 40, resetsAt: 9 },
  ]
  const error = { message: "Out of credit", codexErrorInfo: "usageLimitExceeded" }
  expect(turnFailure(error, quota)).toMatchObject({ kind: "limit", resetsAt: 5 })
})

it("names searches and tools", () => {
  expect(detailOf({ type: "webSearch", id: "1", query: "q" })).toEqual({ kind: "search", query: "q" })
  expect(detailOf({ type: "mcpToolCall", id: "2", server: "s", tool: "t" })).toMatchObject({ name: "s.t", mcp: true })
})

const asked = (method: string, params: object, state = initial) =>
  parseRequest(
    Schema.decodeUnknownSync(ServerRequest)({ method, params: { threadId: "t", ...params } }),
    state,
    "/project",
  )

it.each([
  {
    method: "item/permissions/requestApproval",
    params: { permissions: { network: { enabled: true } } },
    shows: "network",
    results: [
      { permissions: { network: { enabled: true } }, scope: "turn" },
      { permissions: {}, scope: "turn" },
    ],
  },
  {
    method: "mcpServer/elicitation/request",
    params: { serverName: "db", message: "Run?", requestedSchema: {}, _meta: { tool_params: { sql: "drop" } } },
    shows: "drop",
    results: [{ action: "accept", content: {} }, { action: "decline" }],
  },
  {
    method: "item/commandExecution/requestApproval",
    params: { networkApprovalContext: { host: "example.com" }, cwd: "/other" },
    shows: "example.com",
    results: [{ decision: "accept" }, { decision: "decline" }],
  },
])("asks $method as more than a plain command", ({ method, params, shows, results }) => {
  const { request, result } = asked(method, params)
  expect(request).toMatchObject({ access: "other", subject: expect.stringContaining(shows) })
  expect([Reply.Approve({}), Reply.Deny({})].map(result)).toEqual(results)
})

it("counts a move's destination among an edit's paths", () => {
  const changes = [
    { path: "/project/a", kind: { type: "update", move_path: "/etc/a" }, diff: "" },
    { path: "/project/b", kind: { type: "delete" }, diff: "old\n" },
  ] as const
  const state = { ...initial, edits: new Map([["i", changes]]) }
  expect(asked("item/fileChange/requestApproval", { itemId: "i" }, state).request).toMatchObject({
    paths: ["/project/a", "/etc/a", "/project/b"],
    diff: expect.stringContaining("-old\n"),
  })
})
