// Each engine's real plugin and a real worker, with a stand-in for the engine's own side as it was observed.
import { execFile } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { createServer, request } from "node:http"
import { dirname, join } from "node:path"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, onTestFinished, vi } from "@effect/vitest"
import { Reply } from "@untether/core"
import { claude, codex, opencode, pi } from "@untether/engines"
import { Effect } from "effect"
import { type WebSocket, WebSocketServer } from "ws"
import { loadPlugin, makeDeskStage } from "./desk-stage.ts"
import { eventually } from "./world.ts"

type Handler = (...args: ReadonlyArray<unknown>) => unknown
type Stage = Effect.Effect.Success<ReturnType<typeof makeDeskStage>>

const post = async (socketPath: string, path: string, body: string) => {
  const [response] = await once(request({ socketPath, path, method: "POST" }).end(body), "response")
  return { ok: response.statusCode === 200, status: response.statusCode, text: await text(response) }
}

describe("Pi's extension", () => {
  const startPi = Effect.fnUntraced(function* ({ path, cwd }: Stage, mode = "tui") {
    const handlers = new Map<string, Handler>()
    const sent: Array<unknown> = []
    const ctx = {
      ...{ mode, cwd, sessionManager: { getSessionId: () => "p1" } },
      abort: () => fire("agent_settled", { aborted: true }),
    }
    const fire = (type: string, event = {}) => handlers.get(type)?.(event, ctx)
    const begin = (prompt: unknown) => [fire("before_agent_start", { prompt }), fire("agent_start")]
    const extension = yield* loadPlugin<{ default: Handler }>(path)
    extension.default({
      on: (type: string, handler: Handler) => handlers.set(type, handler),
      sendUserMessage: (...args: Array<unknown>) => [sent.push(args), begin(args[0])],
    })
    fire("session_start")
    onTestFinished(() => void fire("session_shutdown"))
    const answer = (words: string) => {
      const content = [{ type: "thinking" }, { type: "text", text: words }]
      fire("message_end", { message: { role: "assistant", content, stopReason: "stop" } })
      fire("agent_settled")
    }
    return { fire, begin, answer, sent }
  })

  it.scopedLive("reports turns and dialogs, takes prompts and interrupts, and leaves with its session", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(pi)
      yield* startPi(stage, "rpc")
      const terminal = yield* startPi(stage)
      terminal.begin("alpha")
      terminal.fire("tool_execution_start", { toolCallId: "t", toolName: "bash", args: { command: "ls" } })
      terminal.fire("ui_prompt_start", { title: "Deploy?" })
      expect(yield* stage.sessions(([one]) => one?.blocked)).toMatchObject([{ sessionId: "p1", blocked: "Deploy?" }])
      const turn = yield* stage.nextTurn
      terminal.answer("heron")
      expect([turn.prompt, (yield* turn.end).answer]).toEqual(["alpha", "heron"])
      expect(yield* turn.actions).toContainEqual(
        expect.objectContaining({ detail: { kind: "command", command: "ls" } }),
      )

      const ours = yield* stage.prompt("p1", { text: "beta" })
      yield* stage.sessions(([one]) => one?.title === "beta" && one.followed)
      yield* ours.stop
      expect((yield* ours.end).outcome).toBe("cancelled")
      expect(terminal.sent).toEqual([["beta", { deliverAs: "steer" }]])
      terminal.fire("session_shutdown")
      yield* stage.sessions((all) => all.length === 0)
    }),
  )

  it.scopedLive("drops a prompt that it reads long after it was sent", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(pi)
      const terminal = yield* startPi(stage)
      yield* stage.sessions((all) => all.length)
      // Each reading of the clock is a minute after the last.
      let now = Date.now()
      const clock = vi.spyOn(Date, "now").mockImplementation(() => (now += 60_000))
      onTestFinished(() => clock.mockRestore())
      const { failure } = yield* (yield* stage.prompt("p1", { text: "beta" })).end
      expect([failure?.message, terminal.sent]).toEqual([expect.stringContaining("did not take"), []])
    }),
  )

  it.scopedLive("tells a new worker of the turn that is under way", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(pi)
      const terminal = yield* startPi(stage)
      terminal.begin("alpha")
      yield* stage.nextTurn
      yield* stage.replaceWorker
      const again = yield* stage.nextTurn
      terminal.answer("heron")
      expect([again.prompt, (yield* again.end).answer]).toEqual(["alpha", "heron"])
    }),
  )

  it.scopedLive("keeps a turn that ended before any worker had answered", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(pi)
      const terminal = yield* startPi(stage)
      terminal.begin("alpha")
      terminal.answer("heron")
      expect((yield* (yield* stage.nextTurn).end).answer).toBe("heron")
    }),
  )

  it.scopedLive("has a socket that hears nothing but a plugin's own reports", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(pi)
      const terminal = yield* startPi(stage)
      yield* stage.sessions((all) => all.length)
      const call = (path: string, body: unknown) => Effect.promise(() => post(stage.socket, path, JSON.stringify(body)))
      expect((yield* call("/pi/prompt", { text: "hello" })).status).toBe(404)
      expect((yield* call("/pi/hello", { sessionId: 7 })).status).toBe(400)
      expect((yield* call("/pi/report", { key: "guessed", messages: [{ type: "agent_start" }] })).text).toBe("{}")

      // A second caller that names the session is not given its prompts.
      yield* call("/pi/hello", { sessionId: "p1", cwd: stage.cwd })
      yield* stage.sessions((all) => all.length === 2)
      yield* stage.prompt("p1", { text: "beta" })
      expect(yield* eventually(() => terminal.sent[0])).toContain("beta")
    }),
  )
})

describe("Claude Code's plugin", () => {
  const register = ({ home, cwd }: Stage, status: string, more = {}) => {
    const entry = { pid: process.pid, sessionId: "c1", cwd, kind: "interactive", entrypoint: "cli", status }
    mkdirSync(join(home, ".claude/sessions"), { recursive: true })
    writeFileSync(join(home, `.claude/sessions/${process.pid}.json`), JSON.stringify({ ...entry, ...more }))
  }

  const runHook = (
    { path, cwd }: Stage,
    tool_name: string,
    tool_input: object,
    entrypoint = "cli",
    agent_id?: string,
  ) => {
    const [hook] = JSON.parse(readFileSync(join(path, "hooks/hooks.json"), "utf8")).hooks.PermissionRequest[0].hooks
    const ended = new Promise<unknown>((resolve) => {
      const env = { PATH: process.env.PATH, CLAUDE_CODE_ENTRYPOINT: entrypoint }
      const child = execFile(hook.command, hook.args, { env }, (error, output, errors) =>
        resolve(error ?? (errors || (output && JSON.parse(output).hookSpecificOutput.decision))),
      )
      onTestFinished(() => void child.kill())
      child.stdin?.on("error", () => {}).end(JSON.stringify({ session_id: "c1", cwd, tool_name, tool_input, agent_id }))
    })
    return Effect.promise(() => ended)
  }

  const startMod = Effect.fnUntraced(function* ({ path, cwd }: Stage) {
    const handlers = new Map<string, Handler>()
    const session = { id: "c1", submitted: [] as Array<{ text: string }>, over: false, status: "" }
    const fire = (name: string, event: object) =>
      Promise.resolve(handlers.get(name)?.($, event, (same: unknown) => same))
    const $ = {
      http: {
        fetch: (url: string, init: { socketPath: string; body: string }) =>
          post(init.socketPath, new URL(url).pathname, init.body),
      },
      clock: { sleep: (millis: number) => (session.over ? new Promise(() => {}) : sleep(millis / 10)) },
      ui: { status: (status = "") => Object.assign(session, { status }) },
      session: { id: async () => session.id },
      turn: { abort: () => fire("turn.complete", { answer: "", reason: "aborted" }) },
      prompt: {
        submit: (prompt: { text: string }) =>
          session.submitted.push(prompt) && fire("turn.start", { ...prompt, turnId: "t" }),
      },
    }
    onTestFinished(() => void Object.assign(session, { over: true }))
    const mod = yield* loadPlugin<{ register: Handler }>(join(path, "hooks/register.js"))
    mod.register((name: string, first: Handler, handler = first) => handlers.set(name, handler))
    const tell = (name: string, event: object) => Effect.promise(() => fire(name, event))
    yield* tell("session.start", { cwd, isInteractive: true })
    const append = (type: string, block: object) =>
      tell("session.append", {
        door: type === "user" ? "tool-result" : "response",
        message: { type, content: [block] },
      })
    return { session, tell, append }
  })

  it.scopedLive("carries a turn's words, its requests and their replies, and follows /clear", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      const { session, tell, append } = yield* startMod(stage)
      yield* tell("turn.start", { text: "alpha", turnId: "t" })
      yield* append("assistant", { type: "text", text: "Two findings.\nBoth matter." })
      const turn = yield* stage.nextTurn
      expect(yield* runHook(stage, "Bash", { command: "ls" }, "untether")).toBe("")
      const input = { questions: [{ question: "Colour?", options: [{ label: "Blue" }] }] }
      const hook = runHook(stage, "AskUserQuestion", input)
      yield* turn.respond(Reply.Answer({ answers: [["Blue"]] }))
      expect(yield* hook).toEqual({ behavior: "allow", updatedInput: { ...input, answers: { "Colour?": "Blue" } } })
      yield* tell("turn.complete", { answer: "heron", reason: "answer" })
      expect((yield* turn.end).answer).toBe("Two findings.\nBoth matter.\n\nheron")

      session.id = "c2"
      yield* tell("session.end", { reason: "clear" })
      yield* stage.sessions((all) => all.length === 1 && all[0]?.sessionId === "c2")
      const ours = yield* stage.prompt("c2", {
        text: "/tmp/a.log is odd",
        images: [{ mimeType: "image/png", data: "aGk=" }],
      })
      const sent = yield* eventually(() => session.submitted[0])
      expect(sent).toMatchObject({ asUser: true, text: expect.stringMatching(/^\u2060\/tmp\/a\.log is odd/) })
      const picture = /: (\S+\.png)\]/.exec(sent.text)?.[1] ?? ""
      expect(readFileSync(picture, "utf8")).toBe("hi")
      yield* stage.sessions(([one]) => one?.followed)
      yield* ours.stop
      expect((yield* ours.end).outcome).toBe("cancelled")
      yield* stage.replaceWorker
      expect(existsSync(dirname(picture))).toBe(false)
    }),
  )

  it.scopedLive("lets its hook go, with no decision, once the tool has run by a Yes at the desk", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      const { tell, append } = yield* startMod(stage)
      yield* tell("turn.start", { text: "alpha", turnId: "t" })
      const turn = yield* stage.nextTurn
      const hook = runHook(stage, "Write", { file_path: join(stage.cwd, "b.txt"), content: "hi" })
      expect((yield* turn.request).detail).toMatchObject({ access: "edit", diff: expect.stringContaining("+hi") })
      yield* append("assistant", { type: "tool_use", id: "u", name: "Write", input: { file_path: "b.txt" } })
      yield* append("user", { type: "tool_result", tool_use_id: "u", content: "done" })
      expect(yield* hook).toBe("")
    }),
  )

  it.scopedLive("holds a subagent's dialog back only while the phone has it and Esc can take it", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      const ask = () => runHook(stage, "Bash", { command: "ls" }, "cli", "a1")
      expect(yield* ask()).toBe("")
      const { session, tell } = yield* startMod(stage)
      yield* stage.sessions((all) => all.length)
      const approved = ask()
      yield* (yield* stage.nextTurn).respond(Reply.Approve({}))
      expect(yield* approved).toMatchObject({ behavior: "allow" })

      yield* eventually(() => session.status === "")
      const taken = ask()
      yield* eventually(() => session.status.includes("Esc"))
      expect(yield* tell("ui.key", { key: "escape" })).toEqual({})
      expect(yield* taken).toBe("")
      yield* eventually(() => session.status === "")
      expect(yield* tell("ui.key", { key: "escape" })).toEqual({ key: "escape" })
    }),
  )

  it.scopedLive("brings an open dialog to a new worker", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      register(stage, "waiting", { waitingFor: "dialog open" })
      yield* stage.sessions((all) => all.length)
      const hook = runHook(stage, "Bash", { command: "ls" })
      yield* (yield* stage.nextTurn).request
      yield* stage.replaceWorker
      yield* (yield* stage.nextTurn).respond(Reply.Approve({}))
      expect(yield* hook).toMatchObject({ behavior: "allow" })
    }),
  )

  it.scopedLive("does not take a dialog that has just been answered for one with no hook", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      register(stage, "waiting", { waitingFor: "permission prompt" })
      yield* Effect.zipRight(
        stage.sessions(([one]) => one?.blocked),
        stage.nextTurn,
      )
      const hook = runHook(stage, "Bash", { command: "ls" })
      yield* stage.sessions(([one]) => one?.requests.length && !one.blocked)
      yield* Effect.zipRight((yield* stage.nextTurn).respond(Reply.Approve({})), hook)
      // The next look at the registry still finds it waiting.
      yield* Effect.sleep("1 second")
      expect((yield* stage.sessions(() => true))[0]?.blocked).toBeUndefined()
    }),
  )

  it.scopedLive("keeps a prompt for a terminal that has yet to find a new worker", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      register(stage, "idle")
      const { session } = yield* startMod(stage)
      yield* stage.sessions((all) => all.length)
      yield* stage.replaceWorker
      yield* stage.prompt("c1", { text: "beta" })
      expect((yield* eventually(() => session.submitted[0])).text).toBe("beta")
    }),
  )

  it.scopedLive("keeps a dialog open when a like call ends beside it", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      const { tell, append } = yield* startMod(stage)
      yield* tell("turn.start", { text: "alpha", turnId: "t" })
      const turn = yield* stage.nextTurn
      const hooks = [runHook(stage, "WebSearch", { query: "a" }), runHook(stage, "Read", { file_path: "/x/data.txt" })]
      yield* stage.sessions(([one]) => one?.requests.length === hooks.length)
      for (const [name, input] of Object.entries({ WebSearch: { query: "b" }, Read: { file_path: "a.txt" } })) {
        yield* append("assistant", { type: "tool_use", id: name, name, input })
        yield* append("user", { type: "tool_result", tool_use_id: name, content: "done" })
      }
      runHook(stage, "Bash", { command: "ls" })
      yield* stage.sessions(([one]) => one?.requests.length === 3)
      yield* turn.respond(Reply.Approve({}))
      expect(yield* Effect.raceAll(hooks)).toMatchObject({ behavior: "allow" })
    }),
  )

  it.scopedLive("sends prompts to the last used of two terminals with one session, and then to the other", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      const first = yield* startMod(stage)
      yield* stage.sessions((all) => all.length)
      const second = yield* startMod(stage)
      yield* second.tell("turn.start", { text: "<task-notification>", turnId: "t" })
      yield* stage.sessions(([one]) => one?.workingMillis !== undefined)
      yield* second.tell("turn.complete", { answer: "", reason: "answer" })
      expect((yield* stage.nextTurn).prompt).toBe("")
      const ours = yield* stage.prompt("c1", { text: "beta" })
      yield* eventually(() => second.session.submitted[0])
      second.session.id = "c2"
      yield* second.tell("turn.complete", { answer: "", reason: "answer" })
      yield* Effect.zipRight(ours.end, second.tell("session.end", { reason: "clear" }))
      yield* stage.sessions((all) => all.length === 2)
      yield* stage.prompt("c1", { text: "gamma" })
      expect((yield* eventually(() => first.session.submitted[0])).text).toBe("gamma")
    }),
  )

  it.scopedLive("does without its mod, by the registry and the session's file", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      register(stage, "waiting", { waitingFor: "dialog open" })
      yield* stage.sessions(([one]) => one?.blocked)
      const hook = runHook(stage, "ExitPlanMode", { plan: "Do it" })
      const turn = yield* stage.nextTurn
      yield* turn.request
      register(stage, "busy", { statusUpdatedAt: Date.now() })
      expect(yield* hook).toBe("")

      const file = join(stage.home, ".claude/projects/any/c1.jsonl")
      mkdirSync(dirname(file), { recursive: true })
      writeFileSync(file, JSON.stringify({ type: "assistant", timestamp: new Date(), message: { content: "heron" } }))
      register(stage, "idle")
      expect((yield* turn.end).answer).toBe("heron")
      expect((yield* (yield* stage.prompt("c1", { text: "beta" })).end).failure?.kind).toBe("session-locked")
    }),
  )

  it.scopedLive("is not needed to tell that a running terminal has a session", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(claude)
      const { isOpen } = claude.desk ?? {}
      const ask = Effect.suspend(() =>
        typeof isOpen === "function" ? isOpen({ env: {}, home: stage.home }, "c1") : Effect.void,
      )
      const cases = [{}, { entrypoint: "untether" }, { pid: 2 ** 22 + 1 }, { sessionId: "c2" }]
      const found = yield* Effect.forEach(cases, (more) =>
        Effect.andThen(
          Effect.sync(() => register(stage, "idle", more)),
          ask,
        ),
      )
      expect(found).toEqual([true, false, false, false])
    }),
  )
})

describe("OpenCode's plugin", () => {
  const startOpenCode = Effect.fnUntraced(function* ({ path, cwd }: Stage, { isPrivate = false } = {}) {
    const calls: Array<unknown> = []
    const noting = (name: string) => async (call: object) => ({ data: calls.push({ name, ...call }) })
    const client = {
      ...(!isPrivate && { _client: { post: noting("post") } }),
      session: {
        get: async ({ path: { id } }: { path: { id: string } }) => ({
          data: { parentID: id === "child" ? "o1" : undefined },
        }),
        promptAsync: noting("prompt"),
        abort: noting("abort"),
      },
    }
    const { UntetherDesk } = yield* loadPlugin<{ UntetherDesk: (given: object) => Promise<{ event?: Handler }> }>(path)
    const load = Effect.promise(() => UntetherDesk({ client, directory: cwd }))
    expect(yield* load).toEqual({})
    const argv = vi.spyOn(process, "argv", "get").mockReturnValue(["bun", "/$bunfs/root/src/cli/tui/worker.js"])
    const { event } = yield* Effect.ensuring(
      load,
      Effect.sync(() => argv.mockRestore()),
    )
    const fire = (type: string, properties: object) =>
      event?.({ event: { type, properties: { sessionID: "o1", ...properties } } })
    const say = (role: string, id: string, words: string) => {
      fire("message.updated", { info: { id, role, agent: "plan" } })
      fire("message.part.updated", { part: { type: "text", id: `${id}-part`, messageID: id, text: words } })
    }
    const begin = (prompt: string) => [
      say("user", prompt, prompt),
      fire("session.status", { status: { type: "busy" } }),
    ]
    const ask = (id: string, sessionID = "o1") =>
      fire("permission.asked", { id, sessionID, permission: "bash", patterns: [], metadata: { command: "rm x" } })
    return { calls, fire, say, begin, ask, idle: () => fire("session.status", { status: { type: "idle" } }) }
  })

  it.scopedLive("carries a subagent's request, keeps the session's agent, and clears the screen on an interrupt", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(opencode)
      const { calls, fire, say, begin, ask, idle } = yield* startOpenCode(stage)
      begin("alpha")
      ask("per_1", "child")
      const turn = yield* stage.nextTurn
      expect((yield* turn.request).detail).toMatchObject({ subject: "rm x", subagent: true })
      yield* turn.respond(Reply.Deny({ reason: "not that" }))
      fire("permission.replied", { requestID: "per_1" })
      const state = { status: "completed", input: { command: "ls" }, output: "a.txt" }
      fire("message.part.updated", { part: { type: "tool", callID: "c", tool: "bash", state } })
      say("assistant", "m2", "heron")
      idle()
      expect([turn.prompt, (yield* turn.end).answer]).toEqual(["alpha", "heron"])
      expect(calls.splice(0)).toMatchObject([
        { url: "/permission/per_1/reply", body: { reply: "reject", message: expect.stringContaining("not that") } },
      ])

      const ours = yield* stage.prompt("o1", { text: "beta" })
      yield* eventually(() => calls.length === 2)
      expect(calls.splice(0)).toMatchObject([
        { url: "/tui/select-session" },
        { name: "prompt", body: { agent: "plan" } },
      ])
      begin("beta")
      fire("question.asked", { id: "que_1", questions: [{ question: "Which?", options: [] }] })
      yield* Effect.zipRight(ours.request, ours.stop)
      yield* eventually(() => calls.length >= 2)
      expect(calls.slice(0, 2)).toMatchObject([{ url: "/question/que_1/reject" }, { name: "abort" }])
      fire("session.error", { error: { name: "MessageAbortedError" } })
      idle()
      expect((yield* ours.end).outcome).toBe("cancelled")
    }),
  )

  it.scopedLive("only tells of a request, and has doctor say why, when the private client has gone", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(opencode)
      const { begin, ask, fire, idle } = yield* startOpenCode(stage, { isPrivate: true })
      begin("alpha")
      ask("per_1")
      expect(yield* stage.sessions(([one]) => one?.blocked)).toMatchObject([{ blocked: "rm x", requests: [] }])
      expect(yield* stage.shortfall).toMatch(/no way to answer/)
      fire("session.error", { error: { name: "APIError", data: { message: "401 unauthorized" } } })
      idle()
      expect((yield* (yield* stage.nextTurn).end).failure?.kind).toBe("login")
    }),
  )
})

describe("Codex's daemon", () => {
  const startDaemon = Effect.fnUntraced(function* ({ home, cwd }: Stage) {
    const socket = join(home, ".codex/app-server-control/app-server-control.sock")
    const heard: Array<{ id?: number; method?: string; params?: object; result?: unknown }> = []
    const turns: Array<object> = []
    const results: Record<string, (params: { threadId: string }) => object> = {
      initialize: () => ({ userAgent: "codex/1" }),
      "thread/loaded/list": () => ({ data: ["x1", "title"] }),
      "thread/read": ({ threadId: id }) => ({
        thread: { id, cwd, status: { type: "idle" }, ephemeral: id === "title" },
      }),
      "thread/turns/list": () => ({ data: turns.slice(-1) }),
    }
    let client: WebSocket | undefined
    const send = (message: object) => client?.send(JSON.stringify(message))
    mkdirSync(dirname(socket), { recursive: true })
    const server = createServer().listen(socket)
    new WebSocketServer({ server }).on("connection", (joined) => {
      client = joined.on("message", (data) => {
        const message = JSON.parse(data.toString())
        heard.push(message)
        if (message.method && message.id)
          send({ id: message.id, result: results[message.method]?.(message.params) ?? {} })
      })
    })
    yield* Effect.addFinalizer(() => Effect.sync(() => [client?.terminate(), server.close()]))
    const tell = (method: string, params: object, id?: number) =>
      send({ id, method, params: { threadId: "x1", ...params } })
    return {
      ...{ heard, turns, tell },
      status: (type: string) => tell("thread/status/changed", { status: { type } }),
      hears: (method: string, count = 1) => eventually(() => heard.filter((each) => each.method === method)[count - 1]),
    }
  })
  const turnOf = (id: string, status: string, prompt: string, more = {}) => {
    const items = [{ type: "userMessage", id: "u", content: [{ type: "text", text: prompt }] }]
    return { id, status, error: null, items, ...more }
  }

  it.scopedLive("is followed only while a thread works, and is never sent an error or a setting", () =>
    Effect.gen(function* () {
      const stage = yield* makeDeskStage(codex)
      const { heard, turns, tell, status, hears } = yield* startDaemon(stage)
      expect(yield* stage.sessions((all) => all.length)).toMatchObject([{ sessionId: "x1" }])
      turns.push(turnOf("t1", "inProgress", "alpha"))
      status("active")
      const turn = yield* stage.nextTurn
      tell("item/unknown/request", {}, 6)
      tell("item/commandExecution/requestApproval", { command: "rm x" }, 7)
      yield* turn.respond(Reply.Deny({ reason: "not that" }))
      yield* eventually(() => heard.at(-1)?.result)
      expect(heard.slice(-2)).toMatchObject([{ method: "turn/steer" }, { id: 7, result: { decision: "decline" } }])
      tell("item/completed", { turnId: "t1", item: { type: "agentMessage", id: "a", text: "heron" } })
      tell("turn/completed", { turn: { id: "t1", status: "completed" } })
      status("idle")
      expect([turn.prompt, (yield* turn.end).answer]).toEqual(["alpha", "heron"])
      yield* hears("thread/unsubscribe")
      expect(heard.filter((each) => "error" in each)).toEqual([])

      // The list still ends with an old turn, which must not pass for this one.
      const ours = yield* stage.prompt("x1", { text: "beta" })
      expect((yield* hears("turn/start")).params).toEqual({ threadId: "x1", input: [{ type: "text", text: "beta" }] })
      turns.push(turnOf("t0", "completed", "old", { completedAt: 1 }))
      status("active")
      yield* hears("thread/turns/list", 2)
      tell("turn/started", { turn: { id: "t2" } })
      tell("item/commandExecution/requestApproval", { command: "ls" }, 8)
      yield* ours.request
      tell("serverRequest/resolved", { requestId: 8 })
      yield* stage.sessions(([one]) => one?.requests.length === 0)
      status("notLoaded")
      expect((yield* ours.end).failure?.message).toMatch(/terminal closed/)
    }),
  )
})
