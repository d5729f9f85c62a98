/** `@untether/worker/desk-plugins`: puts our plugin into each engine's own folder, and takes it out. */
import { mkdir, readFile, rm, rmdir } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import {
  DESK_STAMP,
  type DeskPlace,
  type DeskPlugin,
  deskStamp,
  type Engine,
  isInstalled,
  lstatIfThere,
  writeWhole,
} from "@untether/core"
import { type DeskAction, type DeskPluginState, MachineError } from "@untether/machine"
import { LONGEST_PATH } from "@untether/machine/wire"
import { Effect, Schema } from "effect"

export interface DeskSetup {
  readonly engines: ReadonlyArray<Engine>
  readonly env: DeskPlace["env"]
  /** The workers' private folder. */
  readonly folder: string
}

const Seen = Schema.parseJson(Schema.Struct({ shortfall: Schema.optional(Schema.String) }))

const read = (path: string) => readFile(path, "utf8").catch(() => undefined)

export const placeOf = (env: DeskPlace["env"]): DeskPlace => ({ env, home: env.HOME || homedir() })

const write = async ({ files }: DeskPlugin) => {
  for (const [path, content] of files) {
    if ((await read(path)) === content) continue
    await mkdir(dirname(path), { recursive: true })
    await writeWhole(path, content)
  }
}

const remove = async ({ root }: DeskPlugin) => {
  await rm(root, { recursive: true })
  // The folder that held it goes only if it is now empty.
  await rmdir(dirname(root)).catch(() => {})
}

/** Each engine that can share its terminals, with its plugin. */
export const pluginsOf = ({ engines, env, folder }: DeskSetup) => {
  const address = { socket: join(folder, "desk.sock"), node: process.execPath }
  const each = engines.flatMap((engine) => {
    const { id, desk } = engine
    if (!desk) return []
    const plugin = desk.plugin(placeOf(env), address)
    const seenFile = join(folder, "desk", `${id}.json`)
    const change = (how: typeof write) =>
      Effect.tryPromise({
        try: () => how(plugin),
        catch: (error) =>
          new MachineError({ message: `${plugin.root} could not be changed (${error}). Make it writable.` }),
      })
    const stateOfFiles = Effect.promise(async (): Promise<DeskPluginState["state"]> => {
      const stamped = await read(plugin.files[0][0])
      if (!stamped?.includes(DESK_STAMP)) return "blocked"
      return stamped.includes(deskStamp(address)) ? "installed" : "elsewhere"
    })
    // It is asked every second, and is usually absent, which this finds without making an error.
    const state = Effect.flatMap(lstatIfThere(plugin.root), (found) =>
      found ? stateOfFiles : Effect.succeed("absent" as const),
    )
    const seen = Effect.promise(() => read(seenFile)).pipe(
      Effect.flatMap(Schema.decodeUnknown(Seen)),
      Effect.orElseSucceed(() => undefined),
    )
    const note = (shortfall: string | undefined) =>
      Effect.ignoreLogged(
        Effect.tryPromise(() => write({ root: seenFile, files: [[seenFile, Schema.encodeSync(Seen)({ shortfall })]] })),
      )
    return [{ engine, desk, path: plugin.root, state, seen, note, install: change(write), uninstall: change(remove) }]
  })
  return { socket: address.socket, each }
}
export type EnginePlugin = ReturnType<typeof pluginsOf>["each"][number]

/** Gives how things then stand, for each engine that is installed or has our plugin. What is not ours is never touched. */
export const changePlugins = Effect.fnUntraced(function* (setup: DeskSetup, action: DeskAction) {
  const { socket, each } = pluginsOf(setup)
  if (action === "install" && Buffer.byteLength(socket) > LONGEST_PATH)
    return yield* new MachineError({
      message: `${socket} is too long for a socket, which can have ${LONGEST_PATH} bytes. Move the config to a shorter path.`,
    })
  const states: Array<DeskPluginState> = []
  for (const { engine, path, state, seen, install, uninstall } of each) {
    const before = yield* state
    const isOurs = before === "installed" || before === "elsewhere"
    if (!isOurs && !isInstalled(engine, setup.env.PATH)) continue
    if (action === "install" && before !== "blocked") yield* install
    if (action === "uninstall" && isOurs) yield* uninstall
    states.push({ engine: engine.id, path, state: yield* state, seen: yield* seen })
  }
  return states
})
