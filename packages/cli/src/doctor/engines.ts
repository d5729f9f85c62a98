import { problem, runnerOptions } from "@untether/bridge"
import type { Config } from "@untether/config"
import {
  describeCause,
  type Engine,
  engineEnvironment,
  type Inspection,
  isInstalled,
  notInstalled,
} from "@untether/core"
import { Effect } from "effect"
import { runnerFor } from "../runner.ts"
import { Shell } from "../shell.ts"
import { error, ok, warning } from "./finding.ts"

const PROVIDER_KEY =
  /_(API_KEY|API_TOKEN|AUTH_TOKEN|OAUTH_TOKEN)$|^(AWS_SECRET_ACCESS_KEY|AWS_BEARER_TOKEN_BEDROCK|HF_TOKEN)$/
const OUR_OWN = /^(UNTETHER|TAKOPI)__/i

/** Only the default engine's trouble stops the bridge, so only that is an error. */
const examine = Effect.fnUntraced(function* (engine: Engine, config: Config, configPath: string) {
  const check = `engine ${engine.id}`
  const isDefault = engine.id === config.default_engine
  const trouble = isDefault ? error : warning
  if (!isInstalled(engine, (yield* Shell).env.PATH))
    return isDefault ? error(check, notInstalled(engine).message) : ok(check, "not installed")
  return yield* runnerFor(engine, config, configPath).pipe(
    Effect.flatMap(({ inspect }) => inspect ?? Effect.succeed<Inspection>({ login: "unknown" })),
    Effect.timeoutFail({ duration: "8 seconds", onTimeout: () => problem("It did not answer. Try it in a terminal.") }),
    Effect.scoped,
    Effect.matchCause({
      onFailure: (cause) => trouble(check, describeCause(cause)),
      onSuccess: ({ version = "installed", login }) =>
        login === "signed out"
          ? warning(check, `${version}, signed out. Run \`${engine.binary}\` in a terminal and sign in.`)
          : ok(check, `${version}, ${login === "unknown" ? "login not known" : login}`),
    }),
  )
})

export const engineFindings = Effect.fnUntraced(function* (
  engines: ReadonlyArray<Engine>,
  config: Config,
  configPath: string,
) {
  const { env } = yield* Shell
  const findings = yield* Effect.forEach(engines, (engine) => examine(engine, config, configPath), {
    concurrency: "unbounded",
  })
  const keys = Object.keys(env).filter((name) => PROVIDER_KEY.test(name) && !OUR_OWN.test(name))
  const installed = engines.filter((engine) => isInstalled(engine, env.PATH))
  const withheld = keys.sort().flatMap((name) => {
    const from = installed.filter(
      (engine) => !(name in engineEnvironment(env, engine.environment, runnerOptions(config, engine).allow)),
    )
    return from.length > 0 ? [`${name} from ${from.map(({ id }) => id).join(", ")}`] : []
  })
  const advice = `Withheld: ${withheld.join("; ")}. To pass one on, list it in \`security.env_extra_allow\`.`
  return [...findings, withheld.length > 0 ? warning("environment", advice) : ok("environment", "no key is withheld")]
})
