import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { makeBotWorld } from "./world.ts"

it.scopedLive("doctor passes a sound set-up, names withheld keys and changes nothing", () =>
  Effect.gen(function* () {
    const { setUp, run, config } = yield* makeBotWorld
    setUp("files.enabled = true", "voice_transcription = true")
    const before = config()
    const { code, stdout } = yield* run(["doctor"], { env: { ACME_API_KEY: "hush-hush", OPENAI_API_KEY: "hush-hush" } })
    expect(code).toBe(0)
    for (const line of ["token: ok (@fake_bot)", "chat: ok", "voice: ok", "engine scripted: ok (4.5, signed in)"])
      expect(stdout).toContain(`- ${line}`)
    expect(stdout).toMatch(/plugins: warning[\s\S]*environment: warning \(Withheld: ACME_API_KEY from scripted\./)
    expect(stdout).not.toContain("hush")
    expect(config()).toBe(before)
  }),
)

it.scopedLive("doctor exits 1 and names each fault", () =>
  Effect.gen(function* () {
    const { setUp, run } = yield* makeBotWorld
    const errors = (env = {}) =>
      Effect.map(run(["doctor"], { env }), ({ code, stdout }) => [
        code,
        ...(stdout.match(/(?<=^- )[\w ]+(?=: error)/gm) ?? []),
      ])
    expect(yield* errors()).toEqual([1, "config", "engine codex"])
    setUp("topics.enabled = true", "voice_transcription = true")
    const elsewhere = { UNTETHER__CHAT_ID: "5", UNTETHER__DEFAULT_ENGINE: "pi" }
    expect(yield* errors(elsewhere)).toEqual([1, "chat", "topics", "voice", "engine pi"])
    expect(yield* errors({ UNTETHER__BOT_TOKEN: "1:wrong" })).toEqual([1, "token", "voice"])
    setUp('session_mode = "loud"')
    expect(yield* errors()).toEqual([1, "config"])
  }),
)
