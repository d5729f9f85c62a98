import { join } from "node:path"
import type { EngineEnvironment } from "@untether/core"
import { Effect, Record, Schema } from "effect"
import { DOLLAR_NAME, namesIn, valuesUnder } from "../configured-variables.ts"
import { keyed, lenient } from "../fields.ts"
import { textIn } from "../files.ts"

import { configFolder } from "./about.ts"

const CLOUDS = Object.entries({
  CLAUDE_CODE_USE_BEDROCK: /^AWS_/,
  CLAUDE_CODE_USE_VERTEX: /^(CLOUD_ML_REGION$|VERTEX_REGION_|GCLOUD_PROJECT$|CLOUDSDK_)/,
  CLAUDE_CODE_USE_FOUNDRY: /^AZURE_/,
  CLAUDE_CODE_ENABLE_TELEMETRY: /^OTEL_/,
})

const isSwitchedOn: NonNullable<EngineEnvironment["keeps"]> = (name, all) =>
  CLOUDS.some(([use, names]) => /^(1|true|yes|on)$/i.test(all[use] ?? "") && names.test(name))

/** Its settings that have no prefix of their own. */
const SETTINGS =
  /^(API_TIMEOUT_MS|BASH_(DEFAULT|MAX)_TIMEOUT_MS|BASH_MAX_OUTPUT_LENGTH|MAX_THINKING_TOKENS|ENABLE_TOOL_SEARCH|USE_BUILTIN_RIPGREP|SLASH_COMMAND_TOOL_CHAR_BUDGET)$/

const decodeSettings = lenient(Schema.parseJson(Schema.Struct({ env: keyed(Schema.Unknown) })))
const decodeJson = lenient(Schema.parseJson())

export const environment: EngineEnvironment = {
  prefixes: ["ANTHROPIC_"],
  keeps: (name, all) => SETTINGS.test(name) || isSwitchedOn(name, all),
  configured: Effect.fnUntraced(function* (place) {
    const files = [
      join(configFolder(place), "settings.json"),
      join(place.env.CLAUDE_CONFIG_DIR ?? place.home, ".claude.json"),
    ]
    const [settings = "", state = ""] = yield* Effect.forEach(files, textIn, { concurrency: "unbounded" })
    const set = Record.map(decodeSettings(settings)?.env ?? {}, String)
    // The rest of that file is large, and can hold old prompts.
    const servers = state.includes("${") ? JSON.stringify(valuesUnder(decodeJson(state), ["mcpServers"])) : ""
    const helper = JSON.stringify(valuesUnder(decodeJson(settings), ["apiKeyHelper"]))
    const names = namesIn(servers + helper, DOLLAR_NAME)
    return (name) => names.includes(name) || isSwitchedOn(name, set)
  }),
}
