import { join } from "node:path"
import { type DeskHost, lockFile } from "@untether/core"
import { Effect, Schedule, type Scope } from "effect"
import { inspectProcesses } from "../processes/processes.ts"
import { makePluginSocket } from "./plugin-socket.ts"
import { type DeskSetup, type EnginePlugin, placeOf, pluginsOf } from "./plugins.ts"

const EVERY_SECOND = Schedule.spaced("1 second")

const until = (holds: Effect.Effect<boolean>) => Effect.repeat(holds, { until: (yes) => yes, schedule: EVERY_SECOND })

const keepRunning = (work: Effect.Effect<unknown, unknown, Scope.Scope>) =>
  Effect.scoped(work).pipe(Effect.ignoreLogged, Effect.catchAllDefect(Effect.logError), Effect.repeat(EVERY_SECOND))

const isOn = ({ state }: EnginePlugin) => Effect.map(state, (now) => now === "installed")

/** Follows each engine's terminals while its plugin is installed. One worker at a time has the socket. */
export const serveDesk = (
  setup: DeskSetup,
  attach: (engine: string) => DeskHost["attach"],
  onServing: (engine: string) => void,
): Effect.Effect<unknown> => {
  const { socket, each } = pluginsOf(setup)

  const follow = Effect.fnUntraced(function* (plugin: EnginePlugin, route: DeskHost["route"]) {
    const { id } = plugin.engine
    yield* until(isOn(plugin))
    // It may have been written by an earlier version.
    yield* Effect.ignoreLogged(plugin.install)
    onServing(id)
    const host: DeskHost = {
      ...placeOf(setup.env),
      attach: attach(id),
      route: (name, body, handle) => route(`/${id}/${name}`, body, handle),
      noteShortfall: plugin.note,
      commandOf: (pid) => Effect.map(inspectProcesses([pid]), ([found]) => found?.command ?? ""),
    }
    yield* Effect.raceFirst(Effect.zipRight(plugin.desk.serve(host), Effect.never), until(Effect.negate(isOn(plugin))))
  })

  const listen = Effect.gen(function* () {
    yield* until(Effect.exists(each, isOn))
    if (!(yield* lockFile(join(setup.folder, "desk", "lock")))) return
    const route = yield* makePluginSocket(socket)
    yield* Effect.forEach(each, (plugin) => keepRunning(follow(plugin, route)), { concurrency: "unbounded" })
  })
  return each.length === 0 ? Effect.never : keepRunning(listen)
}
