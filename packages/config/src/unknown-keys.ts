import type { Engine } from "@untether/core/engine"
import type { SchemaAST } from "effect"
import { closest, distance } from "fastest-levenshtein"
import { TelegramTable } from "./chat-schema.ts"
import type { Fault } from "./faults.ts"
import { TELEGRAM, TOP_LEVEL_KEYS } from "./layering.ts"
import { ConfigFile, EngineTable, IGNORED } from "./schema.ts"
import { entryOf, fieldsOf, keysOf } from "./shape.ts"
import { dotted, isTable, type KeyPath, type Table, tableAt, valueAt } from "./table.ts"

const everyKey = (ast: SchemaAST.AST, at: KeyPath): Array<KeyPath> =>
  fieldsOf(ast).flatMap(({ name, type }) => [[...at, String(name)], ...everyKey(type, [...at, String(name)])])

/** A near spelling in the same table, or else the one table that has this very key. */
const suggestion = (name: string, known: ReadonlyArray<string>, at: KeyPath = []) => {
  const nearest = closest(name.toLowerCase(), known)
  if (distance(name.toLowerCase(), nearest) <= Math.max(2, name.length / 3)) return ` Did you mean \`${nearest}\`?`
  const all = [...everyKey(ConfigFile.ast, []), ...everyKey(TelegramTable.ast, TELEGRAM)]
  const [home, ...others] = all.filter((key) => key.at(-1) === name)
  // In a machine's or a project's table, `host` and `port` are meant for ssh, not for the webhooks' server.
  const isUnrelated = home?.[1] === "server" && (at[0] === "machines" || at[0] === "projects")
  if (!home || others.length > 0 || isUnrelated) return ""
  return ` It belongs ${home.length > 1 ? `in \`[${dotted(home.slice(0, -1))}]\`` : "above the first table"}.`
}

const strangers = (table: Table, known: ReadonlyArray<string>, at: KeyPath): Array<Fault> =>
  Object.keys(table)
    .filter((name) => !known.includes(name) && !IGNORED[dotted(at)]?.includes(name))
    .map((name) => ({ key: [...at, name], says: `is not known, and is ignored.${suggestion(name, known, at)}` }))

const within = (value: unknown, ast: SchemaAST.AST, at: KeyPath): Array<Fault> => {
  const entry = entryOf(ast)
  if (entry && (Array.isArray(value) || isTable(value)))
    return Object.entries(value).flatMap(([name, inner]) => within(inner, entry, [...at, name]))
  if (!isTable(value) || fieldsOf(ast).length === 0) return []
  return [...strangers(value, keysOf(ast), at), ...beneath(value, ast, at)]
}

const beneath = (table: Table, ast: SchemaAST.AST, at: KeyPath) =>
  fieldsOf(ast).flatMap(({ name, type }) => within(table[String(name)], type, [...at, String(name)]))

const inEngines = (tables: Table, engines: ReadonlyArray<Engine>) =>
  Object.keys(tables).flatMap((id) => {
    const table = tableAt(tables, id)
    const own = engines.find((engine) => engine.id === id)?.options.ast
    if (own) return entryOf(own) ? [] : strangers(table, [...keysOf(own), ...keysOf(EngineTable.ast)], ["engines", id])
    if ("acp" in table) return strangers(table, [...keysOf(EngineTable.ast), "model"], ["engines", id])
    const hint =
      engines.length > 0
        ? suggestion(
            id,
            engines.map((engine) => engine.id),
          )
        : ""
    return [{ key: ["engines", id], says: `names no engine, and is ignored.${hint}` }]
  })

/** Keys that nothing reads. Plugins' tables and other transports' are free-form. */
export const unknownKeys = (table: Table, engines: ReadonlyArray<Engine>): ReadonlyArray<Fault> => {
  const plugins = Object.entries(tableAt(table, "plugins")).filter(([, value]) => !isTable(value))
  return [
    ...strangers(table, [...TOP_LEVEL_KEYS, ...engines.map(({ id }) => id)], []),
    ...beneath({ ...table, plugins: Object.fromEntries(plugins) }, ConfigFile.ast, []),
    ...within(valueAt(table, TELEGRAM), TelegramTable.ast, TELEGRAM),
    ...inEngines(tableAt(table, "engines"), engines),
  ]
}
