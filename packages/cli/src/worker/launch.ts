import { createHash, randomUUID } from "node:crypto"
import { dirname } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import { MachineError } from "@untether/machine"
import { makeClient } from "@untether/machine/client"
import type { WorkerFolder } from "@untether/machine/wire"
import { Effect, FiberRef, LogLevel } from "effect"
import type { Installation } from "../installation.ts"
import { Shell } from "../shell.ts"
import { workerEnvironment } from "./environment.ts"

export interface LaunchOptions {
  readonly folder: WorkerFolder
  /** The bot's, which the worker must not have. */
  readonly token: string | undefined
  /** The command that the worker is started through, if any. */
  readonly through: ReadonlyArray<string>
}

/** A client that starts `untether worker` when it needs one. */
export const connectToWorker = Effect.fnUntraced(function* (
  found: Installation,
  { folder, token, through }: LaunchOptions,
) {
  const { version, node, script, startSelf, env: all } = yield* Shell
  const debug = LogLevel.lessThanEqual(yield* FiberRef.get(FiberRef.currentMinimumLogLevel), LogLevel.Debug)
  const env = { ...workerEnvironment(all, token), ...(debug && { UNTETHER_LOG_LEVEL: "debug" }) }
  const plugins = found.plugins.flatMap(({ name, plugin }) => (plugin.engines?.length ? name : []))
  // The entry file names the others by their hashes. Nothing tells whether a plugin's code has changed, so it may have.
  const code = yield* Effect.orElseSucceed((yield* FileSystem).readFileString(script), randomUUID)
  const makings = [version, node, code, env, plugins.length > 0 && randomUUID()]
  const build = createHash("sha256").update(JSON.stringify(makings)).digest("hex").slice(0, 16)

  const start = Effect.fnUntraced(function* (instance: string) {
    const flags = {
      folder: folder.path,
      instance,
      build,
      ...(plugins.length > 0 && { plugins: JSON.stringify(plugins), "plugins-in": found.folder }),
    }
    const args = ["worker", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)]
    const how = yield* Effect.promise(() =>
      startSelf(args, { env, cwd: dirname(folder.path), log: folder.log, through }).catch(String),
    )
    return yield* new MachineError({ message: `The worker could not be started (${how}). See ${folder.log}.` })
  })
  return yield* makeClient({ folder, build, start })
})
