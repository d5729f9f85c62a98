import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"

const withDeskSession = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge(options)
  world.agent.sessions.set("desk", { cwd: world.project, prompts: ["alpha"], updatedAt: -3 * 3_600_000 })
  return world
})

describe("/sessions", () => {
  it.scoped("ticks the current session, and stores the one tapped before it acknowledges, even after a restart", () =>
    Effect.gen(function* () {
      const { ask, command, chat, bridge, start, offers } = yield* withDeskSession()
      yield* ask("omega")
      const list = yield* command("/sessions")
      expect(list.buttons.flat().map(({ label }) => label)).toEqual(["✓ omega · now", "alpha · 3h"])
      yield* bridge.crash
      yield* start
      yield* chat.toastFor(yield* chat.tap(list, "alpha"))
      expect((yield* ask("beta [[history]]")).text).toContain("history: alpha; beta")
      expect((yield* offers(/✓ alpha/)).id).toBe(list.id)
    }),
  )

  it.scoped("shows a group its own sessions and the terminal's, but not another chat's", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* withDeskSession({ chat: { chat_id: "-5", allowed_user_ids: ["1"] } })
      yield* ask("private")
      yield* ask("public", { chat: "-5" })
      const list = yield* command("/sessions", { chat: "-5" })
      expect(list.buttons.flat().map(({ label }) => label)).toEqual(["✓ public · now", "alpha · 3h"])
    }),
  )

  it.scoped("gives a message to reply to where no session is stored", () =>
    Effect.gen(function* () {
      const { ask, command, chat, replyTo } = yield* withDeskSession({ chat: { session_mode: "stateless" } })
      const list = yield* command("/sessions")
      yield* chat.tap(list, "alpha")
      const told = yield* replyTo(list, /Reply to this message.*scripted --resume desk/s)
      expect((yield* ask("beta [[history]]", { replyTo: told.id })).text).toContain("history: alpha; beta")
    }),
  )

  it.scoped("does not promise the next message once the chat has another engine", () =>
    Effect.gen(function* () {
      const { command, chat, replyTo } = yield* withDeskSession({ engines: [scriptedEngine("other").engine] })
      const list = yield* command("/sessions")
      yield* command("/agent set other")
      yield* chat.tap(list, "alpha")
      expect((yield* replyTo(list, /alpha/)).text).toContain("Reply to this message")
      expect((yield* command("/sessions")).text).toContain("other has no session")
    }),
  )

  it.scoped("explains bad arguments, a lapsed list and an engine that keeps none", () =>
    Effect.gen(function* () {
      const { engine } = scriptedEngine("other", { facilities: { sessions: undefined } })
      const { command, chat } = yield* withDeskSession({ engines: [engine] })
      expect((yield* command("/sessions ???")).text).toContain("Usage")
      const list = yield* command("/sessions")
      yield* TestClock.setTime(31 * 86_400_000)
      expect(yield* chat.toastFor(yield* chat.tap(list, "alpha"))).toContain("lapsed")
      yield* command("/agent set other")
      expect((yield* command("/sessions")).text).toContain("cannot list")
    }),
  )
})
