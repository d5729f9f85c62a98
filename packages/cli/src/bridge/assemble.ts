import { Setup } from "@untether/bridge"
import { Configuration, secretsOf } from "@untether/config"
import { acpEngine } from "@untether/engines"
import { Context, Effect, Stream } from "effect"
import type { Installation } from "../installation.ts"
import { Shell } from "../shell.ts"
import { configure, type Overrides } from "./configure.ts"
import { chooseTransport } from "./transports.ts"

export interface BridgeFlags extends Overrides {
  readonly finalNotify: boolean
}

/** What a bridge is made from. Nothing is locked, stored or connected yet. */
export const assemble = Effect.fnUntraced(function* (found: Installation, flags: BridgeFlags) {
  const { version, env, cwd, conceal } = yield* Shell
  const { engines, configuration } = yield* configure(found, flags)
  const concealSecrets = Effect.flatMap(configuration.current, (now) => conceal(secretsOf(now)))
  yield* concealSecrets
  yield* Effect.forkScoped(Stream.runForEach(configuration.changes, () => concealSecrets))
  const warnings = found.plugins.flatMap(({ problems }) => problems)
  yield* Effect.forEach([...(yield* configuration.warnings), ...warnings], (warning) => Effect.logWarning(warning))

  const transport = yield* chooseTransport(
    configuration,
    found.plugins.flatMap(({ plugin }) => plugin.transports ?? []),
  )
  const setup = { version, engines, acp: acpEngine, directory: cwd, env, finalNotify: flags.finalNotify }
  const services = Context.add(Context.make(Configuration, configuration), Setup, setup)
  return { configuration, config: yield* configuration.current, warnings, transport, services }
})
