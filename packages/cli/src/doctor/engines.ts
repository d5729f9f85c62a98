import { problem, runnerOptions } from "@untether/bridge"
import type { Config, Environment } from "@untether/config"
import {
  describeCause,
  type Engine,
  engineEnvironment,
  type Inspection,
  isInstalled,
  notInstalled,
} from "@untether/core"
import { Effect } from "effect"
import { error, ok, warning } from "./finding.ts"
import type { Site } from "./site.ts"

const PROVIDER_KEY =
  /_(API_KEY|API_TOKEN|AUTH_TOKEN|OAUTH_TOKEN)$|^(AWS_SECRET_ACCESS_KEY|AWS_BEARER_TOKEN_BEDROCK|HF_TOKEN)$/
const OUR_OWN = /^(UNTETHER|TAKOPI)__/i

const examine = Effect.fnUntraced(function* (engine: Engine, { suffix, has, needs, runner }: Site) {
  const check = `engine ${engine.id}${suffix}`
  if (!has(engine)) return needs(engine) ? error(check, notInstalled(engine).message) : ok(check, "not installed")
  return yield* runner(engine).pipe(
    Effect.flatMap(({ inspect }) => inspect ?? Effect.succeed<Inspection>({ login: "unknown" })),
    Effect.timeoutFail({ duration: "8 seconds", onTimeout: () => problem("It did not answer. Try it in a terminal.") }),
    Effect.scoped,
    Effect.matchCause({
      onFailure: (cause) => (needs(engine) ? error : warning)(check, describeCause(cause)),
      onSuccess: ({ version = "installed", login }) =>
        login === "signed out"
          ? warning(check, `${version}, signed out. Run \`${engine.binary}\` in a terminal${suffix} and sign in.`)
          : ok(check, `${version}, ${login === "unknown" ? "login not known" : login}`),
    }),
  )
})

export const engineFindings = (engines: ReadonlyArray<Engine>, site: Site) =>
  Effect.forEach(engines, (engine) => examine(engine, site), { concurrency: "unbounded" })

export const environmentFinding = (engines: ReadonlyArray<Engine>, config: Config, env: Environment) => {
  const keys = Object.keys(env).filter((name) => PROVIDER_KEY.test(name) && !OUR_OWN.test(name))
  const installed = engines.filter((engine) => isInstalled(engine, env.PATH))
  const withheld = keys.sort().flatMap((name) => {
    const from = installed.filter(
      (engine) => !(name in engineEnvironment(env, engine.environment, runnerOptions(config, engine).allow)),
    )
    return from.length > 0 ? [`${name} from ${from.map(({ id }) => id).join(", ")}`] : []
  })
  const advice = `Withheld: ${withheld.join("; ")}. To pass one on, list it in \`security.env_extra_allow\`.`
  return withheld.length > 0 ? warning("environment", advice) : ok("environment", "no key is withheld")
}
