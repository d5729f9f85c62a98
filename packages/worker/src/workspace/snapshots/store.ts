import { createHash, randomUUID } from "node:crypto"
import { mkdir, realpath, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { writeWhole } from "@untether/core"
import { KEPT_DAYS, Snapshot, type TurnSnapshots, workspaceError } from "@untether/machine"
import { Clock, Effect } from "effect"
import { onDisk } from "../error.ts"
import { type Git, gitIn } from "../git.ts"
import type { Written } from "./manifest.ts"

const GONE = `That turn's snapshots are gone. They are kept for ${KEPT_DAYS} days, or until the cache is full.`

/**
 * One directory's snapshots: a git repository of our own, outside the project. The user's `git gc` and `git push`
 * never meet it, and no setting, filter or hook that an agent can write applies to it.
 */
export interface Store {
  readonly directory: string
  readonly folder: string
  readonly git: Git
  /** The manifests that were last written, in any store, by hash. */
  readonly recent: Map<string, Written>
}

const SKELETON = {
  HEAD: "ref: refs/heads/none\n",
  // Loose refs are what the cache lists and removes.
  config: [
    "[core]\nbare = false\ncompression = 1\nquotePath = false",
    "[gc]\npackRefs = false\nautoDetach = false",
    "[pack]\nthreads = 1\nwindowMemory = 64m\n",
  ].join("\n"),
  // This outranks the project's attributes, so bytes are stored as they are. No filter is defined here, so none runs.
  "info/attributes": "* -text -ident -working-tree-encoding !eol !diff\n",
}

/** Folders in a store, with a file for each snapshot. */
export const REFS = "refs/kept"
/** When its turn was last undone or redone. */
export const PINS = "pinned"
/** For a snapshot from 0.1.0, the paths that it left out. */
export const UNSEEN = "unseen"

export const privateGit = (folder: string, cwd: string) =>
  gitIn(cwd, { env: { GIT_DIR: folder, GIT_WORK_TREE: cwd, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" } })

export const storeOf = (home: string, path: string, recent: Store["recent"]) =>
  onDisk(path, async (): Promise<Store> => {
    const directory = await realpath(path)
    const folder = join(home, createHash("sha256").update(directory).digest("hex").slice(0, 24))
    return { directory, folder, git: privateGit(folder, directory), recent }
  })

export const prepare = ({ folder }: Store) =>
  onDisk(folder, async () => {
    for (const name of ["objects", "info", REFS]) await mkdir(join(folder, name), { recursive: true, mode: 0o700 })
    // A diff or an undo may be reading the store.
    for (const [name, text] of Object.entries(SKELETON)) await writeWhole(join(folder, name), text)
    // Left by a crash, it would stop every later snapshot.
    await rm(join(folder, "index.lock"), { force: true })
  })

/** The manifest holds the tree, so one ref keeps both. */
export const keep = Effect.fnUntraced(function* (store: Store, parts: Pick<Snapshot, "tree" | "manifest" | "head">) {
  const id = `${Math.floor(yield* Clock.currentTimeMillis)}-${randomUUID()}`
  yield* onDisk(store.folder, () => writeFile(join(store.folder, REFS, id), `${parts.manifest}\n`))
  return Snapshot.make({ directory: store.directory, id, ...parts })
})

/** Once a turn is undone, its snapshots may hold the only copy of its work, so they are kept for a full term from now. */
export const pin = Effect.fnUntraced(function* ({ folder }: Store, { before, after }: TurnSnapshots) {
  const now = Math.floor(yield* Clock.currentTimeMillis)
  yield* onDisk(folder, async () => {
    await mkdir(join(folder, PINS), { recursive: true })
    for (const { id } of [before, after]) await writeWhole(join(folder, PINS, id), String(now))
  })
})

export const expired = () => workspaceError("expired", GONE)

/** The content of each object, or `undefined` for one that the store lacks. */
export const readObjects = Effect.fnUntraced(function* ({ git }: Store, names: ReadonlyArray<string>) {
  let rest = yield* git(["cat-file", "--batch=%(objectsize)"], { input: names.map((name) => `${name}\n`).join("") })
  return names.map(() => {
    const start = rest.indexOf("\n") + 1
    const end = start + Number(rest.toString("utf8", 0, start))
    const bytes = end < rest.length ? rest.subarray(start, end) : undefined
    rest = rest.subarray(bytes ? end + 1 : start)
    return bytes
  })
})
