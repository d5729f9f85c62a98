import { createHash } from "node:crypto"
import type { PathLike, Stats } from "node:fs"
import {
  chmod,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  rename,
  rm,
  symlink,
  unlink,
  writeFile,
} from "node:fs/promises"
import { dirname, join } from "node:path"
import { unlessAbsent } from "../error.ts"
import { claim, draftIn } from "../files/save.ts"
import { decodePath, foldersAbove, native } from "../names.ts"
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

const statsAt = (file: string) => lstat(native(file)).catch(unlessAbsent)

const namesIn = async (folder: string) => (await readdir(native(folder), "buffer")).map(decodePath)

const versionOnDisk = async (file: PathLike, stats: Stats) => {
  const link = stats.isSymbolicLink()
  if (!link && !(stats.isFile() && stats.size <= LARGEST_FILE)) return "other"
  const bytes = link ? await readlink(file, "buffer") : await readFile(file)
  const hash = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex")
  return `${link ? LINK : stats.mode & 0o100 ? EXECUTABLE : "100644"} ${hash}`
}

const holdsOnly = async (root: string, folder: string, going: ReadonlySet<string>): Promise<boolean> => {
  if (!going.has(`${folder}/`)) return false
  for (const name of await namesIn(join(root, folder))) {
    const path = `${folder}/${name}`
    if (!((await statsAt(join(root, path)))?.isDirectory() ? await holdsOnly(root, path, going) : going.has(path)))
      return false
  }
  return true
}

/**
 * Goes by the bytes on disk, never by times, and through no link. `going` is the files that will have been removed by
 * then, and the folders, ending with a slash, that will have been if that empties them.
 */
export const inspect = async (
  root: string,
  { path, from, to }: Step,
  going: ReadonlySet<string> = new Set(),
): Promise<Finding> => {
  const whenAbsent = (free: boolean) => (to ? (from ? "changed-since" : free ? "ready" : "blocked") : "done")
  for (const folder of foldersAbove(path)) {
    const stats = await statsAt(join(root, folder))
    if (!stats?.isDirectory()) return whenAbsent(!stats || going.has(folder))
  }
  const stats = await statsAt(join(root, path))
  if (!stats || stats.isDirectory()) return whenAbsent(!stats || (await holdsOnly(root, path, going)))
  const found = await versionOnDisk(native(join(root, path)), stats)
  const is = (version: Version | undefined) => version && found === `${version.mode} ${version.hash}`
  return is(from) ? "ready" : is(to) ? "done" : "changed-since"
}

export const remove = async (root: string, step: Step): Promise<Finding> => {
  const finding = await inspect(root, step)
  if (finding === "ready") await unlink(native(join(root, step.path)))
  return finding
}

/** Git records only whether a file is executable, so the rest of the mode is taken from the file being replaced. */
const writeDraft = async (draft: PathLike, { to, bytes, privateMode = 0o666 }: Loaded, replaced: Stats | undefined) => {
  if (to?.mode === LINK) return symlink(bytes, draft)
  const executable = to?.mode === EXECUTABLE
  const withBit = (plain: number) => (executable ? plain | 0o100 | ((plain & 0o044) >> 2) : plain)
  if (!replaced?.isFile()) return writeFile(draft, bytes, { flag: "wx", mode: withBit(privateMode & 0o666) })
  await writeFile(draft, bytes, { flag: "wx", mode: 0o600 })
  await chmod(
    draft,
    Boolean(replaced.mode & 0o100) === executable ? replaced.mode & 0o777 : withBit(replaced.mode & 0o666),
  )
}

export const write = async (root: string, step: Loaded): Promise<Finding> => {
  const finding = await inspect(root, step)
  if (finding !== "ready") return finding
  const path = join(root, step.path)
  const file = native(path)
  const replaced = await statsAt(path)
  await mkdir(native(dirname(path)), { recursive: true })
  // Making a link fails by itself if the name is taken, and some systems cannot hard-link one.
  if (!step.from && step.to?.mode === LINK) return symlink(step.bytes, file).then(() => finding)
  const draft = native(draftIn(dirname(path)))
  try {
    await writeDraft(draft, step, replaced)
    if (!step.from) return (await claim(draft, file)) ? finding : "changed-since"
    // Writing took time, in which somebody may have saved the file.
    const last = await inspect(root, step)
    if (last === "ready") await rename(draft, file)
    return last
  } finally {
    await rm(draft, { force: true })
  }
}
