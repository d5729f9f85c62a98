// Git records no folders. Those of a snapshot are the ones that its files imply, and the ones that its manifest names.

import { mkdir, rmdir } from "node:fs/promises"
import { join } from "node:path"
import type { Snapshot } from "@untether/machine"
import { Effect } from "effect"
import { fields } from "../git.ts"
import { leadingFolders, native } from "../names.ts"
import { statsOf } from "../stats.ts"
import type { Manifest } from "./manifest.ts"
import type { Sealed } from "./private.ts"
import type { Store } from "./store.ts"

export interface Side {
  readonly snapshot: Snapshot
  readonly manifest: Manifest
}

const foldersOf = Effect.fnUntraced(function* ({ git }: Store, { snapshot, manifest }: Side) {
  const modes = new Map<string, number | undefined>()
  const all = new Set(fields(yield* git(["ls-tree", "-r", "-d", "-z", "--name-only", snapshot.tree])))
  const own = new Set(all)
  for (const { path, kind, mode } of manifest.entries.values()) {
    for (const folder of leadingFolders(`${path}.`)) all.add(folder)
    if (kind !== "folder") continue
    own.add(path.slice(0, -1))
    modes.set(path.slice(0, -1), mode)
  }
  return { own, modes, mayHave: (folder: string) => all.has(folder) || manifest.blindTo(folder) }
})

/** Makes the folders that only `to` has, and removes those that only `from` has if they are empty. */
export const folderSteps = Effect.fnUntraced(function* (store: Store, from: Side, to: Side, sealed: Sealed) {
  const { directory } = store
  const [start, end] = yield* Effect.all([foldersOf(store, from), foldersOf(store, to)], { concurrency: 2 })
  const only = (folders: Iterable<string>, other: typeof start) =>
    [...folders].filter((folder) => !other.mayHave(folder) && !sealed.covers(folder)).sort()
  const isFolder = (path: string) => statsOf(directory, path)?.isDirectory()

  const make = async () => {
    for (const wanted of only(end.modes.keys(), start))
      for (const folder of [...leadingFolders(wanted), wanted]) {
        const mode = (end.modes.get(folder) ?? 0o777) | 0o700
        if (!statsOf(directory, folder)) await mkdir(native(join(directory, folder)), { mode }).catch(() => {})
        if (!isFolder(folder)) break
      }
  }

  // A snapshot from 0.1.0 names no empty folders, so one that may be older than it stays.
  const isNew = (folder: string) =>
    to.snapshot.manifest !== undefined || (statsOf(directory, folder)?.birthtimeMs ?? 0) >= to.manifest.takenAt
  const going = only(start.own, end).filter(isNew).reverse()
  const remove = async () => {
    for (const folder of going)
      if (leadingFolders(folder).every(isFolder)) await rmdir(native(join(directory, folder))).catch(() => {})
  }
  return { going: going.map((folder) => `${folder}/`), make: Effect.promise(make), remove: Effect.promise(remove) }
})
