import { dirname, resolve } from "node:path"
import { Either } from "effect"
import { checkBot, checkChat, nonNumeric } from "./check-chat.ts"
import { autoModeNotice, engineFaults, engineIds } from "./check-engines.ts"
import { machineFaults } from "./check-machines.ts"
import { checkProjects } from "./check-projects.ts"
import { checkTriggers, eachTrigger, triggerWarnings } from "./check-triggers.ts"
import type { Config } from "./config.ts"
import { ConfigError } from "./config-error.ts"
import { type Checked, check, type Fault, faultsOf, unless } from "./faults.ts"
import { type Layered, type LoadOptions, layer, sourceOf } from "./layering.ts"
import { readTable } from "./read.ts"
import { ConfigFile } from "./schema.ts"
import { dotted, isTable, startsWith, type Table, tableAt } from "./table.ts"
import { unknownKeys } from "./unknown-keys.ts"
import { voiceModelNotice } from "./voice.ts"

export type { LoadOptions }

export interface Loaded {
  readonly config: Config
  readonly warnings: ReadonlyArray<string>
}

interface Verdict {
  readonly config: Checked<Config>
  /** Wrong values that stop nothing, because their engine or transport is not the one in use. */
  readonly tolerated: ReadonlyArray<Fault>
  readonly warnings: ReadonlyArray<Fault>
}

/** Has no prototype, so that a name typed in a chat, such as `constructor`, finds nothing. */
const dictionary = <A>(entries: Iterable<readonly [string, A]>): Record<string, A> =>
  Object.setPrototypeOf(Object.fromEntries(entries), null)

const tablesIn = (table: Table, except?: string) =>
  dictionary(Object.entries(table).flatMap(([id, it]) => (isTable(it) && id !== except ? [[id, it] as const] : [])))

const when = (condition: unknown, key: ReadonlyArray<string>, says: string) => (condition ? [{ key, says }] : [])

const chatIdFaults = ({ projects, triggers }: typeof ConfigFile.Type) => [
  ...Object.entries(projects).flatMap(([alias, it]) => nonNumeric(["projects", alias, "chat_id"], it.chat_id)),
  ...eachTrigger(triggers).flatMap(({ trigger, at }) => nonNumeric([...at, "chat_id"], trigger.chat_id)),
]

/** Applies every rule. The parts are checked apart, so that a gap in one hides no fault in another. */
export const judge = (table: Table, path: string, { engines, env = {} }: LoadOptions): Verdict => {
  const transport = typeof table.transport === "string" ? table.transport.trim().toLowerCase() : "telegram"
  const onTelegram = transport === "telegram"
  const chat = checkChat(table, transport)
  const bot = checkBot(table)
  const engineTables = tableAt(table, "engines")
  const inEngines = engineFaults(engineTables, engines)
  const inTransport = [...(onTelegram ? faultsOf(bot) : []), ...faultsOf(chat)]
  const unused = (onTelegram ? [] : faultsOf(bot)).filter(({ incomplete }) => !incomplete)
  const unknown = unknownKeys(table, engines)

  const decoded = check(ConfigFile, table, [])
  if (Either.isLeft(decoded))
    return { config: Either.left([...decoded.left, ...inTransport]), tolerated: inEngines, warnings: unknown }

  const file = decoded.right
  const ids = engineIds(engineTables, engines)
  const seenChat = Either.getOrUndefined(chat)
  const voiceNotice = seenChat?.voice_transcription && voiceModelNotice(seenChat)
  const around = { folder: dirname(resolve(path)), env, engineIds: ids, mainChat: seenChat?.chat_id }
  const { projects, warnings: leftOut } = checkProjects(file.projects, around)
  const lostDefault = file.default_project !== undefined && !projects.has(file.default_project)
  const triggers = checkTriggers(file.triggers)
  const ofDefaultEngine = ({ key }: Fault) => key[1] === file.default_engine

  const faults = [
    ...["transports", "engines"].flatMap((key) => when(!isTable(table[key] ?? {}), [key], "must be a table.")),
    ...when(
      "default_engine" in table && !ids.includes(file.default_engine),
      ["default_engine"],
      `must be one of ${ids.map((id) => `\`${id}\``).join(", ")}.`,
    ),
    ...inTransport,
    ...inEngines.filter(ofDefaultEngine),
    ...(onTelegram ? chatIdFaults(file) : []),
    ...faultsOf(triggers),
    ...machineFaults(file),
  ]
  return {
    config: Either.map(Either.flatMap(unless(faults, { chat, triggers }), Either.all), (parts) => ({
      ...file,
      ...parts,
      default_project: lostDefault ? undefined : file.default_project,
      telegram: Either.getOrUndefined(bot),
      transports: tablesIn(tableAt(table, "transports"), "telegram"),
      projects: dictionary(projects),
      machines: dictionary(Object.entries(file.machines)),
      engines: tablesIn(engineTables),
      plugins: { enabled: file.plugins.enabled, settings: tablesIn(tableAt(table, "plugins")) },
    })),
    tolerated: [...inEngines.filter((fault) => !ofDefaultEngine(fault)), ...unused],
    warnings: [
      ...when(
        seenChat?.allow_any_user,
        ["transports", transport, "allow_any_user"],
        "is on, so anyone who can reach the bot can run commands here. List `allowed_user_ids` to stop that.",
      ),
      ...(voiceNotice ? [{ key: ["transports", transport, "voice_transcription_model"], says: voiceNotice }] : []),
      ...unknown,
      ...leftOut,
      ...when(lostDefault, ["default_project"], "names no project, and is treated as unset."),
      ...triggerWarnings(file.triggers, { project: [...projects.keys()], engine: ids }),
      ...autoModeNotice(engineTables, file.triggers.crons, engines),
    ],
  }
}

/** Names where a fault came from: the file, a variable or a flag. */
export const describe = ({ key, says }: Fault, path: string, origins: Layered["origins"] = []): string =>
  `${sourceOf(key, origins) ?? path}: \`${dotted(key)}\` ${says}`

/** A missing key has often only been misspelt or misplaced, in its own table or one above. */
const isClue = (warning: Fault, faults: ReadonlyArray<Fault>) =>
  faults.some(({ key, incomplete }) => incomplete && startsWith(key, warning.key.slice(0, -1)))

const MOST_FAULTS_SHOWN = 5

export const invalid = (lines: ReadonlyArray<string>): ConfigError =>
  new ConfigError("invalid", [...new Set(lines)].slice(0, MOST_FAULTS_SHOWN).join("\n"))

export const loadLayered = (
  layered: Layered,
  path: string,
  options: LoadOptions,
): Either.Either<Loaded, ConfigError> => {
  const { config, tolerated, warnings } = judge(layered.table, path, options)
  const lines = (faults: ReadonlyArray<Fault>) => faults.map((fault) => describe(fault, path, layered.origins))
  return Either.mapBoth(config, {
    onLeft: (faults) => invalid(lines([...faults, ...warnings.filter((warning) => isClue(warning, faults))])),
    onRight: (config) => ({ config, warnings: [...new Set(lines([...tolerated, ...warnings]))] }),
  })
}

/** `path` is where the table is taken to be: messages name it, and relative paths start beside it. */
export const loadTable = (table: Table, path: string, options: LoadOptions): Either.Either<Loaded, ConfigError> =>
  loadLayered(layer(table, options), path, options)

export const loadConfig = (path: string, options: LoadOptions): Either.Either<Loaded, ConfigError> =>
  Either.flatMap(readTable(path), (table) => loadTable(table, path, options))
