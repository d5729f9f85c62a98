import { resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { expandHome, lstatIfThere } from "@untether/core"
import { Effect } from "effect"

/** Pi's own working directory, which has no link in it, and its home. */
export interface PiFolders {
  readonly cwd: string
  readonly home: string
}

const withPlainSpaces = (path: string) => path.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ")

/** What Pi tries when a path is not there as written: the ways in which macOS names files. */
const variantsOf = (path: string) =>
  [path, withPlainSpaces(path)].flatMap((each) => [
    each.replace(/ (AM|PM)\./gi, "\u202f$1."),
    ...[each, each.normalize("NFD")].flatMap((form) => [form, form.replaceAll("'", "\u2019")]),
  ])

const isThere = (path: string) => Effect.map(lstatIfThere(path), Boolean)

/** Every file that Pi may take a path to mean, the written one first. Fails on a `file:` URL that names none. */
export const pathsMeant = Effect.fnUntraced(function* (given: string, { cwd, home }: PiFolders) {
  // Earlier versions drop a leading `@` and make all spaces plain, even for a file that is not there.
  const spellings = yield* Effect.forEach([given, withPlainSpaces(given.replace(/^@/, ""))], (path) =>
    Effect.try(() => (path.startsWith("file://") ? fileURLToPath(path) : path)),
  )
  const locate = (path: string) => resolve(cwd, expandHome(path, home))
  const written = spellings.map(locate)
  const variants = new Set(spellings.flatMap(variantsOf).map(locate))
  const found = yield* Effect.filter(
    [...variants].filter((path) => !written.includes(path)),
    isThere,
  )
  return [...new Set([...written, ...found])]
})
