import type { Engine } from "@untether/core/engine"
import { Either, Schema, type SchemaAST } from "effect"
import { ChatTable, TelegramTable } from "./chat-schema.ts"
import type { Environment } from "./locate.ts"
import { ConfigFile, EngineTable } from "./schema.ts"
import { keysOf, schemaAt } from "./shape.ts"
import { isTable, type KeyPath, merged, startsWith, type Table, tableAt, valueAt, without, withValue } from "./table.ts"

export interface LoadOptions {
  /** Built-in engines and plugins' alike. */
  readonly engines: ReadonlyArray<Engine>
  /** Read for overrides and for `~`. None by default. */
  readonly env?: Environment | undefined
  /** From flags. */
  readonly overrides?:
    | { readonly defaultEngine?: string | undefined; readonly transport?: string | undefined }
    | undefined
}

/** The file in today's layout, with the environment and the flags laid over it. */
export interface Layered {
  readonly table: Table
  /** The keys that did not come from the file, strongest first. */
  readonly origins: ReadonlyArray<{ readonly key: KeyPath; readonly source: string; readonly value: unknown }>
}

export const TOP_LEVEL_KEYS = [...keysOf(ConfigFile.ast), "transports", "engines"]

const ONCE_TOP_LEVEL = ["bot_token", "chat_id", "allow_any_user"]
export const TELEGRAM = ["transports", "telegram"]
export const TOPICS_MODE = [...TELEGRAM, "topics", "mode"]
const SCOPE_OF_MODE = new Map<unknown, string>([
  ["multi_project_chat", "main"],
  ["per_project_chat", "projects"],
])

/** Where a key belongs, if it is written in an older or shorter way. */
export const properKey = (key: KeyPath, table: Table, engines: ReadonlyArray<Engine>): KeyPath => {
  const [first = ""] = key
  if (ONCE_TOP_LEVEL.includes(first)) return [...TELEGRAM, ...key]
  const declaresAgent = (valueAt(table, [first, "acp"]) ?? valueAt(table, ["engines", first, "acp"])) !== undefined
  const isEngine = !TOP_LEVEL_KEYS.includes(first) && (declaresAgent || engines.some(({ id }) => id === first))
  return isEngine ? ["engines", ...key] : key
}

const inProperPlaces = (file: Table, engines: ReadonlyArray<Engine>): Table => {
  const placed = Object.entries(file).map(([name, value]) => ({ key: properKey([name], file, engines), value }))
  // Those that stay put come last, and so win.
  return placed
    .sort((a, b) => b.key.length - a.key.length)
    .reduce<Table>((all, { key, value }) => merged(all, withValue({}, key, value)), {})
}

/** An unknown `mode` is left in place, to be reported. */
const withTopicScope = (table: Table): Table => {
  const scope = SCOPE_OF_MODE.get(valueAt(table, TOPICS_MODE))
  return scope ? merged(withValue({}, [...TELEGRAM, "topics"], { scope }), without(table, TOPICS_MODE)) : table
}

const schemaOfKey = (key: KeyPath, engines: ReadonlyArray<Engine>): SchemaAST.AST | undefined => {
  const [first, id, ...rest] = key
  if (first === "transports") return schemaAt((id === "telegram" ? TelegramTable : ChatTable).ast, rest)
  if (first !== "engines") return schemaAt(ConfigFile.ast, key)
  const own = engines.find((engine) => engine.id === id)?.options.ast
  return schemaAt(EngineTable.ast, rest) ?? (own && schemaAt(own, rest))
}

/** A variable is text, so the key's schema picks among the ways to read it. */
const readVariable = (text: string, schema: SchemaAST.AST | undefined): unknown => {
  const json: unknown = Either.getOrElse(
    Either.try(() => JSON.parse(text)),
    () => text,
  )
  if (isTable(json) && !(schema && Schema.is(Schema.encodedSchema(Schema.make(schema)))(text))) return json
  if (!schema) return Array.isArray(json) ? json : text
  const truth = /^(true|yes|on|1)$/i.test(text) || (/^(false|no|off|0)$/i.test(text) ? false : text)
  const decode = Schema.decodeUnknownEither(Schema.make(schema))
  return [...(Array.isArray(json) ? [json] : []), text, json, truth].find((it) => Either.isRight(decode(it))) ?? json
}

/** Variables have no letter case, whereas an alias in the file may. */
const speltAsIn = (table: Table, [key, ...rest]: KeyPath): KeyPath => {
  if (key === undefined) return []
  const spelt = Object.keys(table).find((name) => name.toLowerCase() === key) ?? key
  return [spelt, ...speltAsIn(tableAt(table, spelt), rest)]
}

/** Weakest first. */
const fromEnvironment = (table: Table, { env = {}, engines }: LoadOptions) =>
  ["TAKOPI__", "UNTETHER__"].flatMap((prefix) =>
    Object.keys(env)
      .filter((name) => name.toUpperCase().startsWith(prefix) && env[name] !== undefined)
      .sort()
      .map((name) => {
        const key = speltAsIn(table, properKey(name.slice(prefix.length).toLowerCase().split("__"), table, engines))
        return { key, source: `The variable ${name}`, value: readVariable(env[name] ?? "", schemaOfKey(key, engines)) }
      }),
  )

/** The variable or flag that supplied a key, if one did. */
export const sourceOf = (key: KeyPath, origins: Layered["origins"]): string | undefined =>
  origins.find(
    (origin) =>
      startsWith(key, origin.key) &&
      (!isTable(origin.value) || valueAt(origin.value, key.slice(origin.key.length)) !== undefined),
  )?.source

export const layer = (file: Table, options: LoadOptions): Layered => {
  const base = inProperPlaces(file, options.engines)
  const flags = [
    { key: ["default_engine"], source: "The command line", value: options.overrides?.defaultEngine },
    { key: ["transport"], source: "The flag --transport", value: options.overrides?.transport },
  ]
  const overrides = [...fromEnvironment(base, options), ...flags.filter(({ value }) => value !== undefined)]
  return {
    table: withTopicScope(overrides.reduce((all, { key, value }) => merged(all, withValue({}, key, value)), base)),
    origins: overrides.toReversed(),
  }
}
