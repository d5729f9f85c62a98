import { join } from "node:path"
import { fingerprint, type Host } from "@untether/core"
import { Data, Effect, RcMap } from "effect"
import { checkVersion, type Server, startServer } from "./server.ts"

/** Long enough to carry a process from one session, or a listing, to the next. */
const LINGER = "20 seconds"

const CONFIG = ["opencode.json", "opencode.jsonc", "agent", "agents", "command", "commands", "skills", "plugins"]

/** OpenCode reads these once for each directory. */
export const startupFiles = ({ env, home }: Host, cwd: string): ReadonlyArray<string> => {
  const global = join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "opencode")
  return [
    ...[global, join(cwd, ".opencode")].flatMap((folder) => CONFIG.map((name) => join(folder, name))),
    join(cwd, "opencode.json"),
    join(cwd, "opencode.jsonc"),
    join(env.XDG_DATA_HOME ?? join(home, ".local", "share"), "opencode", "auth.json"),
  ]
}

interface Generation {
  readonly key: { readonly withholdAllowRules: boolean; readonly number: number }
  /** For each directory that it has served, the state of the start-up files at the time. */
  readonly read: Map<string, string>
  server?: Server
}

/**
 * Shares one process among the sessions with the same launch settings, each holding it for its scope. New sessions
 * get a new one once it has died, or the config that it read has changed.
 */
export const makeServers = Effect.fnUntraced(function* (host: Host) {
  const oneAtATime = yield* Effect.makeSemaphore(1)
  const newest = new Map<boolean, Generation>()
  let generations = 0
  let versionChecked = false

  // The check takes a third of a second. After it, 2.x can only turn up as a failed start: it refuses our flags.
  const start = Effect.fnUntraced(function* ({ withholdAllowRules }: Generation["key"]) {
    if (!versionChecked) yield* checkVersion(host)
    versionChecked = true
    return yield* Effect.tapError(startServer(host, withholdAllowRules), () => checkVersion(host))
  })
  const servers = yield* RcMap.make({ lookup: start, idleTimeToLive: LINGER })

  return Effect.fnUntraced(function* (cwd: string, withholdAllowRules = false) {
    const files = yield* fingerprint(startupFiles(host, cwd))
    const last = newest.get(withholdAllowRules)
    const fits = last?.server && (last.read.get(cwd) ?? files) === files && (yield* last.server.connection.running)
    const generation: Generation = fits
      ? last
      : { key: Data.struct({ withholdAllowRules, number: ++generations }), read: new Map() }
    newest.set(withholdAllowRules, generation)
    generation.read.set(cwd, files)
    generation.server = yield* RcMap.get(servers, generation.key)
    return generation.server
  }, oneAtATime.withPermits(1))
})
