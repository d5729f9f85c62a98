// A file's name need not be UTF-8. In one that is not, each byte above 127 is written as a NUL and two hex digits.
import { Array as Arr } from "effect"

/** For people: `caf\xe9.txt`. */
export const printable = (path: string): string => path.replaceAll("\0", "\\x")

/** Its top folder and its extension: `data/a/b.json` gives `data/.json`. */
const groupOf = (path: string) => {
  const dot = path.lastIndexOf(".")
  return path.slice(0, path.indexOf("/") + 1) + (dot > path.lastIndexOf("/") + 1 ? path.slice(dot) : "")
}

/** Light groups first: a lone `.env` is likelier to be the only copy of something than one of 20,000 `.o` files. */
export const rarestFirst = <A>(items: ReadonlyArray<A>, pathOf: (item: A) => string, weigh = (_: A) => 1) =>
  Object.values(Arr.groupBy(items, (item) => `:${groupOf(pathOf(item))}`))
    .map((group) => ({ group, weight: group.reduce((sum, item) => sum + weigh(item), 0) }))
    .sort((one, other) => one.weight - other.weight)
    .flatMap(({ group }) => group)

export const namesOf = ({ path, renamedFrom }: { readonly path: string; readonly renamedFrom?: string | undefined }) =>
  renamedFrom === undefined ? [path] : [path, renamedFrom]
