import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, makeRepository, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"

const handoff = { session_mode: "stateless", show_resume_line: true }

describe("a task", () => {
  it.scoped("is answered by a new, notifying reply, and its progress message goes", () =>
    Effect.gen(function* () {
      const { chat, agent, project, replyTo } = yield* startTestBridge()
      const sent = yield* chat.say("fix it [[sleep: 9000]] [[say: all **good**]]")
      const progress = yield* replyTo(sent, /^starting · scripted/)
      expect(progress).toMatchObject({ silent: true, buttons: [[{ label: "cancel" }]] })
      yield* agent.prompted(1)
      yield* TestClock.adjust("9 seconds")

      const answer = yield* replyTo(sent, FINAL)
      expect(answer.text).toBe("done · scripted · 9s\n\nall good\n\n🏷 dir: app | edits")
      expect(answer.silent).toBe(false)
      expect(agent.turns[0]?.cwd).toBe(project)
      yield* chat.until(({ messages }) => messages.every(({ id }) => id !== progress.id))
    }),
  )

  it.scoped("turns its progress message into the answer when it is not to notify", () =>
    Effect.gen(function* () {
      const { chat, replyTo } = yield* startTestBridge({ setup: { finalNotify: false } })
      const sent = yield* chat.say("[[bash: ls]]")
      const progress = yield* replyTo(sent, /^starting/)
      yield* chat.tap(yield* chat.waitFor("wants to run"), /Approve/)
      expect((yield* replyTo(sent, FINAL)).id).toBe(progress.id)
    }),
  )

  it.scoped("that fails shows the engine's words, a hint and the resume line", () =>
    Effect.gen(function* () {
      const { ask } = yield* startTestBridge()
      const { text } = yield* ask("[[fail: login]]")
      expect(text).toMatch(
        /^error · scripted.*\n\nThe script says login\.\n\n💡 Sign in[\s\S]*↩️ scripted --resume scripted-1$/,
      )
    }),
  )
})

describe("assistant mode", () => {
  it.scoped("remembers across a restart, until /new", () =>
    Effect.gen(function* () {
      const { ask, command, bridge, start } = yield* startTestBridge()
      yield* ask("alpha")
      yield* bridge.crash
      yield* start
      expect((yield* ask("beta [[history]]")).text).toContain("history: alpha; beta")
      yield* command("/new")
      expect((yield* ask("gamma [[history]]")).text).toContain("history: gamma")
    }),
  )

  it.scoped("keeps a session for each engine, project and branch", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { ask, project, agent } = yield* startTestBridge({ engines: [other.engine] })
      yield* makeRepository(project)
      yield* ask("alpha")
      expect((yield* ask("/other beta [[history]]")).text).toContain("history: beta")
      expect((yield* ask("@fix/cart gamma [[history]]")).text).toMatch(/history: gamma\n\n🏷 dir: app @fix\/cart/)
      expect(agent.turns.at(-1)?.cwd).toBe(`${project}/.worktrees/fix/cart`)
      expect((yield* ask("delta [[history]]")).text).toContain("history: alpha; delta")
    }),
  )

  it.scoped("gives each member of a group a session of their own", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* startTestBridge({ chat: { chat_id: -5, allowed_user_ids: [1, 2] } })
      yield* ask("alpha", { chat: "-5", sender: "1" })
      expect((yield* ask("beta [[history]]", { chat: "-5", sender: "2" })).text).toContain("history: beta")
      yield* command("/new", { chat: "-5", sender: "2" })
      expect((yield* ask("gamma [[history]]", { chat: "-5", sender: "1" })).text).toContain("history: alpha; gamma")
    }),
  )

  it.scoped("says so when the engine has lost the session, and runs the prompt once in a new one", () =>
    Effect.gen(function* () {
      const { ask, agent, chat } = yield* startTestBridge()
      yield* ask("alpha")
      agent.sessions.clear()
      expect((yield* ask("beta [[history]]")).text).toContain("history: beta")
      yield* chat.waitFor("no longer has the session")
      expect(agent.turns).toHaveLength(2)
    }),
  )
})

describe("handoff mode", () => {
  it.scoped("starts afresh each time, and a reply or a resume line continues", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* startTestBridge({ chat: handoff })
      const first = yield* ask("alpha")
      expect((yield* ask("beta [[history]]")).text).toContain("history: beta")
      expect((yield* ask("gamma [[history]]", { replyTo: first.id })).text).toContain("history: alpha; gamma")
      const line = first.text.split("\n").at(-1)
      expect((yield* ask(`${line}\ndelta [[history]]`)).text).toContain("history: alpha; gamma; delta")
      expect((yield* command("/new")).text).toContain("starts a new session already")
    }),
  )

  it.scoped("queues a reply to a progress message behind that run, in its session", () =>
    Effect.gen(function* () {
      const { chat, replyTo, offers } = yield* startTestBridge({ chat: handoff })
      const progress = yield* replyTo(yield* chat.say("alpha [[bash: ls]]"), /^starting/)
      const second = yield* chat.say("beta [[history]]", { replyTo: progress.id })
      yield* replyTo(second, /^queued/)
      yield* chat.tap(yield* offers(/Approve/), /Approve/)
      expect((yield* replyTo(second, FINAL)).text).toContain("history: alpha; beta")
    }),
  )

  it.scoped("/continue picks up the engine's latest session, and says when there is none", () =>
    Effect.gen(function* () {
      const { ask, agent, project } = yield* startTestBridge({ chat: handoff })
      expect((yield* ask("/continue")).text).toContain("has no session in")
      agent.sessions.set("from-a-terminal", { cwd: project, prompts: ["alpha"], updatedAt: 0 })
      expect((yield* ask("/continue beta [[history]]")).text).toContain("history: alpha; beta")
    }),
  )
})
