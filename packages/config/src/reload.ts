import { isDeepStrictEqual } from "node:util"
import { Data, Either, Record, Redacted } from "effect"
import type { Config } from "./config.ts"
import type { ConfigError } from "./config-error.ts"
import { type LoadOptions, layer } from "./layering.ts"
import { type Loaded, loadLayered } from "./load.ts"
import { parseToml } from "./read.ts"
import { dotted, isTable, type KeyPath, leaves, startsWith, type Table, valueAt, without, withValue } from "./table.ts"

export type ConfigChange = Data.TaggedEnum<{
  /** Keys are dotted, as in the file. The warnings are those that this edit brought. */
  Applied: {
    readonly applied: ReadonlyArray<string>
    readonly awaitingRestart: ReadonlyArray<string>
    readonly warnings: ReadonlyArray<string>
    /** The bridge made the edit for someone, who has been told. */
    readonly requested?: boolean
  }
  Rejected: { readonly message: string }
}>
export const ConfigChange = Data.taggedEnum<ConfigChange>()

export interface InForce extends Loaded {
  /** What `config` was decoded from. */
  readonly table: Table
  readonly awaitingRestart: ReadonlyArray<string>
}

const OF_TRANSPORT = ["bot_token", "api_base_url", "api_local", "chat_id", "session_mode", "topics", "message_overflow"]

const restartKeys = ({ transport, triggers }: Config): ReadonlyArray<KeyPath> => [
  ["transport"],
  ["plugins", "enabled"],
  ...OF_TRANSPORT.map((key) => ["transports", transport, key]),
  ...["host", "port", "rate_limit"].map((key) => ["triggers", "server", key]),
  ...(triggers.enabled ? [] : [["triggers", "enabled"]]),
]

const revealed = (value: unknown): unknown => {
  if (Redacted.isRedacted(value)) return Redacted.value(value)
  if (Array.isArray(value)) return value.map(revealed)
  return isTable(value) ? Record.map(value, revealed) : value
}

/** The settings under the file's own keys, for comparing. */
const asWritten = ({ chat, telegram, transports, plugins, ...rest }: Config) =>
  revealed({
    ...rest,
    transports: { ...transports, [rest.transport]: { ...transports[rest.transport], ...chat, ...telegram } },
    plugins: { ...plugins.settings, enabled: plugins.enabled },
    projects: Record.map(rest.projects, (project) => without(project, ["alias"])),
  })

const differences = (one: Config, other: Config): ReadonlyArray<KeyPath> => {
  const [before, after] = [asWritten(one), asWritten(other)]
  const keys = new Map([...leaves(before), ...leaves(after)].map(([key]) => [dotted(key), key]))
  return [...keys.values()].filter((key) => !isDeepStrictEqual(valueAt(before, key), valueAt(after, key)))
}

export const firstLoad = (text: string, path: string, options: LoadOptions): Either.Either<InForce, ConfigError> =>
  Either.gen(function* () {
    const layered = layer(yield* parseToml(text, path), options)
    return { ...(yield* loadLayered(layered, path, options)), table: layered.table, awaitingRestart: [] }
  })

/** The settings after an edit, and what to tell people if there is anything. `started` is the config at start-up. */
export const reload = (
  text: string,
  path: string,
  options: LoadOptions,
  { started, before }: { readonly started: Config; readonly before: InForce },
): Either.Either<{ readonly after: InForce; readonly change?: ConfigChange }, ConfigError> =>
  Either.gen(function* () {
    const wanted = yield* firstLoad(text, path, options)
    if (!before.config.watch_config && !wanted.config.watch_config) return { after: before }

    // Held back before decoding, so that what follows from these keys, such as the allowed user, stays in step.
    const switching = wanted.config.transport !== started.transport
    const fixed = restartKeys(started)
    const table = [...fixed, ...(switching ? [["transports"]] : [])].reduce((edited, key) => {
      const old = valueAt(before.table, key)
      return old === undefined ? without(edited, key) : withValue(edited, key, old)
    }, wanted.table)
    const { config } = yield* loadLayered({ table, origins: [] }, path, options)

    const applied = differences(before.config, config).map(dotted)
    const awaitingRestart = differences(config, wanted.config)
      .filter((key) => fixed.some((start) => startsWith(key, start)) && !(switching && key[0] === "transports"))
      .map(dotted)
    const warnings = wanted.warnings.filter((warning) => !before.warnings.includes(warning))
    const after = { config, table, awaitingRestart, warnings: wanted.warnings }
    const news =
      applied.length + warnings.length > 0 || awaitingRestart.some((it) => !before.awaitingRestart.includes(it))
    return news ? { after, change: ConfigChange.Applied({ applied, awaitingRestart, warnings }) } : { after }
  })
