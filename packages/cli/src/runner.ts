import { enginesOf, runnerOptions } from "@untether/bridge"
import { type Config, privatePaths } from "@untether/config"
import { type Engine, makeRunner } from "@untether/core"
import { acpEngine } from "@untether/engines"
import { Effect } from "effect"
import type { Installation } from "./installation.ts"
import { Shell } from "./shell.ts"

/** The installation's engines, and the ACP agents that the config declares. */
export const enginesFor = ({ engines }: Installation, config: Config) => enginesOf({ engines, acp: acpEngine }, config)

/** An engine as the bridge would configure it. */
export const runnerFor = (engine: Engine, config: Config, configPath: string) =>
  Effect.flatMap(Shell, ({ env }) =>
    makeRunner(engine, { ...runnerOptions(config, engine), env, guarded: privatePaths(configPath, env) }),
  )
