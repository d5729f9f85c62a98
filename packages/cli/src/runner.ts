import { runnerOptions } from "@untether/bridge"
import { type Config, privatePaths } from "@untether/config"
import { type Engine, makeRunner } from "@untether/core"
import { Effect } from "effect"
import { Shell } from "./shell.ts"

/** An engine as the bridge would configure it. */
export const runnerFor = (engine: Engine, config: Config, configPath: string) =>
  Effect.flatMap(Shell, ({ env }) =>
    makeRunner(engine, { ...runnerOptions(config, engine), env, guarded: privatePaths(configPath, env) }),
  )
