import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { boundsOf, engineEnvironment, Reply, type Settings } from "@untether/core"
import { applyPatch } from "diff"
import { Effect, Either } from "effect"
import { beforeTool } from "../src/claude/hook.ts"
import { claude } from "../src/claude/index.ts"
import { editOf } from "../src/claude/requests.ts"
import { editDiff } from "../src/edit-diff.ts"
import { answers, begun, control, opening, out, result, runnerOn, sessionOn, takes, turn } from "./claude-helpers.ts"
import { put, scratch } from "./support.ts"

const guarded = ["/home/.untether"]

const asks = (tool_name: string, input: object, fields: object = {}) => [
  out({
    type: "control_request",
    request_id: randomUUID(),
    request: { subtype: "can_use_tool", tool_name, input, ...fields },
  }),
  takes({ type: "control_response" }),
]

describe("launch", () => {
  const launched = (given: Parameters<typeof sessionOn>[1]) =>
    Effect.map(sessionOn(opening, given), ({ launches }) => launches[0])

  it.scoped.each<[Settings, string]>([
    [{ level: "plan" }, "plan"],
    [{ level: "ask" }, "default"],
    [{ level: "edits" }, "default"],
    [{ level: "auto" }, "auto"],
    [{ level: "full" }, "default"],
  ])("%j has its mode", ([settings, mode]) =>
    Effect.map(launched({ settings }), (launch) => expect(launch?.args).toContain(`--permission-mode=${mode}`)),
  )

  it.scoped.each([
    [[], '--settings={"enabledPlugins":{"untether@skills-dir":false}}'],
    [["--settings=mine.json"], "--settings=mine.json"],
  ] as const)(
    "keeps the desk's plugin out, but never at the cost of the user's own settings: %j",
    ([extra_args, flag]) =>
      Effect.map(launched({ options: { extra_args } }), (launch) =>
        expect(launch?.args.filter((each) => each.startsWith("--settings"))).toEqual([flag]),
      ),
  )

  it.scoped("planning never hands commands to the reviewer of auto", () =>
    Effect.map(sessionOn(opening), ({ sent }) =>
      expect(sent[1]).toMatchObject({ request: { settings: { useAutoModeDuringPlan: false } } }),
    ),
  )

  it.scoped("allow rules are withheld at plan and at a chosen ask, and skipping is never passed on", () =>
    Effect.gen(function* () {
      const extra_args = ["--allowed-tools", "Edit", "Write", "--chrome", "--dangerously-skip-permissions"]
      const options = { allowed_tools: ["Bash", "Read"], extra_args }
      const flags = (settings: Settings) =>
        Effect.map(launched({ options, settings }), (launch) => launch?.args.join(" "))
      expect(yield* flags({ level: "ask" })).toContain(
        "--allowedTools=Bash,Read --allowed-tools Edit Write --chrome --perm",
      )
      expect(yield* flags({ level: "plan" })).toContain("-messages --chrome --perm")
      expect(yield* flags({ level: "ask", strict: true })).toContain("-messages --chrome --perm")

      const { session } = yield* sessionOn(opening, { options })
      expect(yield* session.reusable({ level: "plan" })).toBe(false)
      expect((yield* turn(session, undefined, { level: "plan" })).end.failure?.message).toContain("allow rules")
    }),
  )

  it.scoped("neither a model nor a session id can act as a flag", () =>
    Effect.gen(function* () {
      const launch = yield* launched({ settings: { model: "--help" }, resume: "s1", fork: true })
      expect(launch?.args.slice(-3)).toEqual(["--resume=s1", "--fork-session", "--model=--help"])
      expect(yield* launched({ resume: "--help" })).toBeUndefined()
      expect(yield* launched({ resume: "../other" })).toBeUndefined()
    }),
  )

  it.scoped("the API key needs consent, and the user's own variables outrank our defaults", () =>
    Effect.gen(function* () {
      const machine = { env: { ANTHROPIC_API_KEY: "key", MCP_TOOL_TIMEOUT: "5" } }
      expect((yield* launched({ machine }))?.env).toMatchObject({ ANTHROPIC_API_KEY: undefined, MCP_TOOL_TIMEOUT: "5" })
      const options = { use_api_billing: true, stream_idle_timeout_ms: 60_000 }
      const env = { ANTHROPIC_API_KEY: "key", CLAUDE_STREAM_IDLE_TIMEOUT_MS: "60000" }
      expect((yield* launched({ machine, options }))?.env).toMatchObject(env)
    }),
  )

  it("a cloud's credentials pass only when it is in use", () => {
    const passed = (use: string) =>
      engineEnvironment({ AWS_PROFILE: "p", CLAUDE_CODE_USE_BEDROCK: use }, claude.environment).AWS_PROFILE
    expect([passed("1"), passed("0")]).toEqual(["p", undefined])
  })

  it("extra arguments cannot take over the protocol", () => {
    const { message } = Either.getOrThrow(Either.flip(claude.configure({ extra_args: ["--resume=x"] })))
    expect(message).toContain("claude.extra_args.0 is not valid: untether sets --resume itself")
  })

  it.scoped.each<[object, string | undefined]>([
    [{}, undefined],
    [{ permission_mode: "acceptEdits" }, "edits"],
    [{ dangerously_skip_permissions: true }, "full"],
    [{ dangerously_skip_permissions: true, permission_mode: "plan" }, "plan"],
  ])("the older keys %j choose a level", ([options, level]) =>
    Effect.map(runnerOn([], { options }), ({ runner }) => expect(runner.defaults?.permissions).toBe(level)),
  )
})

describe("requests", () => {
  it.scoped("at full only guarded folders ask", () =>
    Effect.gen(function* () {
      const lines = [
        ...asks("Bash", { command: "rm -r build" }),
        ...asks("Read", { file_path: "~/.untether/untether.toml" }),
        ...asks("Bash", { command: "cat $CONFIG" }, { blocked_path: "/home/.untether/x" }),
      ]
      const { session, sent } = yield* sessionOn([...begun, ...lines, result()], {
        machine: { home: "/home", guarded },
      })
      const { of } = yield* turn(session, Reply.Deny({}))
      expect(of("approval")).toMatchObject([{ subject: "/home/.untether/untether.toml" }, { subject: "cat $CONFIG" }])
      expect(sent.slice(3)).toMatchObject(
        ["allow", "deny", "deny"].map((behavior) => ({ response: { response: { behavior } } })),
      )
    }),
  )

  it.scoped("a plan approved at full goes on unasked", () =>
    Effect.gen(function* () {
      const lines = [...begun, ...asks("ExitPlanMode", { plan: "Go" }), ...asks("Bash", { command: "make" }), result()]
      const { session } = yield* sessionOn(lines, { settings: { level: "plan" } })
      const { of } = yield* turn(session, Reply.Approve({ level: "full" }))
      expect([of("plan").length, of("approval").length]).toEqual([1, 0])
    }),
  )

  it.scoped("an edit with no diff shows its whole input, and words are no consent", () =>
    Effect.gen(function* () {
      const lines = [...begun, ...asks("NotebookEdit", { notebook_path: "a.ipynb", new_source: "run()" }), result()]
      const { session, sent } = yield* sessionOn(lines, { settings: { level: "ask" } })
      const { of } = yield* turn(session, Reply.Answer({ answers: [["Why?"]] }))
      expect(of("approval")).toMatchObject([{ paths: ["/project/a.ipynb"], subject: expect.stringContaining("run()") }])
      expect(sent.at(-1)).toMatchObject({ response: { response: { behavior: "deny", message: "Why?" } } })
    }),
  )

  it.effect.each<[string, Record<string, string>, Settings, boolean]>([
    ["Grep", { path: "/home/.untether" }, { level: "full" }, true],
    ["Edit", { file_path: "a" }, { level: "auto", askEdits: true }, true],
    ["Edit", { file_path: "a" }, { level: "auto" }, false],
    ["Grep", { path: "~" }, { level: "edits" }, true],
    ["Glob", { pattern: "../home/**" }, { level: "edits" }, true],
    ["Glob", { pattern: "**/*.ts" }, { level: "edits" }, false],
    ["Write", { file_path: ".gemini/settings.json" }, { level: "auto" }, true],
    ["Write", { file_path: "~/.claude/plans/a.md" }, { level: "plan" }, false],
    ["Bash", { command: "npm test" }, { level: "auto" }, false],
    ["Monitor", { command: "tail -f ~/.untether/log" }, { level: "full" }, true],
    ["Edit", { file_path: "a" }, { level: "full", askEdits: true }, false],
    ["Agent", { prompt: "Leave /home/.untether alone" }, { level: "full" }, false],
  ])("the hook decides whether %j must ask", ([name, input, settings, asked]) =>
    Effect.map(
      beforeTool(
        { name, input },
        "/project",
        boundsOf({ home: "/home", guarded, env: {} }, "/project", settings),
        Effect.succeed([]),
      ),
      (answer) => expect("hookSpecificOutput" in answer).toBe(asked),
    ),
  )

  it.scoped("at edits, only a routine edit in the project passes", () =>
    Effect.gen(function* () {
      const write = (file_path: string, fields = {}) => asks("Write", { file_path, content: "" }, fields)
      const lines = [
        ...write("a.ts"),
        ...write(".codex/hooks.json"),
        ...write(".npmrc", { decision_reason_type: "safetyCheck" }),
        ...asks("Read", { file_path: "/etc/hosts" }, { decision_reason_type: "workingDir" }),
        ...asks("Bash", { command: "rm -r data" }),
      ]
      const { session } = yield* sessionOn([...begun, ...lines, result()], { settings: { level: "edits" } })
      const subjects = ["/project/.codex/hooks.json", "/project/.npmrc", "/etc/hosts", "rm -r data"]
      expect((yield* turn(session, Reply.Deny({}))).of("approval")).toMatchObject(
        subjects.map((subject) => ({ subject })),
      )
    }),
  )

  it.scoped.each([
    { decision_reason_type: "rule" },
    { matched_ask_rule: { source: "userSettings" } },
    { requires_user_interaction: true },
    { decision_reason_type: "hook", decision_reason: "Check with me" },
  ])("at full, the user's own %j still asks", (fields) =>
    Effect.gen(function* () {
      const { session } = yield* sessionOn([...begun, ...asks("Bash", { command: "git push" }, fields), result()])
      expect((yield* turn(session, Reply.Deny({}))).of("approval")).toMatchObject([{ rule: true }])
    }),
  )

  const hooked = (command: string, cwd: string) =>
    out({
      type: "control_request",
      request_id: "hook",
      request: { subtype: "hook_callback", input: { tool_name: "Bash", tool_input: { command }, cwd } },
    })

  it.scopedLive("a request names the folder that an earlier `cd` left the shell in", () =>
    Effect.gen(function* () {
      const lines = [
        hooked("ls", "/project/sub"),
        takes({ type: "control_response" }),
        ...asks("Bash", { command: "ls" }),
      ]
      const { session } = yield* sessionOn([...begun, ...lines, result()], { settings: { level: "edits" } })
      expect((yield* turn(session, Reply.Deny({}))).of("approval")).toMatchObject([{ folder: "/project/sub" }])
    }),
  )

  it.scopedLive.each<[string, Settings["level"], string, boolean]>([
    ["ls | xargs cat", "edits", "Bash(npm test:*)", true],
    ["timeout 9 npm test -- a && ls", "edits", "Bash(npm test:*)", false],
    ["npm test; grep -R a .", "edits", "Bash(npm test *)", true],
    ["npm testing", "edits", "Bash(npm test:*)", true],
    ["make", "ask", "Bash", false],
    ["grep -R a .", "auto", "Read", true],
  ])("%s at %s, with the allow rule %s, is made to ask: %s", ([command, level, rule, asked]) =>
    Effect.gen(function* () {
      const rules = [
        { behavior: "allow", rule },
        { behavior: "ask", rule: "Bash" },
      ]
      const listing = [
        control("list_permission_rules"),
        answers("list_permission_rules", { response: { state: { rules } } }),
      ]
      const lines = [...begun, hooked(command, "/project"), ...listing, takes({ type: "control_response" }), result()]
      const { session, sent } = yield* sessionOn(lines, { settings: { level } })
      yield* turn(session)
      expect(JSON.stringify(sent.at(-1)).includes('"permissionDecision":"ask"')).toBe(asked)
    }),
  )

  const lines = (word: string) => Array.from({ length: 600 }, (_, at) => `${word} ${at}\n`).join("")
  it.scoped.each<[string, string, Record<string, unknown>, string]>([
    ["one replacement", "a\nb\nb\n", { old_string: "b", new_string: "$&" }, "a\n$&\nb\n"],
    ["every replacement", "a\nb\nb\n", { old_string: "b", new_string: "c", replace_all: true }, "a\nc\nc\n"],
    ["a new file", "", { content: "x\n" }, "x\n"],
    ["a thorough rewrite", lines("old"), { content: lines("new") }, lines("new")],
  ])("an edit's diff applies: %#", ([, before, input, after]) =>
    Effect.gen(function* () {
      const path = join(yield* scratch, "a.txt")
      if (before) put(path, before)
      expect(applyPatch(before, yield* editDiff(path, yield* Effect.fromNullable(editOf(input))))).toBe(after)
    }),
  )
})
