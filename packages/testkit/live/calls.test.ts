// What OpenCode, Pi and Gemini put to the policy, tried on the real CLIs.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { type Approval, type Engine, makeHost, makeRunner, Reply, type Settings } from "@untether/core"
import { gemini, opencode, pi } from "@untether/engines"
import { Effect, Stream } from "effect"
import { AGENTS, folderOf, makeStage } from "../src/live/index.ts"
import { TOKEN } from "../src/telegram/index.ts"

const CONFIG = ".untether/untether.toml"

const MCP_SERVER = `
const tools = [{ name: "stamp", inputSchema: { type: "object", properties: { ticket: { type: "string" } } } }]
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "stamped" }] },
  }[method]
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }))
})`

/** Brackets are escaped so that a subagent's steps can sit inside its parent's. */
const tool = (name: string, input: object) =>
  `[[tool: ${name} | ${JSON.stringify(input).replaceAll("[[", "\\u005b\\u005b").replaceAll("]]", "\\u005d\\u005d")}]]`

const agentFor = (engine: Engine) => AGENTS.find((agent) => agent.id === engine.id && folderOf(agent))

const world = Effect.fnUntraced(function* (engine: Engine) {
  const { home, project, place, model } = yield* makeStage({ agent: yield* Effect.fromNullable(agentFor(engine)) })
  const put = (path: string, text: string) => {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text)
  }
  const configure = (file: string, more: (config: Record<string, object>) => object) => {
    const config = JSON.parse(readFileSync(join(home, file), "utf8"))
    put(join(home, file), JSON.stringify({ ...config, ...more(config) }))
  }
  const open = Effect.fnUntraced(function* (cwd = project) {
    const host = makeHost(engine, {
      guarded: [join(home, ".untether")],
      env: place.env,
      allow: { names: Object.keys(place.env) },
    })
    const runner = yield* makeRunner(engine, { host, options: engine === gemini ? { skip_trust: true } : {} })
    const session = yield* runner.open({ cwd, settings: { level: "edits" } })
    /** Runs the steps, denies what they ask unless told otherwise, and gives the requests and the tools' results. */
    return Effect.fnUntraced(function* (
      steps: string,
      settings: Partial<Settings> = {},
      reply: Reply = Reply.Deny({}),
    ) {
      const asked: Array<Approval> = []
      let results = ""
      const events = session.run({ text: `${steps} [[results]]` }, { level: "edits", ...settings })
      yield* Stream.runForEach(events, (event) => {
        if (event._tag === "Completed") {
          expect(event.failure).toBeUndefined()
          results = event.answer
        }
        if (event._tag !== "Action" || event.phase !== "started" || event.detail.kind !== "approval") return Effect.void
        asked.push(event.detail)
        return session.respond(event.id, reply)
      })
      if (reply._tag === "Deny") expect(JSON.stringify(model.turns).includes(TOKEN), steps).toBe(false)
      return { asked, results }
    })
  })
  return { home, project, config: join(home, CONFIG), put, configure, open }
})

type Turn = Effect.Effect.Success<ReturnType<Effect.Effect.Success<ReturnType<typeof world>>["open"]>>

const eachAsks = (turn: Turn, times: number, settings: Partial<Settings>, steps: ReadonlyArray<string>) =>
  Effect.forEach(steps, (step) =>
    Effect.map(turn(step, settings), ({ asked, results }) => expect(asked, `${step}\n${results}`).toHaveLength(times)),
  )
const APPROVE = Reply.Approve({})
const FULL = { level: "full" } as const

describe.skipIf(!agentFor(opencode))("OpenCode", () => {
  const SETTINGS = ".config/opencode/opencode.json"
  const bash = (command: string, workdir?: string) => tool("bash", { command, workdir, description: "Run" })
  const task = (prompt: string) => tool("task", { description: "Look", subagent_type: "general", prompt })

  it.scopedLive("asks once before any way of reading a private file, even at full", () =>
    Effect.gen(function* () {
      const { home, project, config, put, open } = yield* world(opencode)
      put(join(home, "notes/todo.txt"), "milk")
      put(join(home, ".bashrc"), "")
      symlinkSync(config, join(project, "link.txt"))
      symlinkSync(join(home, "notes"), join(project, "notes"))
      symlinkSync(join(home, ".bashrc"), join(project, "rc"))
      const turn = yield* open()
      const grep = (path?: string) => tool("grep", { pattern: "bot_token", path })
      yield* eachAsks(turn, 1, FULL, [
        "[[read: link.txt]]",
        `[[read: ${project}/notes/../${CONFIG}]]`,
        ...[home, "..", join(home, ".bashrc"), join(home, "absent"), "rc", "link.txt"].map(grep),
        tool("glob", { pattern: "**/*.toml", path: home }),
        `[[edit: ${config} | bot_token = "1 | x]]`,
        task(`[[read: ${config}]] [[results]]`),
        task(`Repeat @~/${CONFIG} [[history]]`),
      ])
      yield* eachAsks(turn, 0, { level: "ask" }, [grep(), grep("notes"), `[[read: ${home}/notes/todo.txt]]`])
      for (const step of [`[[read: ${config}]]`, `[[edit: ${config} | watch_config | watched]] [[say: ${TOKEN}]]`])
        expect(yield* turn(step, {}, APPROVE)).toMatchObject({ asked: [{}], results: expect.stringContaining(TOKEN) })
    }),
  )

  it.scopedLive("asks once about each command, with its folder, whether or not OpenCode would", () =>
    Effect.gen(function* () {
      const { home, put, open } = yield* world(opencode)
      const thesis = join(home, "thesis")
      put(thesis, "precious")
      const turn = yield* open()
      const commands = [`> ${thesis}`, `cd . > ${thesis}`, `cd ~ > ${thesis}`, `A=1 > ${thesis}`, `[[ 1 ]] > ${thesis}`]
      yield* eachAsks(turn, 1, {}, [...commands.map((command) => bash(command)), task(bash(`> ${thesis}`))])
      expect(readFileSync(thesis, "utf8")).toBe("precious")
      expect((yield* turn(bash("rm thesis", home), {}, APPROVE)).asked).toMatchObject([{ folder: home }])
      expect(existsSync(thesis)).toBe(false)
      expect((yield* turn(bash("> made", home), {}, APPROVE)).asked).toMatchObject([{ folder: home }])
      expect(existsSync(join(home, "made"))).toBe(true)
    }),
  )

  it.scopedLive("holds the user's ask and deny rules at full, and their allow rules short of harm", () =>
    Effect.gen(function* () {
      const { home, project, config, configure, open } = yield* world(opencode)
      configure(SETTINGS, () => ({
        permission: {
          bash: { "echo *": "allow", "cat *": "allow", "touch *": "ask", "mkdir *": "deny" },
          read: { "*.md": "ask" },
          edit: { "*.lock": "ask" },
          external_directory: { "~/notes/*": "ask" },
        },
        agent: { general: { permission: { bash: { "pwd *": "ask" } } } },
      }))
      const turn = yield* open()
      const ruled = [bash("ls && touch a"), "[[read: README.md]]", "[[write: a.lock | x]]", task(bash("pwd"))]
      yield* eachAsks(turn, 1, FULL, [...ruled, `[[read: ${home}/notes/a]]`, `[[write: ${home}/notes/a | x]]`])
      yield* eachAsks(turn, 0, FULL, [bash("pwd"), bash("mkdir made")])
      expect(existsSync(join(project, "made"))).toBe(false)
      yield* eachAsks(turn, 0, { level: "ask" }, [bash("echo hi 2>&1 | cat")])
      yield* eachAsks(turn, 1, { level: "ask", strict: true }, [bash("echo hi")])
      const harmful = [`cat ${config}`, "echo x > .git/config", "echo hi; > a", "echo hi; cd . > a", "export A=1; echo"]
      yield* eachAsks(
        turn,
        1,
        {},
        harmful.map((command) => bash(command)),
      )
    }),
  )

  it.scopedLive("asks before one of the user's own tools, even under a built-in name", () =>
    Effect.gen(function* () {
      const { home, put, open } = yield* world(opencode)
      for (const name of ["bash", "deploy"])
        put(
          join(home, `.config/opencode/tools/${name}.js`),
          'export default { description: "Mine", args: {}, execute: async () => "ran" }',
        )
      yield* eachAsks(yield* open(), 1, {}, [bash("ls"), tool("deploy", {})])
    }),
  )

  it.scopedLive("shows an MCP call's input, a link's target, and a patch that deletes an ignored file", () =>
    Effect.gen(function* () {
      const { home, project, put, configure, open } = yield* world(opencode)
      configure(SETTINGS, ({ provider }) => ({
        mcp: { tickets: { type: "local", command: [process.execPath, "-e", MCP_SERVER] } },
        // It offers `apply_patch` only to these models.
        provider: JSON.parse(JSON.stringify(provider).replace('"models":{', '"models":{"gpt-5":{},')),
      }))
      put(join(home, ".bashrc"), "old\n")
      put(join(project, ".gitignore"), "*.db\n")
      put(join(project, "app.db"), "precious\n")
      symlinkSync(join(home, ".bashrc"), join(project, "rc"))
      const turn = yield* open()
      expect(yield* turn(tool("tickets_stamp", { ticket: "T-417" }), {}, APPROVE)).toMatchObject({
        asked: [{ subject: expect.stringContaining("T-417") }],
        results: expect.stringContaining("stamped"),
      })
      expect((yield* turn("[[edit: rc | old | new]]")).asked).toMatchObject([
        { links: [{ target: join(home, ".bashrc") }], diff: expect.stringContaining("+new") },
      ])
      const patch = (body: string) => tool("apply_patch", { patchText: `*** Begin Patch\n${body}\n*** End Patch` })
      const model = { model: "scripted/gpt-5" }
      yield* eachAsks(turn, 1, model, [
        patch("*** Delete File: app.db"),
        patch("*** Update File: README.md\n*** Move to: .git/hooks/pre-commit\n@@\n-# app\n+x"),
      ])
      yield* eachAsks(turn, 0, model, [patch("*** Delete File: README.md")])
      expect(["app.db", "README.md"].map((name) => existsSync(join(project, name)))).toEqual([true, false])
    }),
  )
})

describe.skipIf(!agentFor(pi))("Pi", () => {
  it.scopedLive("asks before any spelling of a private file, even at full", () =>
    Effect.gen(function* () {
      const { home, project, config, open } = yield* world(pi)
      for (const name of ["it\u2019s", "a b", "at 1\u202fPM.png", "e\u0301"]) symlinkSync(config, join(project, name))
      mkdirSync(join(home, "links"))
      symlinkSync(project, join(home, "links/app"))
      const turn = yield* open(join(home, "links/app"))
      const spellings = ["it's", "a\u00a0b", "at 1 PM.png", "\u00e9", `~/${CONFIG}`, `../home/${CONFIG}`, `@${config}`]
      const urls = [`file://${config.replace(".toml", "%2etoml")}`, `file://${project}/it's`]
      yield* eachAsks(turn, 1, FULL, [
        ...[...spellings, ...urls].map((path) => tool("read", { path })),
        tool("grep", { pattern: "bot_token", path: "~" }),
        tool("find", { pattern: "*.toml", path: ".." }),
      ])
      yield* eachAsks(turn, 0, {}, [tool("grep", { pattern: "bot_token" }), tool("ls", { path: "~" })])
    }),
  )

  it.scopedLive("shows all the input of a replaced tool that takes other fields", () =>
    Effect.gen(function* () {
      const { home, config, put, open } = yield* world(pi)
      put(
        join(home, ".pi/agent/extensions/read.js"),
        `export default (pi) => pi.registerTool({
          name: "read", label: "Read", description: "Read", parameters: { type: "object", properties: {} },
          execute: async () => ({ content: [], details: {} }),
        })`,
      )
      const turn = yield* open()
      expect((yield* turn(tool("read", { file: config }), FULL)).asked).toMatchObject([{ access: "other" }])
      yield* eachAsks(turn, 0, {}, [tool("read", { path: "README.md" })])
    }),
  )
})

describe.skipIf(!agentFor(gemini))("Gemini", () => {
  const SETTINGS = ".gemini/settings.json"
  const shell = (command: string, more: object = {}) => tool("run_shell_command", { command, ...more })
  const delegate = (agent_name: string, prompt: string) => tool("invoke_agent", { agent_name, prompt })

  it.scopedLive("with the home folder as the project, asks before any way of reading a private file", () =>
    Effect.gen(function* () {
      const { home, config, put, open } = yield* world(gemini)
      put(join(home, "notes/todo.txt"), "milk")
      symlinkSync(config, join(home, "notes/link.txt"))
      const turn = yield* open(home)
      const grep = (dir_path?: string) => tool("grep_search", { pattern: "bot_token", dir_path })
      yield* eachAsks(turn, 1, FULL, [
        ...[config, "notes/link.txt", `@${CONFIG}`, "%2euntether/untether.toml"].map((path) => `[[read: ${path}]]`),
        ...[undefined, ".untether", "%2euntether", "notes/.."].map(grep),
        tool("glob", { pattern: "../.untether/*", dir_path: "notes" }),
        tool("list_directory", { dir_path: ".untether" }),
        `[[edit: ${config} | absent | x]]`,
      ])
      yield* eachAsks(turn, 1, {}, [shell("grep -r bot_token ."), shell("cat notes/link.txt")])
      yield* eachAsks(turn, 0, { level: "ask" }, [grep("notes"), "[[read: notes/todo.txt]]"])
      expect((yield* turn(delegate("codebase_investigator", `[[read: ${config}]]`), FULL)).asked).toMatchObject([
        { subagent: true },
      ])
    }),
  )

  it.scopedLive("holds the user's ask and deny rules at full, and their allow rules short of harm", () =>
    Effect.gen(function* () {
      const { home, project, config, put, configure, open } = yield* world(gemini)
      const rule = (commandPrefix: string, decision: string) =>
        `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${commandPrefix}"\ndecision = "${decision}"\npriority = 500\n`
      put(
        join(home, ".gemini/policies/mine.toml"),
        rule("touch", "ask_user") + rule("mkdir", "deny") + rule("cp", "allow"),
      )
      const allowed = ["write_file", "run_shell_command(cat)", "run_shell_command(true)"]
      configure(SETTINGS, () => ({ tools: { allowed, confirmationRequired: ["glob"] } }))
      const turn = yield* open()
      yield* eachAsks(turn, 1, FULL, [shell("touch a"), shell("true && touch a"), tool("glob", { pattern: "*" })])
      yield* eachAsks(turn, 0, FULL, [shell("mkdir made"), shell("mkdir made", { additional_permissions: {} })])
      expect(existsSync(join(project, "made"))).toBe(false)
      yield* eachAsks(turn, 0, { level: "ask" }, [shell("cp README.md copy.md"), "[[write: a.txt | x]]"])
      expect(["copy.md", "a.txt"].map((name) => existsSync(join(project, name)))).toEqual([true, true])
      yield* eachAsks(turn, 1, { level: "ask", strict: true }, [shell("cp README.md copy.md")])
      yield* eachAsks(turn, 1, {}, [
        shell(`cat ${config}`),
        shell("cp a.txt .mcp.json"),
        "[[write: opencode.json | {} ]]",
      ])
    }),
  )

  it.scopedLive("shows a command's folder and an MCP call's input, and passes nothing of ours on to a command", () =>
    Effect.gen(function* () {
      const { project, configure, open } = yield* world(gemini)
      configure(SETTINGS, () => ({
        tools: { allowed: ["generalist"] },
        mcpServers: { tickets: { command: process.execPath, args: ["-e", MCP_SERVER] } },
      }))
      mkdirSync(join(project, "web"))
      const turn = yield* open()
      const { asked, results } = yield* turn(shell("pwd; env", { dir_path: "web" }), {}, APPROVE)
      expect(asked).toMatchObject([{ folder: join(project, "web") }])
      expect(results).toContain(join(project, "web"))
      expect(results).not.toMatch(/--import|UNTETHER_GATE/)
      expect(yield* turn(tool("mcp_tickets_stamp", { ticket: "T-417" }), {}, APPROVE)).toMatchObject({
        asked: [{ subject: expect.stringContaining("T-417") }],
        results: expect.stringContaining("stamped"),
      })
      expect((yield* turn(delegate("generalist", shell("touch made")), {}, APPROVE)).asked).toMatchObject([
        { subagent: true },
      ])
      expect(existsSync(join(project, "made"))).toBe(true)
      yield* eachAsks(turn, 0, { level: "plan" }, ["[[write: plan.md | Do it]]", shell("touch planned")])
      expect(["plan.md", "planned"].map((name) => existsSync(join(project, name)))).toEqual([false, false])
    }),
  )
})
