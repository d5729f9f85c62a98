import { isDeepStrictEqual } from "node:util"
import { parse, patch } from "@decimalturn/toml-patch"
import { Either } from "effect"
import { ConfigError } from "./config-error.ts"
import { parseToml, withoutMarks } from "./read.ts"
import { dotted, isTable, type KeyPath, leaves, type Table, valueAt, without, withValue } from "./table.ts"

/** Removals are made first, so a table in both is replaced. */
export interface Edit {
  readonly set?: ReadonlyArray<readonly [key: KeyPath, value: unknown]>
  readonly unset?: ReadonlyArray<KeyPath>
}

const applied = (table: Table, { set = [], unset = [] }: Edit) =>
  set.reduce((all, [key, value]) => withValue(all, key, value), unset.reduce(without, table))

/** Gives a table its `[header]`, where TOML allows one. The library would add dotted keys at the top of the file. */
const withHeader = (text: string, table: KeyPath) => {
  const longer = `${text.trim() === "" ? "" : `${text.trimEnd()}\n\n`}[${dotted(table)}]\n`
  return table.length > 0 && Either.isRight(parseToml(longer, "")) ? longer : text
}

/** The library trims every line and gives them all one ending. Those before and after the change get theirs back. */
const withUntouchedLines = (text: string, patched: string) => {
  const [was = [], now = []] = [text, patched].map((each) => each.split(/(?<=\n)/))
  const alike = (a = "", b = "") => a.trimEnd() === b.trimEnd() && a.endsWith("\n") === b.endsWith("\n")
  const most = Math.min(was.length, now.length)
  let [head, tail] = [0, 0]
  while (head < most && alike(was[head], now[head])) head++
  while (head + tail < most && alike(was.at(-1 - tail), now.at(-1 - tail))) tail++
  return [...was.slice(0, head), ...now.slice(head, now.length - tail), ...was.slice(was.length - tail)].join("")
}

const rewrite = (text: string, edit: Edit) => {
  const tables = (edit.set ?? []).flatMap(([key, value]) => leaves(value, key).map(([leaf]) => leaf.slice(0, -1)))
  const plain = withoutMarks(text)
  const patched = patch(
    tables.reduce(withHeader, plain),
    applied(parse(plain), edit),
    plain ? {} : { trailingNewline: 1 },
  )
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : ""
  return withUntouchedLines(text, mark + (text.includes("\r\n") ? patched.replaceAll("\n", "\r\n") : patched))
}

/** Setting `a.b` would wipe out an `a` that is a list or a plain value. */
const inTheWay = (table: Table, key: KeyPath) =>
  key.some((_, depth) => !isTable(valueAt(table, key.slice(0, depth)) ?? {}))

/** The text with the edit made. It is read back, and refused unless it says exactly what was meant. */
export const patchToml = (text: string, edit: Edit, path: string): Either.Either<string, ConfigError> =>
  Either.gen(function* () {
    const byHand = (why: string) => new ConfigError("bad-key", `${why} Edit ${path} by hand.`)
    const unsafe = () => byHand("That change cannot be made safely.")
    const before = yield* parseToml(text, path)
    if (edit.set?.some(([key]) => inTheWay(before, key)))
      return yield* Either.left(byHand("That key lies inside a value that is not a table."))
    const patched = yield* Either.try({ try: () => rewrite(text, edit), catch: unsafe })
    const after = yield* Either.mapLeft(parseToml(patched, path), unsafe)
    const asMeant = isDeepStrictEqual(structuredClone(after), structuredClone(applied(before, edit)))
    return asMeant ? patched : yield* Either.left(unsafe())
  })
