/** A TOML table, as parsed and not yet checked. */
export type Table = Readonly<Record<string, unknown>>

export type KeyPath = ReadonlyArray<string>

export const startsWith = (path: KeyPath, start: KeyPath): boolean => start.every((key, at) => key === path[at])

export const BARE_KEY = /^[A-Za-z0-9_-]+$/

export const dotted = (path: KeyPath): string =>
  path.map((key) => (BARE_KEY.test(key) ? key : JSON.stringify(key))).join(".")

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && [null, Object.prototype].includes(Object.getPrototypeOf(value))

export const valueAt = (root: unknown, path: KeyPath): unknown =>
  path.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root)

/** The table there, or an empty one. */
export const tableAt = (root: unknown, ...path: KeyPath): Table => {
  const value = valueAt(root, path)
  return isTable(value) ? value : {}
}

/** A copy with the value set, and with any tables on the way made. */
export const withValue = (table: Table, [key = "", ...rest]: KeyPath, value: unknown): Table => ({
  ...table,
  [key]: rest.length === 0 ? value : withValue(tableAt(table, key), rest, value),
})

/** A copy without the key, nor any table that this leaves empty. */
export const without = (table: Table, [key = "", ...rest]: KeyPath): Table => {
  if (valueAt(table, [key, ...rest]) === undefined) return table
  const inner = rest.length === 0 ? {} : without(tableAt(table, key), rest)
  if (Object.keys(inner).length > 0) return { ...table, [key]: inner }
  return Object.fromEntries(Object.entries(table).filter(([name]) => name !== key))
}

/** Lays one table over another, key by key. `undefined`, which only code can write, counts as absent. */
export const merged = (under: Table, over: Table): Table => ({
  ...under,
  ...Object.fromEntries(
    Object.entries(over)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, isTable(value) ? merged(tableAt(under, key), value) : value]),
  ),
})

/** Every value that is not itself a table, with its path. A list counts as one value. */
export const leaves = (value: unknown, path: KeyPath = []): Array<readonly [KeyPath, unknown]> =>
  isTable(value) ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key])) : [[path, value]]
