import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { defineEngine } from "@untether/core"
import { Effect, Either, Schema } from "effect"
import { onTestFinished } from "vitest"
import { type LoadOptions, loadTable } from "../src/load.ts"
import { parseToml } from "../src/read.ts"

const engine = (id: string, fields: Schema.Struct.Fields, modes = {}) =>
  defineEngine({
    id,
    title: id,
    capabilities: { levels: ["edits"] },
    modes,
    options: Schema.make<unknown>(Schema.Struct(fields).ast),
    make: () => Effect.dieMessage("Loading a config starts no engine"),
  })

const word = Schema.optional(Schema.String)
const words = Schema.optional(Schema.Array(Schema.String))
const flag = Schema.optionalWith(Schema.Boolean, { default: () => false })

export const engines = [
  engine(
    "claude",
    {
      ...{ model: word, permission_mode: word, allowed_tools: words, extra_args: words },
      ...{ dangerously_skip_permissions: flag, use_api_billing: flag },
    },
    { auto: "auto" },
  ),
  engine("codex", { profile: word, extra_args: words }),
  engine("opencode", { model: word }),
  engine("pi", { model: word, provider: word, extra_args: words }),
  engine("gemini", { model: word, skip_trust: flag }),
  engine("amp", { model: word, mode: word, dangerously_allow_all: flag, stream_json_input: flag }),
]

const folder = new URL("samples/", import.meta.url)
export const sampleNames = readdirSync(folder)
export const sample = (name: string) => readFileSync(new URL(name, folder), "utf8")

export const BOT = '[transports.telegram]\nbot_token = "100000:FAKE-token"\nchat_id = 7\n'
export const PATH = "/etc/bot/untether.toml"

type Extras = Partial<LoadOptions>

const attempt = (text: string, { env, ...rest }: Extras = {}) =>
  Either.flatMap(parseToml(text, PATH), (table) =>
    loadTable(table, PATH, { engines, env: { HOME: "/home/me", ...env }, ...rest }),
  )

export const load = (text: string, extras?: Extras) => Either.getOrThrowWith(attempt(text, extras), (error) => error)
export const refusal = (text: string, extras?: Extras) => Either.getOrThrow(Either.flip(attempt(text, extras))).message

export const scratchFolder = () => {
  const made = realpathSync(mkdtempSync(join(tmpdir(), "untether-config-")))
  onTestFinished(() => rmSync(made, { recursive: true, force: true }))
  return made
}

export const scratchFile = (content?: string | Buffer) => {
  const path = join(scratchFolder(), "untether.toml")
  if (content !== undefined) writeFileSync(path, content)
  return path
}
