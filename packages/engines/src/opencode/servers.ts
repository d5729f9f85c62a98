import { join } from "node:path"
import { fingerprint, type Host } from "@untether/core"
import { Effect, RcMap } from "effect"
import { checkVersion, configFolder, type Server, startServer } from "./server.ts"

/** Long enough to carry a process from one session, or a listing, to the next. */
const IDLE_TIME = "20 seconds"

const CONFIG = ["opencode.json", "opencode.jsonc", "agent", "agents", "command", "commands", "skills", "plugins"]

/** OpenCode reads these once for each directory. */
export const startupFiles = (host: Host, cwd: string): ReadonlyArray<string> => {
  const { env, home } = host
  return [
    ...[configFolder(host), join(cwd, ".opencode")].flatMap((folder) => CONFIG.map((name) => join(folder, name))),
    join(cwd, "opencode.json"),
    join(cwd, "opencode.jsonc"),
    join(env.XDG_DATA_HOME ?? join(home, ".local", "share"), "opencode", "auth.json"),
  ]
}

interface Generation {
  readonly number: number
  /** For each directory that it has served, the state of the start-up files at the time. */
  readonly read: Map<string, string>
  server?: Server
}

/**
 * Shares one process among sessions, each holding it for its scope. New sessions get a new one once it has died, or the
 * config that it read has changed.
 */
export const makeServers = Effect.fnUntraced(function* (host: Host) {
  const oneAtATime = yield* Effect.makeSemaphore(1)
  let newest: Generation | undefined
  let versionChecked = false

  // The check takes a third of a second. After it, 2.x can only turn up as a failed start: it refuses our flags.
  const start = Effect.fnUntraced(function* (_generation: number) {
    if (!versionChecked) yield* checkVersion(host)
    versionChecked = true
    return yield* Effect.tapError(startServer(host), () => checkVersion(host))
  })
  const servers = yield* RcMap.make({ lookup: start, idleTimeToLive: IDLE_TIME })

  return Effect.fnUntraced(function* (cwd: string) {
    const files = yield* fingerprint(startupFiles(host, cwd))
    const last = newest
    const fits = last?.server && (last.read.get(cwd) ?? files) === files && (yield* last.server.connection.running)
    const generation: Generation = fits ? last : { number: (last?.number ?? 0) + 1, read: new Map() }
    newest = generation
    generation.read.set(cwd, files)
    generation.server = yield* RcMap.get(servers, generation.number)
    return generation.server
  }, oneAtATime.withPermits(1))
})
