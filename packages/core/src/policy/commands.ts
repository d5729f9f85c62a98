import { Effect } from "effect"
import { existing, realLocation, statIfThere } from "../disk.ts"
import { isInside, LONGEST_PATH, pathFrom } from "../paths.ts"
import { type Bounds, type Places, placesOf } from "./bounds.ts"
import { askGit } from "./git.ts"
import { reachesPrivate } from "./private-paths.ts"
import { deletedBy, isSearcher, operandsOf, pathLike, readingOf, recurses, unwrap, writtenBy } from "./programs.ts"
import { parseScript, type Word } from "./script.ts"

const MOST_MATCHES = 2000
const MOST_FOLDERS = 16
const LONGEST_EXPANSION_MS = 1000

interface Expanded {
  readonly values: ReadonlyArray<string>
  /** The shell may pass on other words than these. */
  readonly open: boolean
}

/** A word as it stands, and all that it matches in these folders. */
const expandWord = ({ value, pattern, known }: Word, folders: ReadonlyArray<string>, home: string) =>
  Effect.promise(async (): Promise<Expanded> => {
    if (pattern === undefined || !known) return { values: [value], open: !known }
    const glob = await import("glob")
    const signal = AbortSignal.timeout(LONGEST_EXPANSION_MS)
    const values = [value]
    try {
      for (const cwd of folders)
        for await (const match of glob.globIterate(
          pattern.replace(/^~(?=\/)/, () => glob.escape(home)),
          { cwd, signal },
        ))
          if (values.push(match) > MOST_MATCHES) return { values, open: true }
      // The library drops a `link/..` that the shell would follow, and a brace's words that name no file, such as flags.
      return { values, open: /\.\.|^-|[{,]-/.test(pattern) }
    } catch {
      return { values, open: true }
    }
  })

const expand = (words: ReadonlyArray<Word>, folders: ReadonlyArray<string>, home: string) =>
  Effect.map(
    Effect.forEach(words, (word) => expandWord(word, folders, home)),
    (all): Expanded => ({ values: all.flatMap(({ values }) => values), open: all.some(({ open }) => open) }),
  )

/** The absolute paths that a command line touches, as far as its words show. */
export interface Reach {
  readonly named: ReadonlyArray<string>
  readonly searched: ReadonlyArray<string>
  readonly written: ReadonlyArray<string>
  readonly deleted: ReadonlyArray<string>
}

/** A `cd` may fail, or hold only in a subshell, so each later command is taken to run in any folder met so far. */
const walk = Effect.fnUntraced(function* (text: string, folder: string, { home }: Places) {
  const script = yield* parseScript(text)
  let folders = [folder]
  const locate = (values: ReadonlyArray<string>, from = folders) =>
    values.flatMap((value) =>
      value === "" || value.length > LONGEST_PATH ? [] : from.map((each) => pathFrom(each, value, home)),
    )
  const commands = yield* Effect.forEach(script.commands, ({ text, words }) =>
    Effect.map(expand(words, folders, home), ({ values, open }) => {
      const from = folders
      const [program, ...args] = unwrap(values)
      const moves = program === "cd" || program === "pushd"
      if (moves) folders = [...new Set([...from, ...locate(args.length > 0 ? operandsOf(args) : ["~"])])]
      const lost = folders.length > MOST_FOLDERS || (moves && args.includes("-"))
      folders = folders.slice(0, MOST_FOLDERS)
      return { text, values, from, open: open || lost, locate: (some: ReadonlyArray<string>) => locate(some, from) }
    }),
  )
  const [reads, writes] = [yield* expand(script.reads, folders, home), yield* expand(script.writes, folders, home)]
  const plain = script.plain && !reads.open && !writes.open
  return { commands, plain, reads: locate(reads.values), writes: locate(writes.values) }
})
type Walked = Effect.Effect.Success<ReturnType<typeof walk>>["commands"][number]

const searchedBy = Effect.fnUntraced(function* ({ values, from, locate }: Walked) {
  const words = unwrap(values)
  if (!recurses(words)) return []
  const operands = operandsOf(words.slice(1))
  // The first operand is the pattern, unless a flag gave it.
  const paths = locate(operands.slice(words.some((word) => /^(-\w*[ef]|--(regexp|file))/.test(word)) ? 0 : 1))
  const there = yield* existing(paths)
  return there.length > 0 ? there : from
})

/** What a command line plainly does. A program that it starts can do more, so this can object but never vouch. */
export const reachOf = Effect.fnUntraced(function* (text: string, folder: string, places: Places) {
  const { commands, reads, writes } = yield* walk(text, folder, places)
  const each = (paths: (command: Walked) => ReadonlyArray<string>) =>
    commands.flatMap((command) => command.locate(paths(command)))
  const isFed = ({ values }: Walked) => values.some((value) => /(^|\/)xargs$/.test(value))
  return {
    named: [...new Set([...reads, ...writes, ...each(({ values }) => pathLike(values))])],
    searched: (yield* Effect.forEach(commands, searchedBy)).flat(),
    written: [...writes, ...each(({ values }) => writtenBy(unwrap(values)))],
    deleted: each((command) => deletedBy(unwrap(command.values), command.open || isFed(command))),
  } satisfies Reach
})

/** Git can show any file of its repository, and runs what that repository's config names. */
const gitIsContained = (folder: string, places: Places) =>
  Effect.gen(function* () {
    const top = yield* askGit(folder, ["rev-parse", "--show-toplevel"], places)
    if (top === undefined || !isInside(places.project, yield* realLocation(folder))) return false
    return !(yield* reachesPrivate(top.replace(/\n$/, ""), places, true))
  })

const staysClear = Effect.fnUntraced(function* ({ values, from, locate }: Walked, places: Places) {
  const [program, ...args] = values
  const searches = program === "git" || isSearcher(values)
  const paths = [...locate(pathLike(args)), ...(searches ? from : [])]
  if (yield* Effect.exists(paths, (path) => reachesPrivate(path, places, searches))) return false
  // Given folders, `diff` reads the files in them, through any links.
  if (program === "diff") return !(yield* Effect.forEach(paths, statIfThere)).some((file) => file?.isDirectory())
  return program !== "git" || (yield* Effect.every(from, (folder) => gitIsContained(folder, places)))
})

export interface Unproven {
  readonly text: string
  readonly words: ReadonlyArray<string>
  /** It only reads, so an engine may well take it for harmless, yet it can get to something private. */
  readonly strays: boolean
}

/**
 * The commands in a command line that might read something private. With none, the line is made only of known readers
 * whose every path was checked, so an engine's own fast path for reading may run it.
 */
export const unprovenIn = Effect.fnUntraced(function* (
  text: string,
  folder: string,
  bounds: Bounds,
): Effect.fn.Return<ReadonlyArray<Unproven>> {
  const places = yield* placesOf(bounds)
  const { commands, plain, reads } = yield* walk(text, folder, places)
  const readsPrivate = yield* Effect.exists(reads, (path) => reachesPrivate(path, places))
  if (readsPrivate || commands.length === 0) return [{ text, words: [], strays: readsPrivate }]
  const unproven: Array<Unproven> = []
  for (const command of commands) {
    const reading = readingOf(command.values)
    const strays = reading === "strays" || (reading === "named" && !(yield* staysClear(command, places)))
    if (strays || reading === "unknown" || command.open || !plain)
      unproven.push({ text: command.text, words: command.values, strays })
  }
  return unproven
})
