import { namesSecret } from "@untether/core/secrets"
import * as Either from "effect/Either"
import { ConfigError } from "./config-error.ts"
import { readTable } from "./read.ts"
import { BARE_KEY, dotted, isTable, type KeyPath, leaves, valueAt } from "./table.ts"

const HIDDEN = "<hidden>"

export const parseKey = (key: string): Either.Either<KeyPath, ConfigError> => {
  const path = key.trim().split(".")
  return path.every((part) => BARE_KEY.test(part))
    ? Either.right(path)
    : Either.left(new ConfigError("bad-key", "That is not a key. Write one like `progress.max_actions`."))
}

export const noSuchKey = (file: string, key: KeyPath): ConfigError =>
  new ConfigError("no-key", `\`${dotted(key)}\` is not set in ${file}.`)

const toToml = (value: unknown): string => {
  if (Array.isArray(value)) return `[${value.map(toToml).join(", ")}]`
  if (value instanceof Date) return value.toISOString()
  if (typeof value === "number") return String(value).replace("Infinity", "inf").replace("NaN", "nan")
  if (!isTable(value)) return JSON.stringify(value)
  const pairs = Object.entries(value).map(([key, inner]) => `${dotted([key])} = ${toToml(inner)}`)
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`
}

/** Any string here may be a secret, whatever its key is called. */
const isFreeForm = (path: KeyPath) =>
  (path[0] === "plugins" && path[1] !== "enabled") ||
  (path[0] === "transports" && path[1] !== "telegram") ||
  path.some((key) => key.endsWith("headers"))

const hide = (value: unknown, path: KeyPath): unknown => {
  if (Array.isArray(value)) return value.map((item) => hide(item, path))
  if (isTable(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, hide(inner, [...path, key])]))
  if (namesSecret(path.at(-1) ?? "")) return HIDDEN
  if (typeof value !== "string") return value
  if (isFreeForm(path)) return HIDDEN
  // A token under a misspelt key, and the parts of a URL that carry credentials.
  return value
    .replace(/(?<!\d)\d{5,}:[\w-]{8,}/g, HIDDEN)
    .replace(/^(https?:\/\/)[^/]*@/i, `$1${HIDDEN}@`)
    .replace(path.at(-1) === "forward_url" ? /^(https?:\/\/[^/]*\/).+/i : /^(https?:[^?]*\?).+/i, `$1${HIDDEN}`)
}

/** `dotted.key = <TOML value>`, with secrets hidden. */
export const showEntry = (key: KeyPath, value: unknown): string => `${dotted(key)} = ${toToml(hide(value, key))}`

export const listConfig = (file: string): Either.Either<ReadonlyArray<string>, ConfigError> =>
  Either.map(readTable(file), (table) =>
    leaves(table)
      .map(([key, value]) => showEntry(key, value))
      .sort(),
  )

/** The file's value as TOML, with secrets hidden. A free-form string that is asked for by a plain name is given. */
export const getValue = (file: string, key: string): Either.Either<string, ConfigError> =>
  Either.flatMap(Either.all([parseKey(key), readTable(file)]), ([path, table]) => {
    const value = valueAt(table, path)
    if (value === undefined) return Either.left(noSuchKey(file, path))
    return isTable(value)
      ? Either.left(new ConfigError("is-table", `\`${key}\` is a table. Name one of its keys, or run \`config list\`.`))
      : Either.right(toToml(hide(value, path.slice(-1))))
  })
