import { basename, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import { startBotOn } from "@untether/bot"
import { holdLock, Lifecycle, problem, Setup, withSettings } from "@untether/bridge"
import { Links, Machine } from "@untether/machine"
import { Context, Deferred, Effect, Either, Exit, Layer, Option, Redacted } from "effect"
import type { Installation } from "../installation.ts"
import { LAUNCHD_DRAIN } from "../service/launchd.ts"
import { Shell } from "../shell.ts"
import { serveControl, workerFolderOf } from "../worker/control.ts"
import { connectToWorker } from "../worker/launch.ts"
import { linksOf } from "../worker/links.ts"
import { findScopeCommand } from "../worker/systemd-scope.ts"
import { assemble, type BridgeFlags } from "./assemble.ts"
import { controlOf } from "./control.ts"
import { isSupervised, notifySystemd } from "./supervisor.ts"
import { tryRestart } from "./trial.ts"

/** What a worker is started through, and whether a supervisor can be left to restart the bridge without ending it. */
const supervision = Effect.gen(function* () {
  const shell = yield* Shell
  if (!isSupervised(shell)) return { through: [], exitsToRestart: false }
  // launchd ends only the job's process group, which a worker leaves.
  if (shell.platform === "darwin") return { through: [], exitsToRestart: true, drainAtStop: LAUNCHD_DRAIN }
  const scope = yield* findScopeCommand
  if (Option.isNone(scope))
    yield* Effect.logWarning(
      "`systemd-run --user --scope` does not work here, so a crash of the bridge will end its runs.",
    )
  return { through: Option.getOrElse(scope, () => []), exitsToRestart: Option.isSome(scope) }
})

/** Runs the bridge until it has ended. It says whether this process must start it again, which would be with `args`. */
export const serve = Effect.fnUntraced(function* (
  found: Installation,
  flags: BridgeFlags,
  args: ReadonlyArray<string>,
) {
  const { version, onFirstSignal, outliveStrayErrors } = yield* Shell
  const { configuration, config, warnings, transport, services } = yield* assemble(found, flags)
  const token = config.telegram && Redacted.value(config.telegram.bot_token)
  yield* holdLock(
    join(configuration.folder, basename(configuration.path)),
    config.transport === "telegram" ? token : undefined,
  )

  const plugins = found.plugins.map(({ plugin }) => plugin)
  const commands = plugins.flatMap(({ commands = [] }) => commands.map(withSettings))
  const features = plugins.flatMap(({ features = [] }) => features)
  const folder = workerFolderOf(configuration)
  const { through, exitsToRestart, drainAtStop } = yield* supervision
  const client = yield* connectToWorker(found, { folder, token, through })
  // A second signal. After a failure the worker stays, with its runs, for the bridge's next start.
  yield* Effect.addFinalizer((exit) => (Exit.isInterrupted(exit) ? client.shutDown : Effect.void))

  /** The code that a restart would run can follow this worker's turns. If not, they are let finish first. */
  let handsOver = true
  const machine = Machine.of({
    ...client.machine,
    get outlivesBridge() {
      return handsOver
    },
  })
  const trial = tryRestart(found, args).pipe(
    Effect.andThen(({ sameProtocol }) => {
      handsOver = sameProtocol
    }),
    Effect.provide(Context.pick(Shell, FileSystem)(yield* Effect.context<Shell | FileSystem>())),
  )
  const outside = Context.merge(yield* Layer.build(transport.layer), services).pipe(
    Context.add(Setup, { ...Context.get(services, Setup), tryRestart: trial, drainAtStop }),
    Context.add(Links, yield* linksOf(folder, token)),
  )
  const signalled = yield* Deferred.make<void>()

  const runBridge = Effect.fnUntraced(function* (notes: ReadonlyArray<string>) {
    const options = { commands, features, warnings: [...warnings, ...notes] }
    const bridge = yield* Effect.provide(startBotOn(Effect.succeed(machine), options), outside)
    const lifecycle = Context.get(bridge.services, Lifecycle)
    const refusal = (why: string) => problem(`The bridge was not restarted, as it would not have come back. ${why}`)
    const restart = Effect.gen(function* () {
      if (yield* lifecycle.isEnding) return yield* problem("The bridge is already restarting or stopping.")
      yield* Effect.mapError(trial, ({ message }) => refusal(message))
      yield* lifecycle.end("restart")
    })
    yield* serveControl(folder, yield* controlOf(bridge, restart))
    yield* outliveStrayErrors
    const farewell = Effect.logInfo("Stopping once the runs have finished. Signal again to stop at once.")
    yield* onFirstSignal(Effect.all([Deferred.succeed(signalled, undefined), farewell], { discard: true }))
    yield* Effect.logInfo(`untether ${version} is ready on ${config.transport}, with ${config.default_engine}.`)
    yield* transport.announce
    yield* notifySystemd("READY=1")

    yield* Effect.forkScoped(Effect.zipRight(signalled, bridge.stop))
    // Not for a restart: systemd would kill a service that said it was stopping and then stayed.
    const stopping = Effect.map(lifecycle.ending, (how) => how === "stop")
    return yield* Effect.zipLeft(bridge.ended, Effect.whenEffect(notifySystemd("STOPPING=1"), stopping), {
      concurrent: true,
    })
  }, Effect.scoped)

  const startsItself = !exitsToRestart
  for (let notes: ReadonlyArray<string> = []; (yield* runBridge(notes)) === "restart"; ) {
    if (handsOver) {
      // A signal overrules a restart that is under way, so the runs are taken up again, to be let finish.
      if (yield* Deferred.isDone(signalled)) continue
      return startsItself
    }
    // Tried again, since the runs that were let finish may have changed the config or the installation.
    const tried = yield* Effect.raceFirst(Effect.either(trial), Effect.as(signalled, Either.void))
    if (yield* Deferred.isDone(signalled)) break
    if (Either.isRight(tried)) return yield* Effect.as(client.shutDown, startsItself)
    const note = `The restart was called off, and this is the bridge as it was. ${tried.left.message}`
    yield* Effect.logWarning(note)
    notes = [note]
  }
  return yield* Effect.as(client.shutDown, false)
})
