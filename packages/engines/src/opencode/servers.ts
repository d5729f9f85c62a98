import { engineError, fingerprint, type Host, kindAt, removeStalePlaceholders } from "@untether/core"
import { Effect, RcMap, Schedule } from "effect"
import { startupFiles } from "./about.ts"
import { type Server, startServer } from "./server.ts"

/** Long enough to carry a process from one session, or a listing, to the next. */
const IDLE_TIME = "20 seconds"

/** While a sandboxed command runs, a folder stands in for each of these that is absent, and OpenCode fails on that. */
const hasPlaceholder = (cwd: string) =>
  Effect.exists(["opencode.json", "opencode.jsonc"], (name) =>
    Effect.map(kindAt(cwd, name), (kind) => kind === "placeholder folder"),
  )

const untilLoadable = (cwd: string) =>
  Effect.zipRight(removeStalePlaceholders(cwd), hasPlaceholder(cwd)).pipe(
    Effect.filterOrFail(
      (held) => !held,
      () =>
        engineError(
          "OpenCode cannot start in this folder while a sandboxed command runs there. Try again when that has ended.",
        ),
    ),
    Effect.retry(Schedule.upTo(Schedule.spaced("200 millis"), "15 seconds")),
  )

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

  const servers = yield* RcMap.make({ lookup: (_generation: number) => startServer(host), idleTimeToLive: IDLE_TIME })

  const serverFor = Effect.fnUntraced(function* (cwd: string) {
    const last = newest
    // Placeholders are no change of config.
    const known = (yield* hasPlaceholder(cwd)) ? last?.read.get(cwd) : undefined
    const files = known ?? (yield* fingerprint(startupFiles(host, cwd)))
    const fits = last?.server && (last.read.get(cwd) ?? files) === files && (yield* last.server.connection.running)
    const generation: Generation = fits ? last : { number: (last?.number ?? 0) + 1, read: new Map() }
    newest = generation
    generation.read.set(cwd, files)
    generation.server = yield* RcMap.get(servers, generation.number)
    return generation.server
  }, oneAtATime.withPermits(1))

  return Effect.fnUntraced(function* (cwd: string) {
    const loaded = newest?.read.has(cwd) && newest.server && (yield* newest.server.connection.running)
    if (!loaded && (yield* hasPlaceholder(cwd))) yield* untilLoadable(cwd)
    return yield* serverFor(cwd)
  })
})
