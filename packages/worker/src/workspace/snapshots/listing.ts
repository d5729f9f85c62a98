import { createHash } from "node:crypto"
import { accessSync, constants, realpathSync, type Stats } from "node:fs"
import { dirname, join } from "node:path"
import { Effect, Either } from "effect"
import { fields, gitIn, pathInRow } from "../git.ts"
import { decodePath, leadingFolders, native } from "../names.ts"
import { inSlices, statsOf } from "../stats.ts"
import { GITLINK } from "./changes.ts"
import { type Entry, stamped } from "./manifest.ts"

export const LARGEST_FILE = 10 * 2 ** 20

/** What the user's index holds. */
export interface Tracked {
  /** A hash of git's rows, so that they are parsed again only when they change. */
  readonly digest: string
  readonly files: ReadonlySet<string>
  readonly submodules: ReadonlyArray<string>
}

const trackedIn = (rows: Buffer, last?: Tracked): Tracked => {
  const digest = createHash("sha256").update(rows).digest("hex")
  if (digest === last?.digest) return last
  const files = new Set<string>()
  const submodules: Array<string> = []
  for (const row of fields(rows)) {
    const path = pathInRow(row)
    if (row.startsWith(GITLINK, 2)) submodules.push(`${path}/`)
    else files.add(path)
  }
  return { digest, files, submodules }
}

const UNTRACKED_TAG = "?".charCodeAt(0)

const readRows = (rows: Buffer, last?: Tracked) => {
  // Git lists what is untracked first.
  let end = 0
  while (rows[end] === UNTRACKED_TAG) end = rows.indexOf(0, end) + 1
  /** Files that are not ignored. */
  const untracked = new Set<string>()
  const occupied = new Set<string>()
  for (const row of fields(rows.subarray(0, end))) {
    const path = row.slice(2)
    if (!path.endsWith("/")) untracked.add(path)
    for (const folder of leadingFolders(path)) occupied.add(folder)
  }
  return { tracked: trackedIn(rows.subarray(end), last), untracked, occupied }
}

/** The user's own repository says which files count. Listing them runs no filter and writes nothing. */
export const listFiles = Effect.fnUntraced(function* (directory: string, last?: Tracked) {
  const list = (...flags: ReadonlyArray<string>) => gitIn(directory)(["ls-files", "-z", "--others", ...flags])
  const [listed, others] = yield* Effect.all(
    [
      Effect.map(list("--exclude-standard", "--cached", "--stage", "-t"), (rows) => readRows(rows, last)),
      Effect.map(list("--directory"), fields),
    ],
    { concurrency: 2 },
  )
  /** All that is untracked, ignored or not, with a folder standing for its contents; and submodules. */
  const roots = [...others.map((path) => (path === "./" ? "" : path)), ...listed.tracked.submodules]
  return { ...listed, roots }
})

/** All that is kept of a file's `Stats`, which for every file of a large repository would fill the heap. */
export type Measured = Pick<Stats, "size" | "mode">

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
  const storable = new Map<string, Measured>()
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
    else if (stats && isStorable(path, stats) && isReadable(directory, path, stats))
      storable.set(path, { size: stats.size, mode: stats.mode })
    else if (stats) entries.set(path, stamped(path, "watched", stats))
    else {
      const nearest = leadingFolders(path).findLast((folder) => isDirect(join(directory, folder)))
      const entry = nearest !== undefined && !entries.has(`${nearest}/`) && folderEntry(directory, nearest)
      if (entry) entries.set(entry.path, entry)
    }
  })
  return { storable, entries: [...entries.values()], folders }
}
