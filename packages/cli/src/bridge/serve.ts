import { basename, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import { startBot } from "@untether/bot"
import { holdLock, Lifecycle, Setup, withSettings } from "@untether/bridge"
import { Context, Deferred, Effect, Either, Layer, Redacted } from "effect"
import type { Installation } from "../installation.ts"
import { Shell } from "../shell.ts"
import { assemble, type BridgeFlags } from "./assemble.ts"
import { notifySystemd } from "./supervisor.ts"
import { tryRestart } from "./trial.ts"

/** Runs the bridge until it has drained, and says whether it is to come back, which would be with `args`. */
export const serve = Effect.fnUntraced(function* (
  found: Installation,
  flags: BridgeFlags,
  args: ReadonlyArray<string>,
) {
  const { version, onFirstSignal, outliveStrayErrors } = yield* Shell
  const { configuration, config, warnings, transport, services } = yield* assemble(found, flags)
  const token =
    config.transport === "telegram" && config.telegram ? Redacted.value(config.telegram.bot_token) : undefined
  yield* holdLock(join(configuration.folder, basename(configuration.path)), token)

  const plugins = found.plugins.map(({ plugin }) => plugin)
  const commands = plugins.flatMap(({ commands = [] }) => commands.map(withSettings))
  const features = plugins.flatMap(({ features = [] }) => features)
  const trial = Effect.provide(
    tryRestart(found, args),
    Context.pick(Shell, FileSystem)(yield* Effect.context<Shell | FileSystem>()),
  )
  const outside = Context.merge(yield* Layer.build(transport.layer), services).pipe(
    Context.add(Setup, { ...Context.get(services, Setup), tryRestart: trial }),
  )
  const signalled = yield* Deferred.make<void>()

  const runBridge = Effect.fnUntraced(function* (notes: ReadonlyArray<string>) {
    const options = { commands, features, warnings: [...warnings, ...notes] }
    const bridge = yield* Effect.provide(startBot(options), outside)
    yield* outliveStrayErrors
    const farewell = Effect.logInfo("Stopping once the runs have finished. Signal again to stop at once.")
    yield* onFirstSignal(Effect.all([Deferred.succeed(signalled, undefined), farewell], { discard: true }))
    yield* Effect.logInfo(`untether ${version} is ready on ${config.transport}, with ${config.default_engine}.`)
    yield* transport.announce
    yield* notifySystemd("READY=1")

    yield* Effect.forkScoped(Effect.zipRight(signalled, bridge.stop))
    // Not for a restart: systemd would kill a service that said it was stopping and then stayed.
    const stopping = Effect.map(Context.get(bridge.services, Lifecycle).ending, (how) => how === "stop")
    return yield* Effect.zipLeft(bridge.ended, Effect.whenEffect(notifySystemd("STOPPING=1"), stopping), {
      concurrent: true,
    })
  }, Effect.scoped)

  for (let notes: ReadonlyArray<string> = []; ; ) {
    if ((yield* runBridge(notes)) === "stop") return "stop"
    // Tried again, since the runs that were let finish may have changed the config or the installation.
    const tried = yield* Effect.raceFirst(Effect.either(trial), Effect.as(signalled, Either.void))
    // A signal overrules a restart that is under way.
    if (yield* Deferred.isDone(signalled)) return "stop"
    if (Either.isRight(tried)) return yield* Effect.as(transport.handOver, "restart" as const)
    const note = `The restart was called off, and this is the bridge as it was. ${tried.left.message}`
    yield* Effect.logWarning(note)
    notes = [note]
  }
})
