import * as Command from "@effect/cli/Command"
import { preloadPolicy } from "@untether/core"
import { acpEngine, demo, ENGINES, preloadEngines } from "@untether/engines"
import { workerFolder } from "@untether/machine/wire"
import { preloadWorkspace, serveWorker } from "@untether/worker/daemon"
import { Effect, Schema } from "effect"
import { leaf, option } from "../command.ts"
import { quit, USAGE } from "../exit.ts"
import { startLogging } from "../logging.ts"
import { Shell } from "../shell.ts"

const options = {
  folder: option("folder", "path", "Where its socket, lock and secret are"),
  instance: option("instance", "id", "Its name in that folder"),
  build: option("build", "id", "What its bridge calls this code and environment"),
  plugins: option("plugins", "json", "The plugins whose engines it runs"),
  pluginsIn: option("plugins-in", "path", "The config's folder, where those are looked for"),
}

const Names = Schema.parseJson(Schema.Array(Schema.String))

const enginesOfPlugins = Effect.fnUntraced(function* (names: string, folder: string) {
  const { loadPlugins } = yield* Effect.promise(() => import("../plugins/load.ts"))
  const found = yield* loadPlugins({ enabled: yield* Schema.decode(Names)(names), folder })
  yield* Effect.forEach(
    found.flatMap(({ problems }) => problems),
    (problem) => Effect.logWarning(problem),
  )
  return found.flatMap(({ plugin }) => plugin.engines ?? [])
})

/** An upgrade replaces our files under a worker that still has turns to finish. The wait lets its first turn go first. */
const preload = (...installed: Parameters<typeof preloadEngines>) =>
  Effect.delay(
    Effect.promise(() => Promise.allSettled([preloadPolicy(), preloadEngines(...installed), preloadWorkspace()])),
    "1 second",
  )

/** It never reads the config, which holds the bot token. The bridge tells it what it needs. */
const run = Effect.fnUntraced(function* (flags: Command.Command.ParseConfig<typeof options>) {
  const { env, cwd, platform, outliveStrayErrors } = yield* Shell
  const { folder, instance, build, plugins, pluginsIn = cwd } = flags
  if (!folder || !build || !instance || !/^\w+$/.test(instance))
    return yield* quit(USAGE, "The bridge starts a worker when it needs one. Run `untether`.")
  yield* startLogging()
  yield* outliveStrayErrors
  const engines = [...ENGINES, demo, ...(plugins ? yield* enginesOfPlugins(plugins, pluginsIn) : [])]
  yield* Effect.forkScoped(preload(engines, env.PATH))
  yield* serveWorker({ engines, acp: acpEngine, env, platform, folder: workerFolder(folder), instance, build })
})

export const command = leaf(
  Command.make("worker", options, run),
  "Run the engines for a bridge, which starts this itself",
)
