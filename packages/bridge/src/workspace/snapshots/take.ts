import { access, constants, lstat, realpath } from "node:fs/promises"
import { dirname, join, relative } from "node:path"
import { fingerprint, realLocation } from "@untether/core"
import { Array as Arr, Effect } from "effect"
import { codeOf } from "../../config/config-error.ts"
import { isAbsent, workspaceError } from "../error.ts"
import { fields, gitIn, line, terminated } from "../git.ts"
import { isPrivate, notePrivate } from "./modes.ts"
import { foldersAbove, keep, prepare, type Store } from "./store.ts"

export const LARGEST_FILE = 10 * 2 ** 20
const MOST_FILES = 200_000
const MOST_NEW_BYTES = 2 * 2 ** 30
/** Git's time for one pack grows with the square of this, and each batch survives a restart. */
const BATCH = 5000
const WORTH_A_PACK = 100
const STORES_REMEMBERED = 8

/** What a private index held when we last wrote it, which saves asking git again. */
interface Known {
  readonly mark: string
  readonly paths: ReadonlySet<string>
  readonly tree: string
}
export type Memory = Map<string, Known>

/** The user's own repository says which files count. Listing them runs no filter and writes nothing. */
const listFiles = Effect.fnUntraced(function* ({ directory, folder }: Store) {
  const list = (...flags: ReadonlyArray<string>) =>
    Effect.map(gitIn(directory)(["ls-files", "-z", "--others", "--exclude-standard", ...flags]), fields)
  const [rows, ignored] = yield* Effect.all([list("--cached", "--stage", "-t"), list("--ignored", "--directory")], {
    concurrency: 2,
  })
  // Git also names a directory that merely has nothing else in it; then it names the contents too.
  const opened = new Set(ignored.flatMap(foldersAbove))
  const unseen = ignored.filter((path) => !(path.endsWith("/") && opened.has(path.slice(0, -1))))
  const ours = `${relative(directory, yield* realLocation(dirname(folder)))}/`
  const files = new Set<string>()
  for (const row of rows) {
    const path = row.startsWith("?") ? row.slice(2) : row.slice(row.indexOf("\t") + 1)
    if (/^[^?] 160000 /.test(row)) unseen.push(path, `${path}/`)
    else if (path.endsWith("/")) unseen.push(path)
    else if (!path.startsWith(ours)) files.add(path)
  }
  return { files, unseen }
})

/** The size of each path that can be stored, and the mode of each private one. Those that exist and cannot are `left`. */
const measure = async (directory: string, paths: ReadonlyArray<string>) => {
  const sizes = new Map<string, number>()
  const modes = new Map<string, number>()
  const left: Array<string> = []
  const folders = new Map<string, Promise<string>>()
  const look = async (path: string) => {
    const file = join(directory, path)
    const folder = dirname(file)
    if (!folders.has(folder)) folders.set(folder, realpath(folder))
    if ((await folders.get(folder)) !== folder) return
    const stats = await lstat(file)
    if (stats.isDirectory()) return
    if (!stats.isSymbolicLink() && !(stats.isFile() && stats.size <= LARGEST_FILE)) return void left.push(path)
    if (stats.isFile()) await access(file, constants.R_OK)
    sizes.set(path, stats.size)
    if (stats.isFile() && isPrivate(stats.mode)) modes.set(path, stats.mode & 0o777)
  }
  const lookOrLeave = (path: string) =>
    look(path).catch((error) => isAbsent(error) || codeOf(error) === "ELOOP" || left.push(path))
  for (const some of Arr.chunksOf(paths, 64)) await Promise.all(some.map(lookOrLeave))
  return { sizes, modes, left }
}

const tooMuch = () =>
  workspaceError("too-large", "This directory holds too much for snapshots. Add generated files to `.gitignore`.")

const updateIndex = Effect.fnUntraced(function* ({ git }: Store, removed: Array<string>, added: Array<string>) {
  if (removed.length > 0)
    yield* git(["update-index", "-z", "--force-remove", "--stdin"], { input: terminated(removed) })
  for (const batch of Arr.chunksOf(added.sort(), BATCH))
    yield* git(["update-index", "-z", "--add", "--replace", "--stdin"], {
      input: terminated(batch),
      // Files that git takes for big are streamed into one pack, far quicker than a file for each.
      config: batch.length > WORTH_A_PACK ? { "core.bigFileThreshold": "1" } : {},
    })
})

/** Three git processes side by side when nothing changed, and two or three more when something did. */
export const take = Effect.fnUntraced(function* (store: Store, memory: Memory) {
  const markNow = fingerprint([join(store.folder, "index")])
  const mark = yield* markNow
  const remembered = memory.get(store.folder)
  const current = remembered?.mark === mark ? remembered : undefined
  memory.delete(store.folder)

  const staleFiles = Effect.map(store.git(["diff-files", "-z", "--name-only"]), fields)
  const [{ files, unseen }, staleIfKnown] = yield* Effect.all(
    [listFiles(store), current ? staleFiles : Effect.succeed(undefined)],
    { concurrency: 2 },
  )
  if (files.size > MOST_FILES) return yield* tooMuch()
  if (!current) yield* prepare(store)
  const known = current?.paths ?? new Set(fields(yield* store.git(["ls-files", "-z"])))
  const stale = new Set(staleIfKnown ?? (yield* staleFiles))

  const toRead = [...files].filter((path) => stale.has(path) || !known.has(path))
  const { sizes, modes, left } = yield* Effect.promise(() => measure(store.directory, toRead))
  if ([...sizes.values()].reduce((sum, size) => sum + size, 0) > MOST_NEW_BYTES) return yield* tooMuch()
  for (const path of toRead) if (!sizes.has(path)) files.delete(path)
  const removed = [...known].filter((path) => !files.has(path))
  yield* notePrivate(store, modes)
  yield* updateIndex(store, removed, [...sizes.keys()])

  const same = current && removed.length + sizes.size === 0
  const tree = same ? current.tree : line(yield* store.git(["write-tree"]))
  memory.set(store.folder, { mark: yield* markNow, paths: files, tree })
  for (const folder of [...memory.keys()].slice(0, -STORES_REMEMBERED)) memory.delete(folder)
  return yield* keep(store, tree, [...unseen, ...left])
})
