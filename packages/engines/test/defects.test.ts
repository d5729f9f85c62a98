import { expect, it } from "@effect/vitest"
import { type Engine, makeRunner } from "@untether/core"
import { type Recording, readRecording, replay } from "@untether/testkit/replay"
import { Effect } from "effect"
import { vi } from "vitest"
import { amp } from "../src/amp/index.ts"
import { claude } from "../src/claude/index.ts"
import { codex } from "../src/codex/index.ts"
import { gemini } from "../src/gemini/index.ts"
import { opencode } from "../src/opencode/index.ts"
import { pi } from "../src/pi/index.ts"
import { withPort } from "./opencode-port.ts"
import { onHost, run, scratch } from "./support.ts"

const { breaking, boom } = vi.hoisted(() => {
  const boom = () => {
    throw new Error("Boom")
  }
  const breaking = (replaced: object) => async (original: () => Promise<object>) => ({
    ...(await original()),
    ...replaced,
  })
  return { breaking, boom }
})
vi.mock("../src/claude/translate.ts", (original) => breaking({ translate: boom })(original))
vi.mock("../src/codex/translate.ts", (original) => breaking({ translate: boom })(original))
vi.mock("../src/pi/translate.ts", (original) => breaking({ translate: boom })(original))
vi.mock("../src/amp/translate.ts", (original) => breaking({ translate: () => boom })(original))
vi.mock("../src/acp/translate.ts", (original) =>
  breaking({ makeTranslator: () => ({ translate: boom, ending: boom }) })(original),
)

/** An ACP agent that goes on serving other sessions must be told to stop this one's turn. */
const cancelBeforeClose = (line: Recording[number]): Recording =>
  JSON.stringify(line).includes('"session/close"') ? [{ dir: "in", data: { method: "session/cancel" } }, line] : [line]

const ENGINES: ReadonlyArray<Engine> = [claude, codex, pi, amp, gemini, onHost(opencode, withPort())]

for (const engine of ENGINES)
  it.scopedLive(`a defect in translating ${engine.id}'s output fails the turn, and the session is not reused`, () =>
    Effect.gen(function* () {
      const recording = readRecording(new URL(`recordings/${engine.id}/answer.jsonl`, import.meta.url))
      const { host } = yield* replay(recording.flatMap(cancelBeforeClose), { home: yield* scratch })
      const settings = { level: "full" } as const
      const session = yield* (yield* makeRunner(engine, { host })).open({ cwd: "/project", settings })
      expect((yield* run(session, "Say: Hello.")).failure?.message).toContain("Boom")
      expect(yield* session.reusable(settings)).toBe(false)
    }),
  )
