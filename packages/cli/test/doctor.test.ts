import { basename } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { mockServer } from "../../features/test/net/mock.ts"
import { makeBotWorld, makeWorld } from "./world.ts"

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
    expect(stdout).toContain("- sandbox: ok (works for scripted)")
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

it.scopedLive("doctor finds a leftover webhook, and a group that privacy mode keeps from the bot", () =>
  Effect.gen(function* () {
    const { run, configure } = yield* makeWorld
    const results: Record<string, object> = {
      getMe: { id: 7, username: "a_bot", can_read_all_group_messages: false },
      getWebhookInfo: { url: "https://hooks.example.com/hush" },
      getChat: { id: -5, type: "supergroup" },
      getChatMember: { status: "member" },
    }
    const { port } = yield* mockServer(({ url }) => ({
      body: JSON.stringify({ ok: true, result: results[basename(url)] }),
    }))
    const keys = [
      'bot_token = "7:a"',
      "chat_id = -5",
      "allowed_user_ids = [1]",
      `api_base_url = "http://127.0.0.1:${port}"`,
    ]
    configure("[transports.telegram]", ...keys, "voice_transcription = true", 'voice_transcription_model = "whisper-1"')
    const { stdout } = yield* run(["doctor"])
    expect(stdout).toMatch(/webhook: error .*hooks\.example\.com\. .*privacy mode: error .* in -5\./s)
    expect(stdout).toMatch(/config: warning .*whisper-1.*26 February 2027/)
    expect(stdout).not.toContain("hush")
    results.getChatMember = { status: "administrator" }
    expect((yield* run(["doctor"])).stdout).toContain("privacy mode: ok")
  }),
)

it.scopedLive("doctor warns of a sandbox that does not work, and fails once that level is chosen", () =>
  Effect.gen(function* () {
    const { setUp, run, program } = yield* makeBotWorld
    setUp()
    program("codex", "exit 1")
    expect((yield* run(["doctor"])).stdout).toContain("- sandbox codex: warning")
    const { code, stdout } = yield* run(["doctor"], { env: { UNTETHER__PERMISSIONS: "sandbox" } })
    expect([code, stdout]).toEqual([1, expect.stringContaining("- sandbox codex: error")])
  }),
)
