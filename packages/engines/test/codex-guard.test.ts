import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, it } from "@effect/vitest"
import { type Launch, PLAIN_DENIAL, Reply, type Settings } from "@untether/core"
import type { Recording } from "@untether/testkit/replay"
import { Effect, Fiber, Schema } from "effect"
import { HOOK_COMMAND } from "../src/codex/hook.ts"
import { PRELUDE_VARIABLES, withoutPrelude, withPrelude } from "../src/codex/prelude.ts"
import { keyed } from "../src/fields.ts"
import { boot, exchange, notice, start, until } from "./codex-helpers.ts"
import { put, run, scratch } from "./support.ts"

const OURS = { key: "flags:0", source: "sessionFlags", currentHash: "sha256:1", command: HOOK_COMMAND }
const hooks = (...listed: Array<object>) => exchange("hooks/list", { result: { data: [{ hooks: listed }] } })
const probe = (exitCode: number) => exchange("command/exec", { result: { exitCode } })
const ends = notice("turn/completed", { threadId: "main", turn: { id: "t", status: "completed" } })
const parks = exchange("thread/settings/update", { result: {} })

/** The test's own folders lie in the temporary one. */
const NO_TMP = { sandbox_workspace_write: { exclude_slash_tmp: true } }

const turnUpTo = (checks: Recording, config: object = NO_TMP, profile: string | null = ":read-only"): Recording => [
  ...boot,
  ...exchange("config/read", { result: { config } }),
  ...checks,
  ...exchange("thread/start", {
    result: { thread: { id: "main" }, model: "m", activePermissionProfile: profile && { id: profile } },
  }),
  ...exchange("turn/start", { result: {} }),
  ...notice("turn/started", { threadId: "main", turn: { id: "t" } }),
]
const confined = [...turnUpTo([...hooks(OURS), ...probe(0)]), ...parks]

const world = Effect.fnUntraced(function* (recording: Recording, options = {}, project = "app") {
  const root = yield* scratch
  const [home, cwd] = [join(root, "home"), join(root, project)]
  for (const file of ["home/.untether/untether.toml", "home/.cargo/env", "home/a[1]", "app/data/db", "app/a.ts"])
    put(join(root, file), "x")
  put(join(root, "app/.gitignore"), "data/")
  put(join(home, ".config/git/ignore"), "*.swp")
  symlinkSync(".untether", join(home, "shortcut"))
  symlinkSync(".cargo/env", join(home, ".env"))
  execFileSync("git", ["init", "-q"], { cwd: join(root, "app") })
  const machine = { home, env: { PATH: process.env.PATH ?? "" }, guarded: [join(home, ".untether")] }
  return { home, cwd, ...(yield* start(recording, options, machine, cwd)) }
})

const Profile = Schema.Struct({ filesystem: keyed(Schema.Unknown) })
const Started = Schema.Tuple(
  Schema.Struct({
    config: Schema.Struct({
      "permissions.untether-write": Profile,
      "shell_environment_policy.set.GIT_CONFIG_VALUE_0": Schema.String,
    }),
  }),
)

it.scopedLive("commands run unasked only on a profile that leaves out private paths and protects control files", () =>
  Effect.gen(function* () {
    const { home, cwd, open, sent } = yield* world([...confined, ...ends, ...parks])
    const { details } = yield* run(yield* open({ level: "auto" }), "Hello")
    expect(details).toEqual([])
    const [{ config }] = yield* Schema.decodeUnknown(Started)(sent("thread/start"))
    const { filesystem } = config["permissions.untether-write"]
    const shown = Object.keys(filesystem).filter((path) => path.startsWith(home) || home.startsWith(`${path}/`))
    expect(shown.sort()).toEqual([".cargo", ".config", ".env"].map((name) => join(home, name)))
    expect(filesystem).toMatchObject({
      [join(cwd, ".git")]: "read",
      ":workspace_roots": { ".": "write", ".claude": "read", ".mcp.json": "read" },
    })
    expect(readFileSync(config["shell_environment_policy.set.GIT_CONFIG_VALUE_0"], "utf8")).toMatch(
      /^\*\.swp\n\.claude\n/,
    )
    expect(sent("turn/start")).toEqual([
      expect.objectContaining({
        permissions: "untether-write",
        approvalPolicy: "on-request",
        approvalsReviewer: "auto_review",
      }),
    ])
    expect(JSON.stringify([sent("thread/start"), sent("turn/start")])).not.toMatch(/"sandbox(Policy)?"/)

    yield* until(() => sent("thread/settings/update").length === 2)
    expect(sent("thread/settings/update")).toMatchObject([
      { permissions: ":read-only", approvalPolicy: "untrusted" },
      { permissions: ":workspace" },
    ])
  }),
)

it.scopedLive.each<{ why: string; lines: Recording; options?: object; project?: string; level?: Settings["level"] }>([
  { why: "your home folder", lines: turnUpTo([...hooks(OURS), ...probe(0)]), project: "home" },
  { why: "user namespaces", lines: turnUpTo([...hooks(OURS), ...probe(1)]) },
  { why: "profile of its own", lines: turnUpTo(hooks(OURS), { default_permissions: "mine" }), level: "plan" },
  { why: "hooks are turned off", lines: turnUpTo(hooks()), level: "auto" },
  { why: "sets `hooks`", lines: turnUpTo([]), options: { extra_args: ["-c", "hooks.state={}"] } },
  { why: "Update Codex", lines: turnUpTo([...hooks(OURS), ...probe(0)], NO_TMP, null) },
])("asks instead, and says why: $why", ({ why, lines, options, project, level = "edits" }) =>
  Effect.gen(function* () {
    const { open, sent } = yield* world([...lines, ...ends], options, project)
    const { details } = yield* run(yield* open({ level }), "Hello")
    expect(details).toEqual([{ kind: "warning", text: expect.stringContaining(why) }])
    expect(sent("turn/start")).toMatchObject([{ approvalPolicy: "untrusted", approvalsReviewer: "user" }])
  }),
)

it.scopedLive(
  "a thread loaded ahead without the profiles is not offered to a level that needs them, and asks if used",
  () =>
    Effect.gen(function* () {
      const { open, sent } = yield* world([...turnUpTo([]), ...ends])
      const session = yield* open({ level: "full" })
      expect([yield* session.reusable({ level: "full" }), yield* session.reusable({ level: "edits" })]).toEqual([
        true,
        false,
      ])
      yield* run(session, "Hello", { level: "edits" })
      expect(sent("turn/start")).toMatchObject([{ approvalPolicy: "untrusted" }])
    }),
)

/** Runs the hook as Codex does. */
const hook = (launch: Launch | undefined, call: object, env = {}) =>
  Effect.promise(async () => {
    const child = spawn(HOOK_COMMAND, { shell: true, env: { ...launch?.env, ...env } })
    child.stdin.end(JSON.stringify({ session_id: "main", tool_use_id: "call", tool_name: "Bash", ...call }))
    const [said, [code]] = await Promise.all([text(child.stderr), once(child, "exit")])
    return { code, said: said.trim() }
  })

it.scopedLive("the hook holds a call until a person has answered, and blocks whatever it cannot put to us", () =>
  Effect.gen(function* () {
    const { cwd, home, open, sent, played } = yield* world([
      ...confined,
      ...exchange("turn/interrupt", { result: {} }),
      ...ends,
    ])
    const session = yield* open({ level: "edits" })
    const asked: Array<object> = []
    const replies = [Reply.Deny({ reason: "Keep it." }), Reply.Approve({}), Reply.Deny({}), Reply.Deny({})]
    const turn = yield* Effect.fork(
      run(session, "Hello", undefined, ({ id, detail }) =>
        session.respond(id, replies[asked.push(detail) - 1] ?? Reply.Deny({})),
      ),
    )
    yield* until(() => sent("thread/settings/update").length === 1)
    const call = (command: string, more = {}, env = {}) =>
      hook(played.launches[0], { cwd, tool_input: { command }, ...more }, env)

    expect(yield* call("rm a.ts && npm test")).toEqual({ code: 0, said: "" })
    expect(yield* call("rm -r data")).toEqual({ code: 2, said: "The user declined. Keep it." })
    expect(yield* call("rm db", { cwd: join(cwd, "data") })).toMatchObject({ code: 0 })
    expect(
      yield* call("*** Begin Patch\n*** Add File: sub/.mcp.json\n+{}", { tool_name: "apply_patch" }),
    ).toMatchObject({ code: 2 })
    expect(yield* call(`grep -r token ${home}`)).toMatchObject({ code: 2 })
    expect(asked).toMatchObject([
      { subject: "rm -r data", concern: expect.stringContaining("data/"), folder: undefined },
      { folder: join(cwd, "data") },
      { access: "edit", paths: [join(cwd, "sub/.mcp.json")] },
      { concern: expect.stringContaining("token") },
    ])

    const [port] = String(played.launches[0]?.env?.UNTETHER_GATE).split(":")
    for (const refused of [
      call("ls", { session_id: "other" }),
      call("ls", { cwd: 1 }),
      call("ls", {}, { UNTETHER_GATE: `${port}:${"0".repeat(48)}` }),
    ])
      expect(yield* refused).toMatchObject({ code: 2, said: expect.stringContaining("not run") })
    yield* session.interrupt
    yield* Fiber.join(turn)
  }),
)

it.scopedLive("at full, what the user's own rules ask for still asks, and a request has its folder", () =>
  Effect.gen(function* () {
    const toldToAsk: Recording = [
      { dir: "in", data: { id: "s", method: "turn/steer" }, expect: { params: { input: [{ text: PLAIN_DENIAL }] } } },
      { dir: "out", data: { id: "s", result: {} } },
    ]
    const asks = (id: number, method: string, params: object, isDenied = false): Recording => [
      ...notice(method, { threadId: "main", ...params }, id),
      ...(isDenied ? toldToAsk : []),
      { dir: "in", data: { id, result: {} } },
    ]
    const shell = "item/commandExecution/requestApproval"
    const mcp = (id: number, tool: string) =>
      asks(
        id,
        "mcpServer/elicitation/request",
        {
          serverName: "tickets",
          message: `Run "${tool}"?`,
          requestedSchema: {},
        },
        tool === "close",
      )
    const { open } = yield* world([
      ...turnUpTo([], { mcp_servers: { tickets: { tools: { close: { approval_mode: "prompt" } } } } }),
      ...asks(0, shell, { command: "make" }),
      ...asks(
        1,
        shell,
        { command: "git push", cwd: "/elsewhere", reason: "`git push` requires approval by policy" },
        true,
      ),
      ...mcp(2, "list"),
      ...mcp(3, "close"),
      ...ends,
    ])
    const session = yield* open()
    const { asked } = yield* run(session, "Hello", undefined, ({ id }) => session.respond(id, Reply.Deny({})))
    expect(asked).toMatchObject([
      { subject: "git push", folder: "/elsewhere", rule: true },
      { tool: "tickets", rule: true, opaque: true },
    ])
  }),
)

const sandboxTurn = (features: ReadonlyArray<object>): Recording => [
  ...boot,
  ...probe(0),
  ...exchange("config/read", { result: { config: { sandbox_workspace_write: { writable_roots: ["/opt"] } } } }),
  ...hooks(OURS),
  ...exchange("thread/start", {
    result: { thread: { id: "main" }, model: "m", activePermissionProfile: { id: ":read-only" } },
  }),
  ...exchange("experimentalFeature/list", { result: { data: features } }),
  ...exchange("turn/start", { result: {} }),
  ...notice("turn/started", { threadId: "main", turn: { id: "t" } }),
]

it.scopedLive("sandbox hides credentials, ignores the user's wider sandbox, and keeps allowed commands inside", () =>
  Effect.gen(function* () {
    const { home, cwd, open, sent, played } = yield* world([
      ...sandboxTurn([{ name: "network_proxy", enabled: true }]),
      ...parks,
      ...notice("item/commandExecution/requestApproval", { threadId: "main", command: "/bin/sh -c 'git push'" }, 0),
      { dir: "in", data: { id: 0, result: {} } },
      ...ends,
    ])
    put(join(home, ".ssh/id"), "made up")
    const session = yield* open({ level: "sandbox" })
    const rewritten: Array<string> = []
    const { asked } = yield* run(session, "Hello", undefined, ({ id }) =>
      Effect.promise(async () => {
        const child = spawn(HOOK_COMMAND, { shell: true, env: played.launches[0]?.env })
        child.stdin.end(
          JSON.stringify({
            session_id: "main",
            tool_use_id: "c",
            tool_name: "Bash",
            cwd,
            tool_input: { command: "make" },
          }),
        )
        rewritten.push(JSON.parse(await text(child.stdout)).hookSpecificOutput.updatedInput.command)
      }).pipe(Effect.zipRight(session.respond(id, Reply.Approve({})))),
    )
    expect(asked).toMatchObject([{ subject: "git push", unsandboxed: true }])
    expect(rewritten).toEqual([expect.stringMatching(/^: untether; .*; make$/)])
    expect(withoutPrelude(rewritten.join())).toBe("make")
    const [{ config }] = yield* Schema.decodeUnknown(Started)(sent("thread/start"))
    const { filesystem } = config["permissions.untether-write"]
    const covering = (path: string) => Object.keys(filesystem).filter((each) => `${path}/`.startsWith(`${each}/`))
    expect([".ssh/id", ".untether"].flatMap((name) => covering(join(home, name)))).toEqual([])
    expect(filesystem["/opt"]).not.toBe("write")
    expect(JSON.stringify(sent("turn/start"))).toContain("require_escalated")
  }),
)

it.scopedLive("sandbox asks where Codex has no proxy, and is refused without its hook or its sandbox", () =>
  Effect.gen(function* () {
    const turnOn = Effect.fnUntraced(function* (lines: Recording) {
      const { open, sent } = yield* world(lines)
      const { failure } = yield* run(yield* open({ level: "sandbox" }), "Hello")
      return failure?.message ?? sent("turn/start")
    })
    expect(yield* turnOn([...sandboxTurn([]), ...ends])).toMatchObject([{ approvalPolicy: "untrusted" }])
    expect(yield* turnOn([...boot, ...probe(1), ...probe(1)])).toContain("user namespaces")
    const unhooked = [...boot, ...probe(0), ...turnUpTo(hooks()).slice(boot.length, -3)]
    expect(yield* turnOn(unhooked)).toContain("hooks are turned off")
  }),
)

it("the prelude hides Codex's proxy from a command, and leaves the user's own", () => {
  const tool_input = { command: "echo $https_proxy$npm_config_proxy" }
  const script = withPrelude({ session_id: "s", tool_use_id: "c", tool_name: "Bash", cwd: "/", tool_input }) ?? ""
  const env = { PATH: process.env.PATH, ...PRELUDE_VARIABLES, https_proxy: "a", npm_config_proxy: "b" }
  const said = (more: object) => execFileSync("sh", ["-c", script], { env: { ...env, ...more }, encoding: "utf8" })
  expect([said({ CODEX_NETWORK_PROXY_ACTIVE: "1" }), said({})]).toEqual(["\n", "ab\n"])
})

it.scopedLive.each([
  { level: "ask", checks: hooks(OURS), holds: true },
  { level: "ask", checks: hooks(OURS, { ...OURS, source: "user" }), holds: false },
  { level: "ask", checks: hooks(), holds: false },
  { level: "full", checks: [], holds: false },
] as const)("holds writes only where ours is the one hook: $level, $holds", ({ level, checks, holds }) =>
  Effect.gen(function* () {
    const session = yield* (yield* world([...turnUpTo(checks), ...ends])).open({ level })
    expect(yield* session.holdWrites(Effect.succeed(undefined), { level })).toBe(holds)
    yield* run(session, "Hello")
  }),
)
