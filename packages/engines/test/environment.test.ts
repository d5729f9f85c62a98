import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "@effect/vitest"
import { capture, defineEngine, type Engine, eventsOf, makeHost, makeRunner } from "@untether/core"
import { Effect, Schema, Stream } from "effect"
import { acpEngine, amp, claude, codex, gemini, opencode, pi } from "../src/index.ts"
import { scratch } from "./support.ts"

const BOT_TOKEN = `123456789:${"a".repeat(35)}`
const NEVER_PASSED = { UNRELATED_SECRET: "x", BOT: BOT_TOKEN, UNTETHER__X: "x" }

const CODEX = `model_providers.acme = { env_key = "A", env_http_headers = { "X-Org" = "B" } }
model_provider = "amazon-bedrock"
# env_key = "UNRELATED_SECRET"
[mcp_servers.docs]
bearer_token_env_var = "C"
env_vars = ["D", "BOT", "UNTETHER__X"]
`
const dollar = (name: string) => `\${${name}}`

const CASES: ReadonlyArray<readonly [Engine, files: Record<string, string>, passed: string]> = [
  [
    codex,
    { ".codex/config.toml": CODEX, ".codex/work.config.toml": 'p.env_key = "E"' },
    "A B C D E AWS_PROFILE OPENAI_ORGANIZATION",
  ],
  [
    claude,
    {
      ".claude/settings.json": '{"env":{"CLAUDE_CODE_USE_BEDROCK":1}}',
      ".claude.json": JSON.stringify({
        mcpServers: { a: { env: { K: dollar("A") } } },
        history: [dollar("UNRELATED_SECRET")],
      }),
    },
    "A AWS_PROFILE API_TIMEOUT_MS BASH_MAX_TIMEOUT_MS MAX_THINKING_TOKENS REQUESTS_CA_BUNDLE",
  ],
  [opencode, { ".config/opencode/opencode.jsonc": '{\n// "{env:UNRELATED_SECRET}"\n"apiKey": "{env:A}" }' }, "A"],
  [pi, { ".pi/agent/models.json": '{"apiKey":"$A","other":{"apiKey":"B"}}' }, "A B HF_TOKEN COPILOT_GITHUB_TOKEN"],
  [gemini, { ".gemini/settings.json": `{"env":{"K":"${dollar("A")}"}}` }, "A"],
  [amp, { ".config/amp/settings.json": `{"token":"${dollar("A")}"}` }, "A"],
  [acpEngine("qwen", ["qwen"]), {}, "OPENAI_MODEL QWEN_CODE_MODE"],
]

for (const [engine, files, passed] of CASES)
  it.scopedLive(`${engine.id} gets its own settings and what its config names, and nothing else`, () =>
    Effect.gen(function* () {
      const HOME = yield* scratch
      const wanted = passed.split(" ")
      const host = makeHost(engine, {
        env: { HOME, ...NEVER_PASSED, ...Object.fromEntries(wanted.map((name) => [name, "x"])) },
      })
      // Written afterwards, since an edit must count from the next process.
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(HOME, name)), { recursive: true })
        writeFileSync(join(HOME, name), text)
      }
      const { stdout } = yield* capture(host, { command: "/usr/bin/env", args: [], cwd: HOME })
      const names = stdout.split("\n").map((line) => line.split("=")[0])
      expect(names).toEqual(expect.arrayContaining(wanted))
      expect(Object.keys(NEVER_PASSED).filter((name) => names.includes(name))).toEqual([])
    }),
  )

it.scopedLive("a failed login names the credentials that were withheld, but never the bot's token", () =>
  Effect.gen(function* () {
    const signedOut = eventsOf("mine").failed({ kind: "login", message: "No." })
    const engine = defineEngine({
      ...{ id: "mine", title: "Mine", capabilities: { levels: ["edits"] }, options: Schema.Struct({}) },
      make: () => Effect.succeed({ open: () => Effect.succeed({ run: () => Stream.succeed(signedOut) }) }),
    })
    const env = { ACME_API_KEY: "x", OPENAI_API_KEY: "x", EDITOR: "vi", TELEGRAM_TOKEN: BOT_TOKEN }
    const runner = yield* makeRunner(engine, { env })
    const events = yield* Stream.runCollect(runner.run({ prompt: "Hi", cwd: yield* scratch }))
    expect([...events].at(-1)).toMatchObject({ failure: { withheld: ["ACME_API_KEY"] } })
  }),
)
