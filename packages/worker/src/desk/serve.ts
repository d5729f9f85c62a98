import { join } from "node:path"
import { type DeskHost, lockFile } from "@untether/core"
import { Duration, Effect, Schedule, type Scope } from "effect"
import { inspectProcesses } from "../processes/processes.ts"
import { makePluginSocket } from "./plugin-socket.ts"
import { type DeskSetup, type EnginePlugin, placeOf, pluginsOf } from "./plugins.ts"

const LOOK_EVERY = Duration.seconds(1)

/** A plain loop, since it runs for the worker's whole life, and a `Schedule` would cost more than the looking does. */
const until = Effect.fnUntraced(function* (holds: Effect.Effect<boolean>) {
  while (!(yield* holds)) yield* Effect.sleep(LOOK_EVERY)
})

const keepRunning = (work: Effect.Effect<unknown, unknown, Scope.Scope>) =>
  Effect.scoped(work).pipe(
    Effect.ignoreLogged,
    Effect.catchAllDefect(Effect.logError),
    Effect.repeat(Schedule.spaced(LOOK_EVERY)),
  )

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
