import { accessSync, constants, realpathSync, type Stats } from "node:fs"
import { dirname, join } from "node:path"
import { Effect, Either } from "effect"
import { fields, gitIn } from "../git.ts"
import { decodePath, foldersAbove, native } from "../names.ts"
import { type Entry, stamped } from "./manifest.ts"
import { inSlices, statsOf } from "./survey.ts"

export const LARGEST_FILE = 10 * 2 ** 20

/** The user's own repository says which files count. Listing them runs no filter and writes nothing. */
export const listFiles = Effect.fnUntraced(function* (directory: string) {
  const list = (...flags: ReadonlyArray<string>) =>
    Effect.map(gitIn(directory)(["ls-files", "-z", "--others", ...flags]), fields)
  const [rows, untracked] = yield* Effect.all(
    [list("--exclude-standard", "--cached", "--stage", "-t"), list("--directory")],
    { concurrency: 2 },
  )
  /** Tracked, or untracked and not ignored. */
  const visible = new Set<string>()
  /** All that is untracked, ignored or not, with a folder standing for its contents; and submodules. */
  const roots = new Set(untracked.map((path) => (path === "./" ? "" : path)))
  const occupied = new Set<string>()
  for (const row of rows) {
    const tracked = !row.startsWith("?")
    const path = tracked ? row.slice(row.indexOf("\t") + 1) : row.slice(2)
    if (tracked && row.startsWith("160000", 2)) roots.add(`${path}/`)
    else if (!path.endsWith("/")) visible.add(path)
    if (!tracked) for (const folder of foldersAbove(path)) occupied.add(folder)
  }
  return { visible, roots, occupied }
})

/** Names that git silently keeps out of an index, since some file system would take them for `.git`. */
const RESERVED = /(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)/i

export const isStorable = (path: string, stats: Stats) =>
  (stats.isSymbolicLink() || (stats.isFile() && stats.size <= LARGEST_FILE)) && !RESERVED.test(path)

export const isReadable = (directory: string, path: string, stats: Stats) =>
  !stats.isFile() || Either.isRight(Either.try(() => accessSync(native(join(directory, path)), constants.R_OK)))

/** Sorts files that git listed into those to store, those that cannot be, and folders that are there in their stead. */
export const measure = async (directory: string, paths: ReadonlyArray<string>) => {
  const storable = new Map<string, Stats>()
  const entries = new Map<string, Entry>()
  const folders: Array<string> = []
  const direct = new Map<string, boolean>()
  const isDirect = (folder: string) => {
    const resolve = () => decodePath(realpathSync.native(native(folder), "buffer")) === folder
    if (!direct.has(folder))
      direct.set(
        folder,
        Either.getOrElse(Either.try(resolve), () => false),
      )
    return direct.get(folder)
  }
  await inSlices(paths, (path) => {
    const stats = isDirect(dirname(join(directory, path))) ? statsOf(directory, path) : undefined
    if (stats?.isDirectory()) folders.push(`${path}/`)
    else if (stats && isStorable(path, stats) && isReadable(directory, path, stats)) storable.set(path, stats)
    else if (stats) entries.set(path, stamped(path, "watched", stats))
    else {
      // Git lists no folder that has a tracked file, even when the file is deleted and the folder is empty.
      const nearest = foldersAbove(path).findLast((folder) => isDirect(join(directory, folder)))
      const its = nearest === undefined || entries.has(`${nearest}/`) ? undefined : statsOf(directory, nearest)
      if (its?.isDirectory())
        entries.set(`${nearest}/`, { path: `${nearest}/`, kind: "folder", mode: its.mode & 0o777 })
    }
  })
  return { storable, entries: [...entries.values()], folders }
}
