import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Runs } from "@untether/bridge/api"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL } from "@untether/testkit/test-bridge"
import type { TestMachine } from "@untether/testkit/test-machines"
import { Deferred, Effect, TestClock } from "effect"
import { doc } from "./files-support.ts"
import { makeTwoMachines, startTwoMachines } from "./machines-support.ts"

const config = { permissions: "full", default_project: "api", progress: { min_render_interval: 0 } }

const called = ({ calls }: TestMachine, method: string) => calls.some(({ name }) => name === method)
const untilCalled = (far: TestMachine, method: string) =>
  Effect.repeat(Effect.sleep(5), { until: () => called(far, method) })

describe("/sh on a machine that goes away", () => {
  it.scopedLive("says so, and a cancel made meanwhile outlasts the bridge", () =>
    Effect.gen(function* () {
      const { chat, far, bridge, start } = yield* startTwoMachines({ config })
      yield* chat.say("/sh echo begun; sleep 600")
      yield* chat.waitFor(/⏳ running/)
      yield* far.cut
      yield* chat.tap(yield* chat.waitFor(/far is away\. This catches up/), "Cancel")
      yield* chat.until(({ toasts }) => JSON.stringify(toasts).includes("It stops when far is back."))
      yield* bridge.crash
      yield* start
      yield* far.mend
      expect((yield* chat.waitFor(/✗ cancelled/)).text).toContain("begun")
    }),
  )

  it.scopedLive("is not begun late", () =>
    Effect.gen(function* () {
      const reached = yield* Deferred.make<void>()
      let isLost = true
      const { chat, far, api } = yield* startTwoMachines({
        config,
        worker: (worker) => ({
          ...worker,
          StartShell: (request) =>
            isLost ? Effect.zipRight(Deferred.succeed(reached, undefined), Effect.never) : worker.StartShell(request),
        }),
      })
      yield* chat.say("/sh touch late")
      yield* reached
      isLost = false
      yield* far.cut
      yield* chat.waitFor(/far is away/)
      yield* far.mend
      yield* chat.waitFor(/not run[\s\S]*lost its link/)
      expect(existsSync(join(api, "late"))).toBe(false)
    }),
  )
})

describe("while a machine is away", () => {
  it.scopedLive("a cancel takes back an approval that has not got there", () =>
    Effect.gen(function* () {
      const { chat, far, offers, replyTo } = yield* startTwoMachines({ config: { ...config, permissions: "ask" } })
      const sent = yield* chat.say("[[bash: ls]] [[results]]")
      const card = yield* offers(/Approve/)
      yield* far.cut
      yield* chat.tap(card, /Approve/)
      yield* chat.waitFor(/Approved/)
      yield* chat.say("/cancel")
      yield* replyTo(sent, /This stops when it is back/)
      yield* far.mend
      yield* replyTo(sent, /^cancelled/)
      expect(called(far, "Respond")).toBe(false)
    }),
  )

  it.scopedLive("an undo that was under way says why it waits, and is done once", () =>
    Effect.gen(function* () {
      const answered = yield* Effect.makeLatch()
      const { ask, chat, command, far, api } = yield* startTwoMachines({
        config,
        worker: (worker) => ({
          ...worker,
          Restore: (request) => Effect.zipLeft(worker.Restore(request), answered.await),
        }),
      })
      yield* ask("[[write: a.txt | 1]]")
      yield* chat.tap(yield* command("/undo"), /Undo/)
      yield* untilCalled(far, "Restore")
      yield* far.cut
      yield* chat.waitFor(/far is away\. This finishes when it is back/)
      yield* Effect.zipRight(answered.open, far.mend)
      yield* chat.waitFor(/Undone: 1 file/)
      expect(existsSync(join(api, "a.txt"))).toBe(false)
    }),
  )

  it.scopedLive("a cancel of a git step that has not got there outlasts the bridge", () =>
    Effect.gen(function* () {
      let isLost = true
      const { ask, chat, command, offers, far, bridge, start } = yield* startTwoMachines({
        config,
        worker: (worker) => ({ ...worker, RunGit: (request) => (isLost ? Effect.never : worker.RunGit(request)) }),
      })
      yield* ask("[[write: a.txt | 1]]")
      yield* chat.tap(yield* command("/git"), "Commit…")
      yield* chat.tap(yield* offers(/^Commit$/), /^Commit$/)
      yield* untilCalled(far, "RunGit")
      yield* far.cut
      yield* chat.waitFor(/far is away\. This finishes/)
      yield* chat.say("/cancel")
      yield* command("/ping")
      yield* bridge.crash
      isLost = false
      yield* start
      yield* far.mend
      yield* chat.waitFor(/: cancelled/)
      expect((yield* command("/diff all")).text).toContain("a.txt")
    }),
  )

  it.scopedLive("/diff and /git, over a link that has gone silent, keep no later message waiting", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, far } = yield* startTwoMachines({ config })
      yield* far.freeze
      const [diff, git] = [yield* chat.say("/diff all"), yield* chat.say("/git")]
      expect((yield* command("/ping")).text).toContain("pong")
      yield* far.mend
      yield* replyTo(diff, /^Nothing is uncommitted/)
      yield* replyTo(git, /Nothing uncommitted/)
      expect((yield* command("/ping")).text).toContain("pong")
    }),
  )

  it.scopedLive("a file is kept with its prompt for a tap", () =>
    Effect.gen(function* () {
      const files = { enabled: true, auto_put_mode: "prompt" }
      const { chat, far, offers, replyTo, command, api, farAgent } = yield* startTwoMachines({
        config,
        chat: { files },
      })
      yield* far.cut
      const sent = yield* chat.say("read this", { attachments: [doc("a.txt", "one")] })
      const held = yield* offers(/Try again/)
      expect(held.text).toMatch(/far is not answering.*your message has not been sent/)
      yield* far.mend
      yield* Effect.repeat(command("/machines"), { until: ({ text }) => text.includes("far · up") })
      yield* chat.tap(held, "Try again")
      yield* replyTo(sent, /^done/)
      expect(readFileSync(join(api, "incoming/a.txt"), "utf8")).toBe("one")
      expect(farAgent.turns.map(({ prompt }) => prompt.text)).toEqual(["read this\n\n[uploaded file: incoming/a.txt]"])
    }),
  )

  it.scopedLive("an upload that was cut off leaves no draft", () =>
    Effect.gen(function* () {
      const { chat, far, offers, api } = yield* startTwoMachines({
        config,
        chat: { files: { enabled: true } },
        worker: (worker) => ({ ...worker, CommitUpload: () => Effect.never }),
      })
      const drafts = () => readdirSync(join(api, "incoming"))
      yield* chat.say("", { attachments: [doc("a.txt", "one")] })
      yield* untilCalled(far, "CommitUpload")
      yield* far.cut
      yield* offers(/Try again/)
      expect(drafts()).toHaveLength(1)
      yield* far.mend
      yield* Effect.repeat(Effect.sleep(5), {
        until: () => !existsSync(join(api, "incoming")) || drafts().length === 0,
      })
    }),
  )

  it.scoped("only one firing of a cron waits for it", () =>
    Effect.gen(function* () {
      const crons = [{ id: "tick", schedule: "* * * * *", prompt: "go", project: "api" }]
      const { chat, far, start } = yield* makeTwoMachines({ config: { ...config, triggers: { enabled: true, crons } } })
      yield* far.cut
      const bridge = yield* start
      yield* chat.waitFor(/Waiting for far/)
      yield* Effect.repeatN(TestClock.adjust("1 minute"), 4)
      expect((yield* bridge.use(Runs)).all()).toHaveLength(1)
      yield* far.mend
      yield* chat.waitFor(/^done/)
      yield* TestClock.adjust("1 minute")
      yield* chat.until(({ messages }) => messages.filter(({ text }) => text.startsWith("done")).length === 2)
    }),
  )
})

it.scopedLive("a machine that leaves the config has its turns and commands stopped first", () =>
  Effect.gen(function* () {
    const { chat, far, replyTo, editConfig, farAgent } = yield* startTwoMachines({ config })
    const working = yield* chat.say("[[hang]]")
    yield* farAgent.prompted(1)
    yield* chat.say("/sh sleep 600")
    yield* chat.waitFor(/⏳ running/)
    yield* editConfig((before) => ({ ...before, machines: {} }))
    expect((yield* replyTo(working, FINAL)).text).toMatch(/far is no longer in the config/)
    const left = Effect.zipWith(far.remote.Turns(), far.remote.RunningShells(), (turns, shells) => [
      ...turns,
      ...shells,
    ])
    yield* Effect.repeat(Effect.delay(left, 5), { until: ({ length }) => length === 0 })
  }),
)

describe("on another machine", () => {
  it.scopedLive(
    "an edited prompt goes back in the files and the conversation, or is only sent while that is away",
    () =>
      Effect.gen(function* () {
        const { ask, chat, far, offers, replyTo, api } = yield* startTwoMachines({ config })
        yield* ask("alpha [[write: a | 1]]")
        const beta = yield* chat.say("beta [[write: a | 2]]")
        yield* replyTo(beta, FINAL)
        yield* chat.edit(beta, "gamma [[history]]")
        yield* chat.tap(yield* offers(/^Rerun/), /^Rerun/)
        yield* replyTo(beta, /^done[\s\S]*history: alpha; gamma\n/)
        expect(readFileSync(join(api, "a"), "utf8")).toContain("1")

        yield* far.cut
        yield* chat.edit(beta, "delta [[history]]")
        yield* chat.tap(yield* replyTo(beta, /far is away, so nothing can be undone now/), /edited/)
        yield* far.mend
        yield* replyTo(beta, /^done[\s\S]*history: alpha; gamma; delta/)
      }),
  )

  it.scopedLive("another engine, named in a reply, is told the task and the change", () =>
    Effect.gen(function* () {
      const second = scriptedEngine("second")
      const { ask } = yield* startTwoMachines({ config, engines: [second.engine], farEngines: [second.engine] })
      const answer = yield* ask("a heron [[write: bird.txt | beak]]")
      expect((yield* ask("/second review this", { replyTo: answer.id })).text).toContain("api on far")
      expect(second.turns[0]?.prompt.text).toMatch(/^review this\n.*> a heron.*> \+beak/s)
    }),
  )
})
