import { type Feature, type Plugin, problem } from "@untether/bridge"
import { RESERVED_ALIASES, TOP_LEVEL_KEYS } from "@untether/config"
import { describeCause } from "@untether/core"
import { demo, ENGINES } from "@untether/engines"
import { COMMANDS } from "@untether/features"
import { Effect, ParseResult, Predicate, Schema } from "effect"
import { COMMAND_NAMES, YIELDING_NAMES } from "../command-names.ts"
import { Shell } from "../shell.ts"
import { absence, locatePlugin } from "./locate.ts"

export interface Found {
  readonly name: string
  /** Empty if it did not load. */
  readonly plugin: Plugin
  readonly problems: ReadonlyArray<string>
}

const Callable = Schema.declare(Predicate.isFunction, { identifier: "a function" })
const listOf = <A, I>(item: Schema.Schema<A, I>) => Schema.optional(Schema.Array(item))

const Commands = listOf(
  Schema.Struct({
    name: Schema.String,
    description: Schema.optional(Schema.String),
    ...{ listed: Schema.optional(Callable), onText: Schema.optional(Callable), onTap: Schema.optional(Callable) },
  }),
)

const AnEffect = Schema.declare(Effect.isEffect, { identifier: "an Effect" })
const isFeature = Schema.is(Schema.Struct({ commands: Commands, chore: Schema.optional(AnEffect) }))

/** As much of the type as can be seen without running anything. */
const Shape = Schema.Struct({
  engines: listOf(
    Schema.Struct({
      id: Schema.String,
      title: Schema.String,
      capabilities: Schema.Struct({ levels: Schema.Array(Schema.String) }),
      options: Schema.declare(Schema.isSchema, { identifier: "a Schema" }),
      configure: Callable,
    }),
  ),
  commands: Commands,
  features: listOf(AnEffect),
  transports: listOf(Schema.Struct({ id: Schema.String, layer: Callable })),
})

const importPlugin = Effect.fnUntraced(
  function* (name: string, folder: string) {
    const url = locatePlugin(name, folder, yield* Shell)
    if (!url) return yield* problem(absence(name, folder))
    yield* (yield* Shell).outliveStrayErrors
    const module: { readonly default: Plugin } = yield* Effect.promise(() => import(url))
    const given = yield* Effect.mapError(Schema.validate(Shape)(module.default), (error) => {
      const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
      return problem(
        `\`${["default", ...(issue?.path ?? [])].join(".")}\` in its exports is missing or of the wrong type.`,
      )
    })
    if (Object.keys(given).length === 0)
      return yield* problem("it exports no engines, commands, features or transports.")
    return module.default
  },
  Effect.timeoutFail({ duration: "10 seconds", onTimeout: () => problem("it took over 10 seconds.") }),
)

/** Engines and commands are both typed as `/<id>`, so they share their names. */
const namesOf = ({ engines = [], commands = [], transports = [] }: Plugin) => [
  ...[...engines.map(({ id }) => id), ...commands.map(({ name }) => name)].map((id) => ({ id, key: `/${id}` })),
  ...transports.map(({ id }) => ({ id, key: id })),
]

const BUILT_IN = [
  ...namesOf({ engines: [...ENGINES, demo], commands: COMMANDS }).map(({ key }) => key),
  // Nobody types `untether worker`, so a plugin may have that id.
  ...[
    ...COMMAND_NAMES.filter((name) => name !== "worker" && !YIELDING_NAMES.includes(name)),
    ...RESERVED_ALIASES,
    ...TOP_LEVEL_KEYS,
  ].map((id) => `/${id}`),
  ...["telegram", "local"],
]

const checkIds = (plugin: Plugin, earlier: ReadonlyArray<Found>) => {
  const taken = new Set([...BUILT_IN, ...earlier.flatMap((found) => namesOf(found.plugin).map(({ key }) => key))])
  for (const { id, key } of namesOf(plugin)) {
    if (!/^[a-z0-9_]{1,32}$/.test(id)) return problem(`the id \`${id}\` is not up to 32 of \`a-z\`, \`0-9\` and \`_\`.`)
    // `[projects]` cannot be an engine's table, but the built-in command of that name yields to a plugin's.
    const replacesBuiltIn = key === "/projects" && !plugin.engines?.some((engine) => engine.id === id)
    if (taken.has(key) && !replacesBuiltIn) return problem(`the id \`${id}\` is taken.`)
    taken.add(key)
  }
  return Effect.void
}

/** Grafted, so that what it forks outlives the race with the timer. */
const started = (feature: Feature) =>
  Effect.transplant((graft) =>
    Effect.timeoutFail(Effect.interruptible(graft(feature)), {
      duration: "30 seconds",
      onTimeout: () => problem("it took over 30 seconds."),
    }),
  ).pipe(
    Effect.filterOrDieMessage((hooks): boolean => Predicate.isObject(hooks), "it gave no hooks."),
    Effect.filterOrDieMessage((hooks): boolean => isFeature(hooks), "its `commands` or `chore` is of the wrong type."),
  )

/** A feature that fails or hangs as it starts becomes a line in the greeting. */
const contained =
  (name: string) =>
  (feature: Feature): Feature =>
    Effect.catchAllCause(started(feature), (cause) => {
      const warning = `A feature of the plugin ${name} did not start: ${describeCause(cause)}`
      return Effect.as(Effect.logWarning(warning), { summary: () => Effect.succeed(`⚠️ ${warning}`) })
    })

/** Each is taken whole or not at all. */
export const loadPlugins = ({
  enabled,
  folder,
}: {
  readonly enabled: ReadonlyArray<string>
  readonly folder: string
}) =>
  Effect.reduce(new Set(enabled), [], (earlier: ReadonlyArray<Found>, name) =>
    importPlugin(name, folder).pipe(
      Effect.tap((plugin) => checkIds(plugin, earlier)),
      Effect.matchCause({
        onSuccess: (plugin): Found => ({
          name,
          plugin: { ...plugin, features: plugin.features?.map(contained(name)) },
          problems: [],
        }),
        onFailure: (cause): Found => ({
          name,
          plugin: {},
          problems: [`The plugin \`${name}\` was not loaded: ${describeCause(cause).split("\n")[0]}`],
        }),
      }),
      Effect.map((found) => [...earlier, found]),
    ),
  )
