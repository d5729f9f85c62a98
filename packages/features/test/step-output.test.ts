import { expect, it } from "@effect/vitest"
import { makeRepository, startTestBridge } from "@untether/testkit/test-bridge"
import { Array as Arr, Effect } from "effect"

const step = (command: string, output?: string, exitCode?: number) =>
  `[[action: ${JSON.stringify({ kind: "command", command, output, exitCode })}]]`

it.scopedLive("what an agent's commands wrote is behind a button, and in the export", () =>
  Effect.gen(function* () {
    const table = { session_mode: "chat", voice_transcription_api_key: "made-up-voice-key" }
    const { chat, ask, command, replyTo, project, agent } = yield* startTestBridge({ chat: table })
    yield* makeRepository(project)
    expect((yield* ask(step("true"))).buttons).toEqual([])

    const steps = [step("npm test", "\x1b[31mFAIL\x1b[0m ``` made-up-voice-key", 1), step("true"), step("ls", "a.ts")]
    const answer = yield* ask(`${steps.join(" ")} [[write: a.ts | new]]`)
    expect(answer.buttons.map((row) => row.map(({ label }) => label))).toEqual([["Output", "Diff"]])
    const transcript = `$ npm test\nFAIL \`\`\` ${"•".repeat(17)}\n✗ exit 1\n\n$ ls\na.ts`
    const shown = yield* Effect.zipRight(chat.tap(answer, "Output"), replyTo(answer, /^Output/))
    expect(shown.text).toBe(`Output of 2 commands\n${transcript}`)
    expect((yield* command("/export")).text).toContain(`\`\`\`\`console\n${transcript}\n\`\`\`\``)
    expect(JSON.parse((yield* command("/export json")).text).turns[1].output.commands[1].output).toBe("a.ts")
    yield* ask("why?", { replyTo: shown.id })
    expect(agent.turns.at(-1)?.prompt.text).toContain("FAIL")
  }),
)

it.scopedLive("past a run's cap, the latest commands keep their output", () =>
  Effect.gen(function* () {
    const { chat, ask } = yield* startTestBridge({ chat: { forward_coalesce_s: 0 } })
    const answer = yield* ask(Arr.makeBy(20, (n) => step(`step ${n}`, "x".repeat(8000))).join(" "))
    const { files } = yield* Effect.zipRight(
      chat.tap(answer, "Output"),
      chat.waitFor(({ files }) => files.length > 0),
    )
    const text = Buffer.from(files[0]?.bytes ?? []).toString()
    expect(text).toMatch(/^\[the output of earlier commands was not kept\]\n\n\$ step 8\n.*\$ step 19\nx{8000}\n$/s)
  }),
)
