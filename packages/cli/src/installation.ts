import { dirname } from "node:path"
import {
  type Config,
  type LoadOptions,
  layer,
  loadConfig,
  loadTable,
  locateConfig,
  type Project,
  readTable,
  secretsByName,
  secretsOf,
  type Table,
  tableAt,
  valueAt,
} from "@untether/config"
import { isInstalled } from "@untether/core"
import { ENGINES } from "@untether/engines"
import { Effect, Either } from "effect"
import { type Quit, quit } from "./exit.ts"
import type { Found } from "./plugins/load.ts"
import { Shell } from "./shell.ts"

/** Where the config is, and what it says so far. It need not exist, or be valid. */
export const survey = Effect.fnUntraced(function* (configPath?: string) {
  const { env, conceal } = yield* Shell
  const location = locateConfig(env, configPath)
  const file = Either.getOrElse(readTable(location.path), (): Table => ({}))
  const { table } = layer(file, { engines: ENGINES, env })
  yield* conceal(secretsByName(table))
  const enabled = valueAt(table, ["plugins", "enabled"])
  return {
    ...location,
    folder: dirname(location.path),
    /** The file with the environment laid over it. */
    table,
    /** A string or number from the file or the environment, unchecked. */
    setting: (key: string) => {
      const value = valueAt(table, key.split("."))
      return typeof value === "string" || typeof value === "number" ? String(value).trim() : undefined
    },
    // Python's configs list the bridge's own package, for its built-ins.
    enabled: (Array.isArray(enabled) ? enabled : []).map(String).filter((name) => !/^(untether|takopi)$/i.test(name)),
  }
})
export type Survey = Effect.Effect.Success<ReturnType<typeof survey>>

/** The survey, with the plugins that it names loaded. */
export const installation = Effect.fnUntraced(function* (configPath?: string) {
  const seen = yield* survey(configPath)
  const plugins: ReadonlyArray<Found> =
    seen.enabled.length === 0 ? [] : yield* (yield* Effect.promise(() => import("./plugins/load.ts"))).loadPlugins(seen)
  return { ...seen, plugins, engines: [...ENGINES, ...plugins.flatMap(({ plugin }) => plugin.engines ?? [])] }
})
export type Installation = Effect.Effect.Success<ReturnType<typeof installation>>

/** With no file, the defaults and the environment are the config, unless a file was named. */
export const hasFile = ({ exists, given }: Survey) => exists || given

export const readConfig = Effect.fnUntraced(function* (found: Installation, overrides?: LoadOptions["overrides"]) {
  const { env, conceal } = yield* Shell
  const options = { engines: found.engines, env, overrides }
  const loaded = yield* hasFile(found) ? loadConfig(found.path, options) : loadTable({}, found.path, options)
  yield* conceal(secretsOf(loaded.config))
  return loaded
})

export const declaresAgent = ({ table }: Survey, id: string) => valueAt(table, ["engines", id, "acp"]) !== undefined

export const knows = (found: Installation, id: string) =>
  declaresAgent(found, id) || found.engines.some((engine) => engine.id === id)

/** The config's default engine if it is installed, or else the first that is. */
export const usableEngine = (found: Installation, path: string | undefined): string | undefined => {
  const wanted = found.setting("default_engine")?.toLowerCase()
  const installed = found.engines.filter((engine) => isInstalled(engine, path)).map(({ id }) => id)
  return wanted && (installed.includes(wanted) || declaresAgent(found, wanted)) ? wanted : installed[0]
}

/** The alias as the file spells it. */
export const projectNamed = ({ table }: Survey, alias: string): string | undefined =>
  Object.keys(tableAt(table, "projects")).find((name) => name.toLowerCase() === alias.trim().toLowerCase())

export const noProject = (alias: string) => quit(1, `There is no project \`${alias}\`. Add it with \`untether init\`.`)

/** The project that a `--project` flag names, if one was given. */
export const projectIn = ({ projects }: Config, alias: string | undefined): Either.Either<Project | undefined, Quit> =>
  alias === undefined
    ? Either.right(undefined)
    : Either.fromNullable(projects[alias.toLowerCase()], () => noProject(alias))

/** A bot may be set up by the environment alone, as in a container. */
export const isSetUp = (found: Survey) => hasFile(found) || found.setting("transports.telegram.bot_token") !== undefined

export const writtenTransport = (found: Survey) => (found.setting("transport") ?? "telegram").toLowerCase()
