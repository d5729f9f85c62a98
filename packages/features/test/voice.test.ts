import { describe, expect, it } from "@effect/vitest"
import { type Table, voiceModel, voiceModelNotice } from "@untether/config"
import { makeTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { type MockReply, mockServer, withNetwork } from "./net/mock.ts"

const note = {
  attachments: [{ kind: "voice", name: "a.oga", mimeType: "audio/ogg", bytes: Buffer.from("OggS") }],
} as const
const heard = (text: string) => ({ body: JSON.stringify({ text }) })

const start = Effect.fnUntraced(function* (reply: MockReply, keys: Table = {}, host = "127.0.0.1", env = {}) {
  const { port, seen } = yield* mockServer(() => reply)
  const endpoint = host ? { voice_transcription_base_url: `http://${host}:${port}/v1/` } : {}
  const world = yield* makeTestBridge({ chat: { voice_transcription: true, ...endpoint, ...keys }, setup: { env } })
  yield* withNetwork([])(world.start)
  return { ...world, seen }
})

describe("a voice note", () => {
  it.scoped("is echoed and run as if typed, by a local service that needs no key", () =>
    Effect.gen(function* () {
      const { ask, chat, agent, seen } = yield* start(heard(" /app fix it "), { voice_transcription_language: "EN" })
      yield* ask("", note)
      yield* chat.waitFor("🎙 /app fix it")
      expect(agent.turns[0]?.prompt.text).toBe("(voice transcribed) fix it")
      expect(seen[0]?.url).toBe("/v1/audio/transcriptions")
      expect(seen[0]?.headers.authorization).toBeUndefined()
      expect(seen[0]?.body).toMatch(/gpt-4o-mini-transcribe.*"language"\s+en.*filename="voice\.ogg".*OggS/s)
    }),
  )

  it.scoped("gives gpt-transcribe its hint as a list", () =>
    Effect.gen(function* () {
      const keys = { voice_transcription_model: "gpt-transcribe", voice_transcription_language: "de" }
      const { ask, seen } = yield* start(heard("hallo"), keys)
      yield* ask("", note)
      expect(seen[0]?.body).toMatch(/name="languages\[\]"\s+de/)
    }),
  )

  it.each([
    [undefined, undefined, "gpt-transcribe", false],
    ["https://api.openai.com/v1", undefined, "gpt-transcribe", false],
    [undefined, "gpt-4o-mini-transcribe", "gpt-4o-mini-transcribe", true],
    ["http://localhost:8000/v1", undefined, "gpt-4o-mini-transcribe", false],
    ["http://localhost:8000/v1", "whisper-1", "whisper-1", false],
  ])("for %s, with the model %s, goes to %s", (url, named, model, isRetired) => {
    const chat = { voice_transcription_base_url: url, voice_transcription_model: named }
    expect([voiceModel(chat), voiceModelNotice(chat) !== undefined]).toEqual([model, isRetired])
  })

  it.scoped("that was forwarded stays material, and OpenAI's key goes to no other service", () =>
    Effect.gen(function* () {
      const keys = { voice_show_transcription: false, voice_transcription_url_allowlist: ["127.0.0.0/8"] }
      const { ask, command, agent, seen } = yield* start(heard("/new"), keys, "gpu.test", { OPENAI_API_KEY: "sk-1" })
      expect((yield* command("", { ...note, forwardedFrom: "a channel" })).text).toMatch(/^📎 Kept/)
      yield* ask("sum up")
      expect(agent.turns[0]?.prompt).toMatchObject({
        text: "sum up\n\n[Forwarded from a channel]\n> /new",
        literal: true,
      })
      expect(seen[0]?.headers.authorization).toBeUndefined()
    }),
  )

  it.scoped("goes to another service with that service's own key", () =>
    Effect.gen(function* () {
      const { ask, seen } = yield* start(heard("hi"), { voice_transcription_api_key: "own-key" }, "127.0.0.1", {
        OPENAI_API_KEY: "sk-1",
      })
      yield* ask("", note)
      expect(seen[0]?.headers.authorization).toBe("Bearer own-key")
    }),
  )

  const refusals: ReadonlyArray<readonly [string, MockReply, Table, string?]> = [
    ["switched off", {}, { voice_transcription: false }],
    ["over the limit of 2 B", {}, { voice_max_bytes: 2 }],
    ["need a key", {}, {}, ""],
    ["voice_transcription_url_allowlist", {}, {}, "gpu.test"],
    ["HTTP 401. Check voice_transcription_api_key", { status: 401 }, { voice_transcription_api_key: "wrong" }],
    ["HTTP 404. Check voice_transcription_base_url", { status: 404 }, {}],
    ["HTTP 503. Send it again", { status: 503 }, {}],
    ["did not answer with a transcript", { body: "<html>" }, {}],
    ["No words were heard", heard(" "), {}],
  ]
  for (const [told, reply, keys, host] of refusals)
    it.scoped(`starts no run when the answer is: ${told}`, () =>
      Effect.gen(function* () {
        const { command, agent } = yield* start(reply, keys, host)
        expect((yield* command("", note)).text).toContain(told)
        expect(agent.turns).toEqual([])
      }),
    )
})
