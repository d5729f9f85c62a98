import { createHash, randomUUID } from "node:crypto"
import { mkdir, readdir, readFile, realpath, rm, stat, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { Clock, Duration, Effect, Schema } from "effect"
import { onDisk, unlessAbsent, workspaceError } from "../error.ts"
import { type Git, gitIn } from "../git.ts"
import type { Locks } from "../locks.ts"

export const KEPT_DAYS = 7

export const Snapshot = Schema.Struct({
  directory: Schema.String,
  id: Schema.String.pipe(Schema.pattern(/^\d+-[\da-f-]+$/)),
  /** Two snapshots with the same tree hold the same files. */
  tree: Schema.String.pipe(Schema.pattern(/^[\da-f]{40}$/)),
})
export type Snapshot = typeof Snapshot.Type

/**
 * One directory's snapshots: a git repository of our own, outside the project. The user's `git gc` and `git push`
 * never meet it, and no setting, filter or hook that an agent can write applies to it.
 */
export interface Store {
  readonly directory: string
  readonly folder: string
  readonly git: Git
}

const SKELETON = {
  HEAD: "ref: refs/heads/none\n",
  // Loose refs are what `prune` lists and removes.
  config: "[core]\nbare = false\ncompression = 1\nquotePath = false\n[gc]\npackRefs = false\nautoDetach = false\n",
  // This outranks the project's attributes, so bytes are stored as they are.
  "info/attributes": "* -text -filter -ident -working-tree-encoding !eol !diff\n",
}
const REFS = "refs/kept"
const UNSEEN = "unseen"

const privateGit = (folder: string, cwd: string) =>
  gitIn(cwd, { env: { GIT_DIR: folder, GIT_WORK_TREE: cwd, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" } })

export const storeOf = (home: string, path: string) =>
  onDisk(path, async (): Promise<Store> => {
    const directory = await realpath(path)
    const folder = join(home, createHash("sha256").update(directory).digest("hex").slice(0, 24))
    return { directory, folder, git: privateGit(folder, directory) }
  })

export const prepare = ({ folder }: Store) =>
  onDisk(folder, async () => {
    for (const name of ["objects", "info", REFS, UNSEEN])
      await mkdir(join(folder, name), { recursive: true, mode: 0o700 })
    for (const [name, text] of Object.entries(SKELETON)) await writeFile(join(folder, name), text)
    // Left by a crash, it would stop every later snapshot.
    await rm(join(folder, "index.lock"), { force: true })
  })

const Paths = Schema.parseJson(Schema.Array(Schema.String))

/** `unseen` is what was there but is not in the tree. A directory among them ends with a slash. */
export const keep = Effect.fnUntraced(function* (store: Store, tree: string, unseen: ReadonlyArray<string>) {
  const id = `${Math.floor(yield* Clock.currentTimeMillis)}-${randomUUID()}`
  yield* onDisk(store.folder, () =>
    Promise.all([
      writeFile(join(store.folder, REFS, id), `${tree}\n`),
      writeFile(join(store.folder, UNSEEN, id), Schema.encodeSync(Paths)(unseen)),
    ]),
  )
  return Snapshot.make({ directory: store.directory, id, tree })
})

/** Whether a path is one of these, or lies in one of the directories among them. */
const coveredBy = (paths: ReadonlyArray<string>) => {
  const all = new Set(paths)
  return (path: string) => all.has(path) || foldersAbove(path).some((folder) => all.has(`${folder}/`))
}

/** `a/b/c` gives `a` and `a/b`. */
export const foldersAbove = (path: string): Array<string> =>
  Array.from(path.matchAll(/\/(?=.)/gs), ({ index }) => path.slice(0, index))

export const recall = (store: Store, { id }: Snapshot) =>
  Effect.gen(function* () {
    const file = join(store.folder, UNSEEN, id)
    const [text, { mtimeMs }] = yield* onDisk(file, () => Promise.all([readFile(file, "utf8"), stat(file)]))
    // The time is the file system's own, to be compared with those of other files.
    return { missed: coveredBy(yield* Schema.decode(Paths)(text)), takenAt: mtimeMs }
  }).pipe(
    Effect.mapError(() =>
      workspaceError("expired", `That turn's snapshots are gone. They are kept for ${KEPT_DAYS} days.`),
    ),
  )

const pruneStore = Effect.fnUntraced(function* (folder: string, locks: Locks, oldest: number) {
  const worthPacking = yield* onDisk(folder, async () => {
    const ids = (await readdir(join(folder, REFS)).catch(unlessAbsent)) ?? []
    const old = ids.filter((id) => Number.parseInt(id, 10) < oldest)
    if (old.length === ids.length) return rm(folder, { recursive: true, force: true }).then(() => false)
    for (const id of old) for (const kind of [UNSEEN, REFS]) await rm(join(folder, kind, id), { force: true })
    return old.length > 0
  }).pipe(locks(folder))
  // The hour's grace spares what a snapshot is writing meanwhile, so none has to wait for this.
  if (worthPacking) yield* privateGit(folder, folder)(["gc", "--quiet", "--prune=1.hour.ago"])
})

export const prune = Effect.fnUntraced(function* (home: string, locks: Locks) {
  const oldest = (yield* Clock.currentTimeMillis) - Duration.toMillis(Duration.days(KEPT_DAYS))
  for (const name of (yield* onDisk(home, () => readdir(home).catch(unlessAbsent))) ?? [])
    yield* Effect.ignoreLogged(pruneStore(join(home, name), locks, oldest))
})
