import type { EngineEnvironment } from "@untether/core"
import { Effect, Predicate } from "effect"
import { allowing, valuesUnder } from "../configured-variables.ts"
import { filesIn } from "../files.ts"
import { codexHome, readToml } from "./about.ts"

/** Each holds a variable's name, or a list or table of names. */
const NAMING_KEYS = ["env_key", "bearer_token_env_var", "env_vars", "env_http_headers"]

const leaves = (value: unknown): ReadonlyArray<unknown> =>
  Predicate.isObject(value) ? Object.values(value).flatMap(leaves) : [value]

export const environment: EngineEnvironment = {
  prefixes: ["CODEX_"],
  configured: Effect.fnUntraced(function* (place) {
    // Profiles are files of their own.
    const tables = yield* Effect.allSuccesses((yield* filesIn(codexHome(place), "config.toml")).map(readToml))
    const under = (keys: ReadonlyArray<string>) => tables.flatMap((table) => valuesUnder(table, keys))
    return allowing(leaves(under(NAMING_KEYS)), under(["model_provider"]).includes("amazon-bedrock"))
  }),
}
