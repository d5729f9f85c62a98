import * as Command from "@effect/cli/Command"
import {
  type ConfigError,
  type ConfigErrorKind,
  listConfig,
  locateConfig,
  parseKey,
  parseValue,
  showEntry,
} from "@untether/config"
import { Effect } from "effect"
import { argument, configPath as file, type Group, leaf } from "../command.ts"
import { configValue } from "../config-value.ts"
import { quit } from "../exit.ts"
import { installation } from "../installation.ts"
import { save } from "../save.ts"
import { print, Shell } from "../shell.ts"

const key = argument("key", "A dotted key, such as progress.max_actions")
const value = argument("value", "Read as TOML, or else as a string")

const pathOf = (given: string | undefined) => Effect.map(Shell, ({ env }) => locateConfig(env, given).path)

/** Something that is merely absent exits 1, and any other failure 2. */
const absentIf = (absent?: ConfigErrorKind) =>
  Effect.mapError(({ kind, message }: ConfigError) => quit(kind === absent ? 1 : 2, message))

const path = Command.make("path", { file }, ({ file }) => Effect.flatMap(pathOf(file), print))

const list = Command.make("list", { file }, ({ file }) =>
  Effect.flatMap(pathOf(file), listConfig).pipe(absentIf("no-file"), Effect.flatMap(Effect.forEach(print))),
)

const get = Command.make("get", { key, file }, ({ key, file }) =>
  Effect.flatMap(Shell, ({ env }) => configValue(env, key, file)).pipe(absentIf("no-key"), Effect.flatMap(print)),
)

const set = Command.make("set", { key, value, file }, ({ key, value, file }) =>
  Effect.gen(function* () {
    const entry = [yield* parseKey(key), parseValue(value)] as const
    yield* save(yield* installation(file), { set: [entry] })
    yield* print(`updated ${showEntry(...entry)}`)
  }).pipe(absentIf()),
)

const unset = Command.make("unset", { key, file }, ({ key, file }) =>
  Effect.gen(function* () {
    yield* save(yield* installation(file), { unset: [yield* parseKey(key)] })
    yield* print(`removed ${key}`)
  }).pipe(absentIf("no-key")),
)

export const command: Group = {
  name: "config",
  about: "Read and change the config",
  leaves: [
    leaf(path, "Print where the config is"),
    leaf(list, "Print every key, with secrets hidden"),
    leaf(get, "Print one value, as TOML"),
    leaf(set, "Check a value and write it, keeping comments"),
    leaf(unset, "Remove a key"),
  ],
}
