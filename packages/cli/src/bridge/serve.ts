import { basename, join } from "node:path"
import { startBridge } from "@untether/bridge/bridge"
import { secretsOf } from "@untether/bridge/config/config"
import { Configuration } from "@untether/bridge/config/configuration"
import { Lifecycle } from "@untether/bridge/lifecycle/lifecycle"
import { holdLock } from "@untether/bridge/lifecycle/lock"
import { withSettings } from "@untether/bridge/plugin"
import { Setup } from "@untether/bridge/setup"
import { acpEngine } from "@untether/engines"
import { Context, Effect, Layer, Redacted, Ref, Stream } from "effect"
import type { Installation } from "../installation.ts"
import { Shell } from "../shell.ts"
import { configure, type Overrides } from "./configure.ts"
import { isSupervised, notifySystemd } from "./supervisor.ts"
import { chooseTransport } from "./transports.ts"

/** Runs the bridge until it has drained, and says whether it is to come back. */
export const serve = Effect.fnUntraced(function* (
  found: Installation,
  flags: Overrides & { readonly finalNotify: boolean },
) {
  const shell = yield* Shell
  const { version, env, cwd, conceal, onFirstSignal } = shell
  const { engines, configuration } = yield* configure(found, flags)
  const config = yield* configuration.current
  const concealSecrets = Effect.flatMap(configuration.current, (now) => conceal(secretsOf(now)))
  yield* concealSecrets
  yield* Effect.forkScoped(Stream.runForEach(configuration.changes, () => concealSecrets))
  const warnings = found.plugins.flatMap(({ problems }) => problems)
  yield* Effect.forEach([...(yield* configuration.warnings), ...warnings], (warning) => Effect.logWarning(warning))

  const plugins = found.plugins.map(({ plugin }) => plugin)
  const transport = yield* chooseTransport(
    configuration,
    plugins.flatMap(({ transports = [] }) => transports),
  )
  const token =
    config.transport === "telegram" && config.telegram ? Redacted.value(config.telegram.bot_token) : undefined
  yield* holdLock(join(configuration.folder, basename(configuration.path)), token)

  const outside = (yield* Layer.build(transport.layer)).pipe(
    Context.add(Configuration, configuration),
    Context.add(Setup, { version, engines, acp: acpEngine, directory: cwd, env, finalNotify: flags.finalNotify }),
  )
  const commands = plugins.flatMap(({ commands = [] }) => commands.map(withSettings))
  const features = plugins.flatMap(({ features = [] }) => features)
  const bridge = yield* Effect.provide(startBridge({ commands, features, warnings }), outside)

  // A signal overrules a restart that is under way.
  const signalled = yield* Ref.make(false)
  const farewell = Effect.logInfo("Stopping once the runs have finished. Signal again to stop at once.")
  yield* onFirstSignal(Effect.all([Ref.set(signalled, true), farewell, bridge.stop], { discard: true }))
  yield* Effect.logInfo(`untether ${version} is ready on ${config.transport}, with ${config.default_engine}.`)
  yield* transport.announce
  yield* notifySystemd("READY=1")

  const asked = Context.get(bridge.services, Lifecycle).ending
  // systemd would kill a service that said it was stopping and then restarted itself.
  const leaving = Effect.map(asked, (how) => how === "stop" || isSupervised(shell))
  const [ended] = yield* Effect.all([bridge.ended, Effect.whenEffect(notifySystemd("STOPPING=1"), leaving)], {
    concurrency: 2,
  })
  const ending = (yield* signalled) ? "stop" : ended
  if (ending === "restart") yield* transport.handOver
  return ending
})
