import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { describe, expect, it } from "@effect/vitest"
import { makeHost, PLAIN_DENIAL, Reply, type Settings } from "@untether/core"
import { Effect } from "effect"
import { makeApprovals } from "../src/gemini/approvals.ts"
import { gemini } from "../src/gemini/index.ts"
import { requestsStage } from "./requests-stage.ts"
import { put } from "./support.ts"

/** The parts of Gemini's bundle that the preloaded module wraps. A call says what its policy and its tool would. */
const CHUNK = `
const given = JSON.parse(process.argv[2])
export class PolicyEngine {
  async check(call) {
    if (given.part) await this.checkInternal({ part: given.part })
    return this.checkInternal(call)
  }
  async checkInternal({ part }) { return part ? { decision: "ask_user", rule: part } : given.result }
}
export class Config {
  storage = { getPlansDir: () => given.plans }
  async initialize() {}
  getHookSystem = () => ({ getAllHooks: () => given.hooks ?? [] })
  getPolicyEngine = () => new PolicyEngine()
  getTargetDir = () => process.cwd()
  getWorkspaceContext = () => ({ getDirectories: () => [process.cwd(), ...(given.included ?? [])] })
  isPlanMode = () => Boolean(given.plans)
}
export class BaseDeclarativeTool {
  name = given.tool
  kind = given.kind
  build(params) {
    return {
      params,
      toolLocations: () => (given.paths ?? []).map((path) => ({ path })),
      shouldConfirmExecute: async () => given.result.decision === "ask_user" && { onConfirm() {} },
      execute: async () => "ran with " + [process.env.NODE_OPTIONS, process.env.UNTETHER_GATE].join(""),
    }
  }
}
export const main = async () => {
  await new Config().initialize()
  const call = new BaseDeclarativeTool().build(given.args)
  const asks = await call.shouldConfirmExecute()
  process.stdout.write(asks ? "asks over ACP" : await call.execute().catch(({ message }) => message))
}`
const ENTRY = `import "./chunk-A.js";\nawait (await import("./chunk-A.js")).main()`

const RAN = "ran with --no-warnings"
const DECLINED = PLAIN_DENIAL
const by = (source: string, decision: string, argsPattern?: string) => ({
  decision,
  rule: { decision, source, argsPattern },
})
const DEFAULT_ALLOW = by("Default: read-only.toml", "allow")
const DEFAULT_ASK = by("Default: write.toml", "ask_user")
const shell = (command: string, result: object = DEFAULT_ASK, more = {}) => ({
  ...{ tool: "run_shell_command", kind: "execute", result },
  args: { command, ...more },
})

const start = Effect.fnUntraced(function* (settings: Settings, reply?: Reply, entry = "gemini.js") {
  const stage = yield* requestsStage(settings, reply)
  const { home, cwd, requests } = stage
  const bundle = { "package.json": '{"type":"module"}', "chunk-A.js": CHUNK, [entry]: ENTRY }
  for (const [name, text] of Object.entries(bundle)) put(join(home, "bundle", name), text)
  const { env, profile } = yield* makeApprovals(
    makeHost(gemini, { env: { HOME: home, NODE_OPTIONS: "--no-warnings" } }),
  )
  profile.attach?.(requests)
  const call = (given: object) =>
    Effect.promise(async () => {
      const args = [join(home, "bundle", entry), JSON.stringify({ result: DEFAULT_ALLOW, args: {}, ...given })]
      return (await promisify(execFile)(process.execPath, args, { cwd, env })).stdout
    })
  const warning = (project = cwd) => profile.warning?.({ ...requests.bounds(), cwd: project }) ?? Effect.void
  return { ...stage, call, warning, profile }
})

describe("Gemini's approvals", () => {
  it.scopedLive("hold every call but a read, once Gemini has said that it has no hooks", () =>
    Effect.gen(function* () {
      const { call, cwd, refuseWrites, profile } = yield* start({ level: "full" })
      yield* refuseWrites
      expect(profile.gatesWrites?.()).toBe(false)
      const plan = { tool: "write_file", kind: "edit", plans: cwd, paths: [join(cwd, "plan.md")] }
      expect(yield* Effect.forEach([shell("ls", DEFAULT_ALLOW), plan], call)).toEqual(["Held.", "Held."])
      expect(profile.gatesWrites?.()).toBe(true)
      expect(yield* call({ tool: "grep_search", kind: "search", hooks: [{}] })).toBe(RAN)
      expect(profile.gatesWrites?.()).toBe(false)
    }),
  )

  it.scopedLive("ask about each way of reading a private file, even at full", () =>
    Effect.gen(function* () {
      const { call, home, config, warning } = yield* start({ level: "full" })
      const calls = [
        { tool: "read_file", kind: "read", paths: [config] },
        { tool: "grep_search", kind: "search", included: [home] },
        { tool: "grep_search", kind: "search", args: { dir_path: "../home/%2euntether" } },
        { tool: "glob", kind: "search", args: { pattern: "../**" } },
        { tool: "list_directory", kind: "search", args: { dir_path: "../home/.untether" } },
        { tool: "read_many_files", kind: "read", included: [home] },
      ]
      expect(yield* Effect.forEach(calls, call)).toEqual(calls.map(() => DECLINED))
      expect(yield* call({ tool: "grep_search", kind: "search" })).toBe(RAN)
      expect(yield* warning(home)).toBeUndefined()
    }),
  )

  it.scopedLive("show a command's folder, an edit's diff and an MCP call's input", () =>
    Effect.gen(function* () {
      const { call, cwd, asked } = yield* start({ level: "ask" }, Reply.Approve({}))
      const calls = [
        shell("rm -r data", DEFAULT_ASK, { dir_path: "web" }),
        { tool: "write_file", kind: "edit", args: { content: "x" }, paths: [join(cwd, "a")], result: DEFAULT_ASK },
        { tool: "mcp_tickets_stamp", kind: "other", args: { ticket: "T-417" }, result: { decision: "ask_user" } },
        { tool: "google_web_search", kind: "search" },
      ]
      expect(yield* Effect.forEach(calls, call)).toEqual(calls.map(() => RAN))
      expect(asked).toMatchObject([
        { subject: "rm -r data", folder: join(cwd, "web") },
        { access: "edit", diff: expect.stringContaining("+x") },
        { subject: expect.stringContaining("T-417") },
      ])
    }),
  )

  const mine = (decision: string) => by("User: mine.toml", decision, "pattern")
  it.scopedLive.each([
    { level: "full", given: shell("touch a"), said: RAN },
    { level: "full", given: shell("touch a", mine("ask_user")), said: DECLINED },
    { level: "full", given: { ...shell("ls; touch a"), part: mine("ask_user").rule }, said: DECLINED },
    { level: "full", given: shell("touch a", mine("deny")), said: expect.stringContaining("denied by policy") },
    { level: "ask", given: shell("touch a", mine("allow")), said: RAN },
    { level: "edits", given: shell("touch .mcp.json", mine("allow")), said: DECLINED },
    { level: "edits", given: shell("touch a", by("Settings (Tools Allowed)", "allow")), said: DECLINED },
    { level: "edits", given: shell("cat a", { ...DEFAULT_ASK, decision: "allow" }), said: DECLINED },
  ] as const)("hold the user's rules, and not Gemini's safe commands: %j", ({ level, given, said }) =>
    Effect.gen(function* () {
      expect(yield* (yield* start({ level })).call(given)).toEqual(said)
    }),
  )

  it.scopedLive("let a plan be written while planning, and leave its approval to ACP", () =>
    Effect.gen(function* () {
      const { call, home } = yield* start({ level: "plan" })
      const plans = join(home, ".gemini/tmp/app/plans")
      const write = (path: string) => call({ tool: "write_file", kind: "edit", plans, paths: [path] })
      expect(yield* write(join(plans, "a.md"))).toBe(RAN)
      expect(yield* write(join(home, ".gemini/settings.json"))).toBe(DECLINED)
      expect(yield* call({ tool: "exit_plan_mode", result: DEFAULT_ASK })).toBe("asks over ACP")
    }),
  )

  it.scopedLive("leave another build alone, warn of it, and refuse it a project that holds the token", () =>
    Effect.gen(function* () {
      const { call, home, warning } = yield* start({ level: "edits" }, undefined, "other.js")
      expect(yield* call(shell("touch a"))).toBe("asks over ACP")
      expect(yield* warning()).toContain("cannot check")
      expect((yield* Effect.flip(warning(home))).message).toContain("holds the bot token")
    }),
  )
})
