import { expect, it } from "@effect/vitest"
import { processEngine } from "@untether/testkit/process-engine"
import { makeTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { isNews } from "../src/jobs/view.ts"

const SERVER = `node -e 'require("net").createServer().listen(0, "127.0.0.1", () => console.log("\\x1b[32mready"))'`
const chatTable = { session_mode: "chat", allowed_user_ids: ["1", "2"] }
const options = { engines: [processEngine], config: { default_engine: "processes" }, chat: chatTable }

it.scopedLive("a server is announced, read, kept through /new and stopped, and what /new ends is named", () =>
  Effect.gen(function* () {
    const { chat, start, ask, command, replyTo } = yield* makeTestBridge(options)
    yield* start
    expect((yield* command("/jobs")).text).toContain("Nothing")
    yield* ask(`sleep 61 & ${SERVER} > out.log & until [ -s out.log ]; do sleep 0.05; done`)
    const notice = yield* chat.waitFor(/node -e .* on port \d+ is still running/)
    const list = yield* command("/jobs")
    expect(list.text).toMatch(/^1\. node.*\nport \d+ · \d+s · processes in .*app\n\n2\. sleep 61/)
    expect(list.buttons.flat().map(({ label }) => label)).toEqual(["Logs 1", "Keep 1", "Stop 1", "Keep 2", "Stop 2"])
    expect((yield* command("/jobs", { chat: "2", sender: "2" })).text).toContain("Nothing")

    yield* Effect.zipRight(chat.tap(list, "Logs 1"), replyTo(list, /out\.log\nready$/))
    yield* Effect.zipRight(chat.tap(notice, "Keep"), replyTo(notice, /is kept/))
    yield* command("/new")
    expect((yield* chat.waitFor(/was ended/)).text).toBe("⏹ sleep 61 was ended with its session.")
    const later = yield* command("/jobs")
    expect(later.text).toMatch(/^node.*\nport \d+ · \d+s · kept/)
    expect((yield* command("/status")).text).toMatch(/^Left running\n• node.* · processes · app · kept$/)
    expect((yield* command("/status", { chat: "2", sender: "2" })).text).toContain("Nothing")
    yield* Effect.zipRight(chat.tap(later, "Stop"), replyTo(later, /Stopped node/))
    expect((yield* command("/jobs")).text).toContain("Nothing")
    expect((yield* chat.messages).filter(({ text }) => text.startsWith("⏹"))).toHaveLength(2)
  }),
)

it.scopedLive("what /sh left is listed with its output, and the worker's end is told once", () =>
  Effect.gen(function* () {
    const { chat, start, command, replyTo } = yield* makeTestBridge(options)
    const leave = Effect.fnUntraced(function* (script: string) {
      yield* replyTo(yield* chat.say(`/sh ${script}`), /exit 0.*\n.*See \/jobs/)
      return yield* command("/jobs")
    })
    const first = yield* start
    const list = yield* leave("echo serving; sleep 61 &")
    expect(list.text).toMatch(/^sleep 61\n.*kept · yours/)
    yield* Effect.zipRight(chat.tap(list, "Logs"), replyTo(list, /\nserving$/))
    yield* first.crash

    const second = yield* start
    yield* chat.waitFor(/sleep 61 is no longer running/)
    yield* leave("sleep 62 &")
    yield* Effect.all([second.stop, second.ended, second.crash])
    yield* start
    yield* command("/jobs")
    const notices = (yield* chat.messages).filter(({ text }) => text.startsWith("⏹ sleep 62"))
    expect(notices.map(({ text }) => text)).toEqual(["⏹ sleep 62 is being ended, as untether is stopping."])
  }),
)

it.each([
  ["a server that crashes", { ports: [3000] }, "exited", true],
  ["a build that finishes", {}, "exited", false],
  ["a build that was kept", { kept: true }, "exited", true],
  ["what /sh left, finishing", { kept: true, engine: undefined }, "exited", false],
  ["a server that the agent replaces", { ports: [3000] }, "exited-in-turn", false],
  ["the same, if it was kept", { ports: [3000], kept: true }, "exited-in-turn", true],
  ["anything that idleness ends", {}, "idle", true],
] as const)("whether the chat is told of %s", (_, facts, reason, told) => {
  const job = { id: "", command: "", cwd: "", tenant: "", engine: "any", ageMillis: 0, ports: [] }
  const flags = { isolated: false, kept: false, inTurn: false, hasLog: false }
  expect(isNews({ ...job, ...flags, ...facts }, reason)).toBe(told)
})

it.scopedLive("a secret among a job's arguments is masked", () =>
  Effect.gen(function* () {
    const setup = { env: { ...process.env, GH_TOKEN: "made-up-token-123" } }
    const { start, ask, command } = yield* makeTestBridge({ ...options, setup })
    yield* start
    yield* ask("node -e 'setTimeout(() => {}, 60000)' $GH_TOKEN & sleep 0.1")
    expect((yield* command("/jobs")).text).toMatch(/60000\) •+\n/)
  }),
)

it.scopedLive("a reply to a job's notice goes to the folder that it was started in", () =>
  Effect.gen(function* () {
    const config = (root: string) => ({ ...options.config, projects: { other: { path: root } } })
    const { chat, start, ask } = yield* makeTestBridge({ ...options, config })
    yield* start
    yield* ask(`/other ${SERVER} > out.log & until [ -s out.log ]; do sleep 0.05; done`)
    const notice = yield* chat.waitFor(/is still running/)
    expect((yield* ask("true", { replyTo: notice.id })).text).toContain("dir: other")
    yield* chat.say("/new")
    const ended = yield* chat.waitFor(/was ended/)
    expect((yield* ask("true", { replyTo: ended.id })).text).toContain("dir: other")
  }),
)
