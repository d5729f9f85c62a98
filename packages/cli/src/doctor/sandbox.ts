import type { Config } from "@untether/config"
import type { Engine } from "@untether/core"
import { Effect } from "effect"
import { trySandbox } from "../sandbox.ts"
import { error, ok, warning } from "./finding.ts"
import type { Site } from "./site.ts"

/** A sandbox that does not work is an error only where the config has chosen it for that engine. */
export const sandboxFindings = Effect.fnUntraced(function* (
  engines: ReadonlyArray<Engine>,
  { suffix, has, runner }: Site,
  config: Config,
) {
  const tried = yield* Effect.forEach(
    engines.filter(has),
    (engine) => Effect.map(trySandbox(runner(engine)), (state) => ({ id: engine.id, state })),
    { concurrency: "unbounded" },
  )
  const working = tried.flatMap(({ id, state }) => (state === "works" ? [id] : []))
  const failing = tried.flatMap(({ id, state }) => {
    const chosen = (config.engines[id]?.permissions ?? config.permissions) === "sandbox"
    return typeof state === "string" ? [] : [(chosen ? error : warning)(`sandbox ${id}${suffix}`, state.problem)]
  })
  return [...(working.length > 0 ? [ok(`sandbox${suffix}`, `works for ${working.join(", ")}`)] : []), ...failing]
})
