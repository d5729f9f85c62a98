import { opendirSync, type Stats } from "node:fs"
import { basename, join } from "node:path"
import { hasPlaceholderMark } from "@untether/core"
import { decodePath, native } from "../names.ts"
import { isLinkedWorktree } from "../repository.ts"
import { inSlices, statsOf } from "../stats.ts"
import { type Entry, stamped } from "./manifest.ts"

/** Files and folders that git does not list, and that a snapshot still looks at. */
export const MOST_WATCHED = 25_000
/** A dependency or build folder is looked through only if it is small. */
const GENERATED_ENTRIES = { each: 200, all: 2000 }

const GENERATED = new Set(
  [
    "node_modules bower_components .pnpm-store vendor Pods deps .venv venv .tox .nox .terraform",
    "build _build dist target obj DerivedData coverage .next .nuxt .svelte-kit .turbo .gradle .dart_tool",
    ".cache .parcel-cache __pycache__ .mypy_cache .pytest_cache .ruff_cache",
  ].flatMap((names) => names.split(" ")),
)
/** Files by which tools mark a folder of theirs, whatever it is called. */
const GENERATED_MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"]

interface Child {
  readonly name: string
  readonly isFolder: boolean
}

const childrenOf = (folder: string, most: number) => {
  try {
    // Latin-1 maps each byte to one character, so no name is lost.
    const handle = opendirSync(native(folder), { encoding: "latin1", bufferSize: 256 })
    try {
      const children: Array<Child> = []
      for (let next = handle.readSync(); next; next = handle.readSync()) {
        const name = /[\x80-\xff]/.test(next.name) ? decodePath(Buffer.from(next.name, "latin1")) : next.name
        if (children.push({ name, isFolder: next.isDirectory() }) > most) return "oversized"
      }
      return children
    } finally {
      handle.closeSync()
    }
  } catch {
    return "unreadable"
  }
}

/** Every file below a folder, unless it has more than `most` entries in all. */
const filesBelow = (directory: string, top: string, most: number) => {
  const files: Array<string> = []
  const folders = [top]
  for (const folder of folders) {
    const children = childrenOf(join(directory, folder), most + 1 - files.length - folders.length)
    if (typeof children === "string") return undefined
    for (const { name, isFolder } of children)
      if (isFolder) folders.push(`${folder}${name}/`)
      else files.push(folder + name)
  }
  return files
}

export interface SurveyOptions {
  readonly directory: string
  /** Where to look. A folder ends with a slash, and the directory itself is `""`. */
  readonly roots: Iterable<string>
  /** Files that git lists, and private state. */
  readonly passOver: (path: string) => boolean
  /** Folders that hold a file which git lists. These are always looked through. */
  readonly occupied: ReadonlySet<string>
}

/**
 * Finds what git does not list: ignored files, the files of submodules and nested repositories, and untracked folders.
 * It goes breadth first, so that what a limit cuts off is the deepest.
 */
export const survey = async ({ directory, roots, passOver, occupied }: SurveyOptions) => {
  const entries: Array<Entry> = []
  const ignored: Array<string> = []
  const nested: Array<string> = []
  const queue: Array<{ readonly path: string; readonly inRepository: boolean }> = []
  const left = { watched: MOST_WATCHED, generated: GENERATED_ENTRIES.all, oversized: 4 }

  const found = (path: string, inRepository: boolean) => {
    if (passOver(path)) return
    if (path === "" || path.endsWith("/")) queue.push({ path, inRepository })
    else (inRepository ? nested : ignored).push(path)
  }

  const skim = (path: string, stats: Stats) => {
    const files = filesBelow(directory, path, Math.min(GENERATED_ENTRIES.each, left.generated))
    left.generated = Math.max(0, left.generated - (files?.length ?? GENERATED_ENTRIES.each))
    entries.push(stamped(path, files ? "generated" : "closed", stats))
    for (const file of files ?? []) {
      const its = passOver(file) ? undefined : statsOf(directory, file)
      if (its) entries.push(stamped(file, "output", its))
    }
  }

  const open = ({ path, inRepository }: (typeof queue)[number]) => {
    const stats = statsOf(directory, path.slice(0, -1))
    if (!stats?.isDirectory()) return
    const optional = path !== "" && !occupied.has(path.slice(0, -1))
    if (optional && GENERATED.has(basename(path))) return skim(path, stats)
    // A folder that is too large leaves the allowance to smaller ones, but finding that out takes time too.
    const most = !optional ? Number.POSITIVE_INFINITY : left.oversized > 0 ? left.watched : 0
    const children = childrenOf(join(directory, path), most)
    if (children === "oversized") left.oversized--
    if (typeof children === "string") return void entries.push(stamped(path, "closed", stats))
    if (children.length === 0 && hasPlaceholderMark(stats)) return
    const holds = (name: string) => optional && children.some((child) => child.name === name)
    if (holds(".git") && isLinkedWorktree(join(directory, path))) return void entries.push({ path, kind: "closed" })
    if (GENERATED_MARKERS.some(holds)) return skim(path, stats)
    if (optional) left.watched -= children.length
    const foreign = inRepository || holds(".git")
    if (path !== "" && !inRepository) entries.push({ path, kind: "folder", mode: stats.mode & 0o777 })
    for (const { name, isFolder } of children) if (name !== ".git") found(path + name + (isFolder ? "/" : ""), foreign)
  }

  for (const root of roots) found(root, false)
  await inSlices(queue, open)
  return { entries, ignored, nested }
}
