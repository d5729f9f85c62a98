import type { Config } from "@untether/config"
import { type Engine, isInstalled, type Runner } from "@untether/core"
import { Effect, type Scope } from "effect"
import { runnerFor } from "../runner.ts"
import { Shell } from "../shell.ts"

/** A machine whose engines are being checked. */
export interface Site {
  /** Follows the name of each check. It is empty for this machine. */
  readonly suffix: string
  readonly has: (engine: Engine) => boolean
  /** Only the trouble of an engine that runs there by default is an error. */
  readonly needs: (engine: Engine) => boolean
  readonly runner: (
    engine: Engine,
  ) => Effect.Effect<Pick<Runner, "inspect" | "checkSandbox">, unknown, Shell | Scope.Scope>
}

/** A bridge whose projects are all on other machines needs no engine of its own. */
const runsHere = ({ machines, projects }: Config) =>
  Object.keys(machines).length === 0 || Object.values(projects).some(({ machine }) => machine === undefined)

export const thisMachine = (config: Config, configPath: string) =>
  Effect.map(
    Shell,
    ({ env }): Site => ({
      suffix: "",
      has: (engine) => isInstalled(engine, env.PATH),
      needs: ({ id }) => id === config.default_engine && runsHere(config),
      runner: (engine) => runnerFor(engine, config, configPath),
    }),
  )
