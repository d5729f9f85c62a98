import { join } from "node:path"
import { type Config, ConfigChange, merged, type Table } from "@untether/config"
import type { MachineMethods } from "@untether/machine"
import { type ScriptedOptions, scriptedEngine } from "@untether/testkit/scripted-engine"
import { makeRepository, makeTestBridge, scratchFolder, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { linksTo, makeTestMachine, type TestMachineOptions } from "@untether/testkit/test-machines"
import { ConfigProvider, Effect, PubSub, Record, Stream } from "effect"

interface Options extends Omit<TestBridgeOptions, "config">, Pick<TestMachineOptions, "worker" | "roundTripMs"> {
  readonly config?: Table
  readonly farAgent?: ScriptedOptions
  readonly farEngines?: TestMachineOptions["engines"]
}

/**
 * A bridge with the project `app` on its own machine, and `api` on the machine `far`. The two share a disk, so a path
 * sent to the wrong one would work: that fails the test when its scope closes.
 */
export const makeTwoMachines = Effect.fnUntraced(function* (options: Options = {}) {
  const home = yield* scratchFolder
  const api = yield* makeRepository(join(home, "code/api"))
  const farAgent = scriptedEngine("scripted", options.farAgent)
  const far = yield* makeTestMachine({
    ...options,
    home,
    engines: [farAgent.engine, ...(options.farEngines ?? [])],
  }).pipe(Effect.withConfigProvider(ConfigProvider.fromJson({ XDG_CACHE_HOME: join(home, "cache") })))
  const sentHere: Array<unknown> = []
  const changes = yield* PubSub.unbounded<ConfigChange>()
  let edited: Config | undefined
  let current: Effect.Effect<Config> = Effect.never
  const machines = { machines: { far: { ssh: "far" } }, projects: { api: { machine: "far", path: "~/code/api" } } }
  const world = yield* makeTestBridge({
    ...options,
    config: merged(machines, options.config ?? {}),
    links: linksTo({ far: far.remote }),
    outlives: true,
    machine: (own) =>
      Record.map(own, (method) => {
        if (typeof method !== "function") return method
        return (payload: never) => (sentHere.push(payload) ? (method as MachineMethods["Stop"])(payload) : undefined)
      }) as typeof own,
    configuration: (own) => {
      current = Effect.map(own.current, (first) => edited ?? first)
      return { ...own, current, changes: Stream.fromPubSub(changes) }
    },
  })
  yield* Effect.addFinalizer(() => {
    const astray = [
      ...sentHere.filter((payload) => JSON.stringify(payload)?.includes(home)),
      ...far.calls.filter(({ payload }) => JSON.stringify(payload)?.includes(world.root)),
    ]
    return astray.length > 0 ? Effect.dieMessage(`Sent to the wrong machine: ${JSON.stringify(astray)}`) : Effect.void
  })
  const editConfig = Effect.fnUntraced(function* (edit: (config: Config) => Config) {
    edited = edit(yield* current)
    yield* changes.publish(ConfigChange.Rejected({ message: "edited" }))
  })
  return { ...world, home, api, far, farAgent, editConfig }
})

/** It is running, and `far` is up. */
export const startTwoMachines = Effect.fnUntraced(function* (options?: Options) {
  const world = yield* makeTwoMachines(options)
  const bridge = yield* world.start
  yield* Effect.repeat(world.command("/machines"), { until: ({ text }) => text.includes("far · up") })
  return { ...world, bridge }
})
