// A file takes some twenty calls, and a promise for each would take many times as long. Only those that free a file's
// blocks are asynchronous, since they can wait on the disk.
import { createHash } from "node:crypto"
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  type PathLike,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { rename, unlink } from "node:fs/promises"
import { dirname, join } from "node:path"
import { unlessAbsent } from "../error.ts"
import { claim, draftIn } from "../files/save.ts"
import { decodePath, leadingFolders, native } from "../names.ts"
import type { Version } from "./changes.ts"
import { LARGEST_FILE } from "./listing.ts"

const LINK = "120000"
const EXECUTABLE = "100755"

/** One path's way from the version that should be on disk to the one that is wanted. */
export interface Step {
  readonly path: string
  readonly from: Version | undefined
  readonly to: Version | undefined
}

/** A step with all that it takes to write the wanted version. */
export interface Loaded extends Step {
  readonly bytes: Buffer
  readonly privateMode: number | undefined
}

/** `done` means that the wanted version is there already. */
export type Finding = "ready" | "done" | "changed-since" | "blocked"

const statsAt = (file: string) => {
  try {
    return lstatSync(native(file), { throwIfNoEntry: false })
  } catch (error) {
    return unlessAbsent(error)
  }
}

const namesIn = (folder: string) => readdirSync(native(folder), "buffer").map(decodePath)

const versionOnDisk = (file: PathLike, stats: Stats) => {
  const link = stats.isSymbolicLink()
  if (!link && !(stats.isFile() && stats.size <= LARGEST_FILE)) return "other"
  const bytes = link ? readlinkSync(file, "buffer") : readFileSync(file)
  const hash = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex")
  return `${link ? LINK : stats.mode & 0o100 ? EXECUTABLE : "100644"} ${hash}`
}

const holdsOnly = (root: string, folder: string, going: ReadonlySet<string>): boolean => {
  if (!going.has(`${folder}/`)) return false
  for (const name of namesIn(join(root, folder))) {
    const path = `${folder}/${name}`
    if (!(statsAt(join(root, path))?.isDirectory() ? holdsOnly(root, path, going) : going.has(path))) return false
  }
  return true
}

/**
 * Goes by the bytes on disk, never by times, and through no link. `going` is the files that will have been removed by
 * then, and the folders, ending with a slash, that will have been if that empties them.
 */
export const inspect = (root: string, { path, from, to }: Step, going: ReadonlySet<string> = new Set()): Finding => {
  const whenAbsent = (free: boolean) => (to ? (from ? "changed-since" : free ? "ready" : "blocked") : "done")
  for (const folder of leadingFolders(path)) {
    const stats = statsAt(join(root, folder))
    if (!stats?.isDirectory()) return whenAbsent(!stats || going.has(folder))
  }
  const stats = statsAt(join(root, path))
  if (!stats || stats.isDirectory()) return whenAbsent(!stats || holdsOnly(root, path, going))
  const found = versionOnDisk(native(join(root, path)), stats)
  const is = (version: Version | undefined) => version && found === `${version.mode} ${version.hash}`
  return is(from) ? "ready" : is(to) ? "done" : "changed-since"
}

export const remove = async (root: string, step: Step): Promise<Finding> => {
  const finding = inspect(root, step)
  if (finding === "ready") await unlink(native(join(root, step.path)))
  return finding
}

/** Git records only whether a file is executable, so the rest of the mode is taken from the file being replaced. */
const writeDraft = (draft: PathLike, { to, bytes, privateMode = 0o666 }: Loaded, replaced: Stats | undefined) => {
  if (to?.mode === LINK) return symlinkSync(bytes, draft)
  const executable = to?.mode === EXECUTABLE
  const withBit = (plain: number) => (executable ? plain | 0o100 | ((plain & 0o044) >> 2) : plain)
  if (!replaced?.isFile()) return writeFileSync(draft, bytes, { flag: "wx", mode: withBit(privateMode & 0o666) })
  writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 })
  chmodSync(
    draft,
    Boolean(replaced.mode & 0o100) === executable ? replaced.mode & 0o777 : withBit(replaced.mode & 0o666),
  )
}

export const write = async (root: string, step: Loaded): Promise<Finding> => {
  const finding = inspect(root, step)
  if (finding !== "ready") return finding
  const path = join(root, step.path)
  const file = native(path)
  const replaced = statsAt(path)
  mkdirSync(native(dirname(path)), { recursive: true })
  // Making a link fails by itself if the name is taken, and some systems cannot hard-link one.
  if (!step.from && step.to?.mode === LINK) {
    symlinkSync(step.bytes, file)
    return finding
  }
  const draft = native(draftIn(dirname(path)))
  try {
    writeDraft(draft, step, replaced)
    if (!step.from) return (await claim(draft, file)) ? finding : "changed-since"
    // Writing took time, in which somebody may have saved the file.
    const last = inspect(root, step)
    if (last === "ready") await rename(draft, file)
    return last
  } finally {
    rmSync(draft, { force: true })
  }
}
