import { createHash } from "node:crypto"
import type { Stats } from "node:fs"
import {
  chmod,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  rename,
  rm,
  rmdir,
  symlink,
  unlink,
  writeFile,
} from "node:fs/promises"
import { dirname, join } from "node:path"
import { unlessAbsent } from "../error.ts"
import { claim, draftIn } from "../files/save.ts"
import { pruneFolders } from "../prune-folders.ts"
import type { Version } from "./diff.ts"
import { foldersAbove } from "./store.ts"
import { LARGEST_FILE } from "./take.ts"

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

export const statsAt = (file: string) => lstat(file).catch(unlessAbsent)

const versionOnDisk = async (file: string, stats: Stats) => {
  const link = stats.isSymbolicLink()
  if (!link && !(stats.isFile() && stats.size <= LARGEST_FILE)) return "other"
  const bytes = link ? await readlink(file, "buffer") : await readFile(file)
  const hash = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex")
  return `${link ? LINK : stats.mode & 0o100 ? EXECUTABLE : "100644"} ${hash}`
}

const holdsOnly = async (root: string, folder: string, going: ReadonlySet<string>): Promise<boolean> => {
  for (const child of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = `${folder}/${child.name}`
    if (!(child.isDirectory() ? await holdsOnly(root, path, going) : going.has(path))) return false
  }
  return true
}

/** Goes by the bytes on disk, never by times, and through no link. `going` is what will have been removed by then. */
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
  const found = await versionOnDisk(join(root, path), stats)
  const is = (version: Version | undefined) => version && found === `${version.mode} ${version.hash}`
  return is(from) ? "ready" : is(to) ? "done" : "changed-since"
}

export const remove = async (root: string, step: Step): Promise<Finding> => {
  const finding = await inspect(root, step)
  const file = join(root, step.path)
  if (finding === "ready") await unlink(file).then(() => pruneFolders(root, file))
  return finding
}

const removeEmptyTree = async (folder: string) => {
  for (const child of await readdir(folder, { withFileTypes: true }))
    if (child.isDirectory()) await removeEmptyTree(join(folder, child.name))
  await rmdir(folder)
}

/** Git records only whether a file is executable, so the rest of the mode is taken from the file being replaced. */
const writeDraft = async (draft: string, { to, bytes, privateMode = 0o666 }: Loaded, replaced: Stats | undefined) => {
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
  const file = join(root, step.path)
  const replaced = await statsAt(file)
  if (replaced?.isDirectory()) await removeEmptyTree(file)
  await mkdir(dirname(file), { recursive: true })
  // Making a link fails by itself if the name is taken, and some systems cannot hard-link one.
  if (!step.from && step.to?.mode === LINK) return symlink(step.bytes, file).then(() => finding)
  const draft = draftIn(dirname(file))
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
