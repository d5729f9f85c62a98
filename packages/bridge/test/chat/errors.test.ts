import { renameSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage } from "@untether/local/memory-chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

describe("an error", () => {
  it.scoped("names a project's folder that has gone since its last turn, and nothing runs", () =>
    Effect.gen(function* () {
      const { ask, project } = yield* startTestBridge()
      yield* ask("first")
      renameSync(project, `${project}-moved`)
      expect((yield* ask("second")).text).toMatch(/^error.*app is not a directory/s)
    }),
  )

  it.scoped("says what to do, and has Retry only where that can help", () =>
    Effect.gen(function* () {
      const { ask } = yield* startTestBridge()
      for (const kind of ["provider", "network", "login", "no-access", "rejected"]) {
        const failed = yield* ask(`[[fail: ${kind}]]`)
        expect([kind, failed.text.includes("💡"), labels(failed)]).toEqual([
          kind,
          true,
          kind === "rejected" ? [] : ["Retry"],
        ])
      }
    }),
  )

  it.scoped("is retried in its session: with the prompt, or from where the work stopped", () =>
    Effect.gen(function* () {
      const { ask, chat, agent } = yield* startTestBridge()
      const partWay = yield* ask('[[action: {"kind":"command","command":"ls"} ]] [[fail: provider]]')
      yield* chat.tap(partWay, "Retry")
      yield* chat.waitFor(/^done/)
      yield* chat.tap(yield* ask("beta [[fail: provider]]"), "Retry")
      yield* agent.prompted(4)
      expect(agent.turns[1]?.prompt.text).toContain("Check what has been done already")
      expect(agent.turns[3]?.prompt.text).toBe("beta [[fail: provider]]")
      expect(new Set(agent.turns.map(({ sessionId }) => sessionId)).size).toBe(1)
    }),
  )

  it.scoped("from a full context offers a new session, and /compact where the engine has it", () =>
    Effect.gen(function* () {
      const able = scriptedEngine("able", { capabilities: { compact: true } })
      const { ask, chat, agent } = yield* startTestBridge({ engines: [able.engine] })
      const failed = yield* ask("[[fail: context-full]]")
      expect(labels(failed)).toEqual(["Retry in a /new session"])
      yield* chat.tap(failed, /new/)
      yield* agent.prompted(2)
      expect(agent.turns[1]?.sessionId).not.toBe(agent.turns[0]?.sessionId)

      yield* chat.tap(yield* ask("/able [[fail: context-full]]"), "/compact")
      yield* able.prompted(2)
      expect(able.turns[1]).toMatchObject({ prompt: { text: "/compact" }, sessionId: able.turns[0]?.sessionId })
    }),
  )
})
