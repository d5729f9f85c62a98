import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { describe, expect, it } from "@effect/vitest"
import { PLAIN_DENIAL, Reply, type Settings } from "@untether/core"
import { Deferred, Effect, Either } from "effect"
import { makeApprovals } from "../src/opencode/approvals.ts"
import { approvalOfRequest } from "../src/opencode/calls.ts"
import { rulingOn } from "../src/opencode/rules.ts"
import type { Rule } from "../src/opencode/schema.ts"
import { requestsStage } from "./requests-stage.ts"
import { put } from "./support.ts"

const rule = (name: string, pattern: string, action: Rule["action"]): Rule => ({ name, pattern, action })
type Asks = ReadonlyArray<readonly [permission: string, patterns: ReadonlyArray<string>, metadata?: object]>

const sandbox = { launcher: () => Effect.succeed(Either.right("launcher")) }

const start = Effect.fnUntraced(function* (settings: Settings, rules: ReadonlyArray<Rule> = [], reply?: Reply) {
  const stage = yield* requestsStage(settings, reply)
  const approvals = makeApprovals("s", stage.requests, stage.home, Effect.succeed(["list"]), sandbox)
  const about = { sessionID: "s", callID: "c", directory: stage.cwd }

  const launchers: Array<string | undefined> = []

  /** Goes through a call as OpenCode does, with the requests that it makes itself. True if the call would run. */
  const call = Effect.fnUntraced(function* (tool: string, args: object, asks: Asks = []) {
    if (yield* approvals.onHook({ ...about, stage: "call", tool, args, rules })) return false
    for (const [permission, patterns, metadata = args] of asks) {
      const posted = yield* Deferred.make<object>()
      const asked = { ...about, id: permission, permission, patterns, metadata: { ...metadata }, tool: about }
      yield* approvals.onRequest(asked, (body) => Deferred.succeed(posted, body))
      if (JSON.stringify(yield* posted).includes("reject")) return false
    }
    if (tool !== "bash") return true
    const verdict = yield* approvals.onHook({ ...about, stage: "spawn" })
    if (typeof verdict === "object") launchers.push(verdict.text)
    return typeof verdict !== "string"
  })
  return { ...stage, approvals, about, call, launchers }
})
const APPROVE = Reply.Approve({})

describe("OpenCode's approvals", () => {
  it.scopedLive("hold every call but a read, whatever the level and the user's rules allow", () =>
    Effect.gen(function* () {
      const { call, refuseWrites } = yield* start({ level: "full" }, [rule("*", "*", "allow")])
      yield* refuseWrites
      const calls = [call("bash", { command: "ls" }), call("tickets_stamp", {}), call("task", {}), call("list", {})]
      expect([yield* Effect.all(calls), yield* call("read", { filePath: "a" })]).toEqual([calls.map(() => false), true])
    }),
  )

  it.scopedLive("ask about each way of reading a private file, even at full", () =>
    Effect.gen(function* () {
      const { call, approvals, about, home, cwd, config, asked } = yield* start({ level: "full" })
      put(join(home, "notes/a"), "")
      symlinkSync(config, join(cwd, "link"))
      symlinkSync(join(home, "notes"), join(cwd, "notes"))
      const calls = [
        call("read", { filePath: "link" }),
        call("lsp", { filePath: `${cwd}/notes/../.untether/untether.toml` }),
        call("glob", { path: ".." }),
        call("grep", { path: home }),
        call("grep", { path: join(home, ".bashrc") }),
        call("edit", { filePath: config, oldString: "bot_token = 1", newString: "" }),
        call("apply_patch", { patchText: "*** Begin Patch\n*** Update File: link\n*** End Patch" }),
      ]
      expect(yield* Effect.all(calls)).not.toContain(true)
      const urls = [pathToFileURL(config).href]
      expect(yield* approvals.onHook({ ...about, stage: "attach", urls })).toBe(PLAIN_DENIAL)
      expect(asked).toHaveLength(calls.length + 1)
      expect(yield* Effect.all([call("grep", {}), call("grep", { path: "notes/a" })])).toEqual([true, true])
    }),
  )

  it.scopedLive("ask once for a call, however often OpenCode does", () =>
    Effect.gen(function* () {
      const { call, home, config, asked } = yield* start({ level: "edits" }, [], APPROVE)
      const outside = ["external_directory", [`${home}/*`]] as const
      const edit = { filepath: config, diff: "" }
      const calls = [
        call("bash", { command: "rm -r data", workdir: home }, [outside, ["bash", ["rm -r data"]]]),
        call("bash", { command: "> data" }),
        call("write", { filePath: config, content: "x" }, [outside, ["edit", ["a"], edit]]),
        call("read", { filePath: ".env" }, [["read", [".env"], {}]]),
        call("tickets_stamp", { ticket: "T-417" }, [["tickets_stamp", ["*"], {}]]),
        call("list", { replaced: true }),
      ]
      expect(yield* Effect.all(calls)).not.toContain(false)
      expect(asked).toMatchObject([
        { subject: "rm -r data", folder: home },
        { subject: "> data", folder: undefined },
        { paths: [config], diff: expect.stringContaining("+x") },
        { subject: expect.stringContaining(".env") },
        { subject: expect.stringContaining("T-417") },
        { tool: "list", access: "other" },
      ])
    }),
  )

  it.scopedLive("hold the user's ask and deny rules at full", () =>
    Effect.gen(function* () {
      const rules = [
        rule("bash", "git push *", "ask"),
        rule("external_directory", "~/notes/*", "ask"),
        rule("tickets_*", "*", "ask"),
        rule("task", "*", "ask"),
        rule("webfetch", "*.example/*", "deny"),
      ]
      const { call, home, asked } = yield* start({ level: "full" }, rules)
      const outside = ["external_directory", [`${home}/notes/*`]] as const
      const calls = [
        call("bash", { command: "ls; git push" }, [["bash", ["ls", "git push"]]]),
        call("bash", { command: "cd ~/notes" }, [outside]),
        call("read", { filePath: `${home}/notes/a` }, [outside]),
        call("tickets_stamp", {}),
        call("task", {}, [["task", ["general"]]]),
      ]
      expect(yield* Effect.all([...calls, call("webfetch", { url: "https://a.example/" })])).not.toContain(true)
      expect(asked.map(({ rule }) => rule)).toEqual(calls.map(() => true))
      expect(yield* call("bash", { command: "git pull" }, [["bash", ["git pull"]]])).toBe(true)
    }),
  )

  it.scopedLive.each([
    { command: "echo a 2>/dev/null", runs: true },
    { command: "cd src && echo a", named: "echo a", runs: true },
    { command: "echo a", settings: { strict: true }, runs: false },
    { command: "echo a", settings: { level: "plan" as const }, runs: false },
    { command: "echo a; > b", named: "echo a", runs: false },
    { command: "echo a; cd . > b", named: "echo a", runs: false },
    { command: "export A=1; echo a", named: "echo a", runs: false },
    { command: "cat ~/.untether/untether.toml", runs: false },
    { command: "cp a .git/hooks/pre-commit", runs: false },
    { command: "make", runs: false },
  ])("let an allow rule through only what it covers, short of harm: %j", ({ command, named = command, ...given }) =>
    Effect.gen(function* () {
      const rules = ["*", "echo *", "cat *", "cp *"].map((pattern) => rule("bash", pattern, "allow"))
      const { call } = yield* start({ level: "ask", ...given.settings }, rules)
      expect(yield* call("bash", { command }, [["bash", [named]]])).toBe(given.runs)
    }),
  )

  it.scopedLive("refuse a command that was never announced, or has ended", () =>
    Effect.gen(function* () {
      const { call, approvals, about } = yield* start({ level: "full" })
      yield* call("bash", { command: "ls" })
      approvals.onCallEnded("s", "c")
      expect(yield* approvals.onHook({ ...about, stage: "spawn" })).toContain("not run")
    }),
  )

  const files = [
    { filePath: "/p/a", movePath: "/etc/b", type: "move" },
    { filePath: "/p/c", type: "delete" },
    { filePath: "/p/d", type: "add" },
  ]
  it.each([
    ["edit", { diff: "+x", files }, { paths: ["/p/a", "/etc/b", "/p/c", "/p/d"], deletes: ["/p/a", "/p/c"] }],
    ["bash", { command: "ls" }, { access: "command", opaque: true }],
    ["github_merge", {}, { access: "other", opaque: true }],
  ])("describe a request for %s that has no call", (permission, metadata, expected) => {
    const asked = { id: "p", sessionID: "s", permission, patterns: ["*"], metadata }
    expect(approvalOfRequest(asked, "/p")).toMatchObject(expected)
  })

  it.each([
    ["git *", "git", true],
    ["git *", "gitk", false],
    ["a?c.*", "abc.d\ne", true],
    ["a.c", "abc", false],
    ["(a|b)", "a", false],
  ])("match %s against %s as OpenCode does", (pattern, subject, fits) => {
    expect(rulingOn([rule("bash", pattern, "ask")], "bash", [subject])).toBe(fits ? "ask" : undefined)
  })
})

it.scopedLive("at sandbox, an OpenCode command leaves only if a person lets it, whatever the allow rules say", () =>
  Effect.gen(function* () {
    const rules = [rule("bash", "make *", "allow"), rule("bash", "date", "ask"), rule("bash", "> b", "deny")]
    const { call, asked, launchers, approvals, about, cwd, config } = yield* start({ level: "sandbox" }, rules, APPROVE)
    const bash = (command: string, unsandboxed?: boolean) =>
      call("bash", { command, unsandboxed }, [["bash", [command]]])
    yield* Effect.all([
      bash("ls"),
      bash("make a"),
      bash("date"),
      call("bash", { command: "> a" }),
      bash("make b", true),
    ])
    expect(yield* call("bash", { command: "> b" })).toBe(false)
    expect(launchers).toEqual(["launcher", "launcher", "launcher", "launcher", undefined])
    expect(asked).toMatchObject([
      { subject: "date", unsandboxed: false },
      { subject: "make b", unsandboxed: true },
    ])
    const beforeModel = approvals.onHook({ ...about, stage: "model" })
    expect(yield* beforeModel).toEqual({ text: expect.stringContaining("`unsandboxed: true`") })
    symlinkSync(config, join(cwd, "AGENTS.md"))
    expect(yield* beforeModel).toContain("leads to untether's private files")
  }),
)
