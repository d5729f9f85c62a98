import type { Config } from "@untether/config"
import { type Engine, isInstalled } from "@untether/core"
import { Effect } from "effect"
import { runnerFor } from "../runner.ts"
import { trySandbox } from "../sandbox.ts"
import { Shell } from "../shell.ts"
import { error, ok, warning } from "./finding.ts"

/** A sandbox that does not work is an error only where the config has chosen it for that engine. */
export const sandboxFindings = Effect.fnUntraced(function* (
  engines: ReadonlyArray<Engine>,
  config: Config,
  configPath: string,
) {
  const { env } = yield* Shell
  const tried = yield* Effect.forEach(
    engines.filter((engine) => isInstalled(engine, env.PATH)),
    (engine) => Effect.map(trySandbox(runnerFor(engine, config, configPath)), (state) => ({ id: engine.id, state })),
    { concurrency: "unbounded" },
  )
  const working = tried.flatMap(({ id, state }) => (state === "works" ? [id] : []))
  const failing = tried.flatMap(({ id, state }) => {
    const chosen = (config.engines[id]?.permissions ?? config.permissions) === "sandbox"
    return typeof state === "string" ? [] : [(chosen ? error : warning)(`sandbox ${id}`, state.problem)]
  })
  return [...(working.length > 0 ? [ok("sandbox", `works for ${working.join(", ")}`)] : []), ...failing]
})
