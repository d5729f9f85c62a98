import { accessSync, constants, realpathSync, type Stats } from "node:fs"
import { dirname, join } from "node:path"
import { Effect, Either } from "effect"
import { fields, gitIn, pathInRow } from "../git.ts"
import { decodePath, leadingFolders, native } from "../names.ts"
import { inSlices, statsOf } from "../stats.ts"
import { GITLINK } from "./changes.ts"
import { type Entry, stamped } from "./manifest.ts"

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
    const path = tracked ? pathInRow(row) : row.slice(2)
    if (tracked && row.startsWith(GITLINK, 2)) roots.add(`${path}/`)
    else if (!path.endsWith("/")) visible.add(path)
    if (!tracked) for (const folder of leadingFolders(path)) occupied.add(folder)
  }
  return { visible, roots, occupied }
})

/** Names that git silently keeps out of an index, since some file system would take them for `.git`. */
const RESERVED = /(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)/i

export const isStorable = (path: string, stats: Stats) =>
  (stats.isSymbolicLink() || (stats.isFile() && stats.size <= LARGEST_FILE)) && !RESERVED.test(path)

const permits = (path: string, mode: number) => Either.isRight(Either.try(() => accessSync(native(path), mode)))

export const isReadable = (directory: string, path: string, stats: Stats) =>
  !stats.isFile() || permits(join(directory, path), constants.R_OK)

/** Git lists no folder that has a tracked file, even when that file is deleted or out of reach. */
const folderEntry = (directory: string, folder: string): Entry | undefined => {
  const stats = statsOf(directory, folder)
  if (!stats?.isDirectory()) return undefined
  const path = `${folder}/`
  const searchable = permits(join(directory, folder), constants.X_OK)
  return searchable ? { path, kind: "folder", mode: stats.mode & 0o777 } : stamped(path, "closed", stats)
}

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
      const nearest = leadingFolders(path).findLast((folder) => isDirect(join(directory, folder)))
      const entry = nearest !== undefined && !entries.has(`${nearest}/`) && folderEntry(directory, nearest)
      if (entry) entries.set(entry.path, entry)
    }
  })
  return { storable, entries: [...entries.values()], folders }
}
