import type { Stats } from "node:fs"
import { join } from "node:path"
import { dropOldest, fingerprint } from "@untether/core"
import { rarestFirst, type Snapshot, workspaceError } from "@untether/machine"
import { Array as Arr, Effect, Iterable as Iter, identity } from "effect"
import { fields, line, terminated } from "../git.ts"
import { inSlices, statsOf } from "../stats.ts"
import type { Cache } from "./cache.ts"
import { type HeadReading, readHead } from "./head.ts"
import { type Candidate, chooseIgnored } from "./ignored.ts"
import { isReadable, isStorable, listFiles, type Measured, measure, type Tracked } from "./listing.ts"
import { type Entry, stamped, writeManifest } from "./manifest.ts"
import { notePrivate } from "./modes.ts"
import { type PrivateState, sealedIn } from "./private.ts"
import { keep, prepare, type Store } from "./store.ts"
import { MOST_WATCHED, type SurveyOptions, survey } from "./survey.ts"

const MOST_FILES = 200_000
const MOST_NEW_BYTES = 2 * 2 ** 30
/** Roughly what a file costs in the index, a tree and a pack, besides its content. */
const BYTES_PER_FILE = 256
/** Git's time for one pack grows with the square of this, and each batch survives a restart. */
const BATCH = 5000
const WORTH_A_PACK = 100
const STORES_REMEMBERED = 8

/** What a private index held when we last wrote it, which saves asking git again. */
interface Known {
  readonly mark: string
  readonly paths: ReadonlySet<string>
  readonly snapshot: Snapshot
  readonly reading: HeadReading
  readonly tracked: Tracked
}
export type Memory = Map<string, Known>

const tooMuch = () =>
  workspaceError("too-large", "This directory holds too much for snapshots. Add generated files to `.gitignore`.")

const costOf = (files: ReadonlyMap<string, Measured>) =>
  [...files.values()].reduce((sum, { size }) => sum + size + BYTES_PER_FILE, 0)

/** What git does not list: an entry for all of it, and which of its files to store. */
const takeUnlisted = async (options: SurveyOptions, heldAs: (path: string) => Candidate["held"], room: number) => {
  const { directory } = options
  const { entries, ignored, nested } = await survey(options)
  const foreign = new Set(nested)
  const files = [...rarestFirst(ignored.sort(), identity), ...nested.sort()]
  // They keep no `Stats`, which in such numbers would take longer to collect than to read.
  const candidates: Array<Candidate & { readonly entry: Entry }> = []
  await inSlices(files.slice(0, MOST_WATCHED), (path) => {
    const stats = statsOf(directory, path)
    if (!stats) return
    const entry = stamped(path, "watched", stats)
    if (foreign.has(path) || !isStorable(path, stats)) entries.push(entry)
    else candidates.push({ path, size: stats.size, held: heldAs(path), entry })
  })
  for (const path of files.slice(MOST_WATCHED)) entries.push({ path, kind: "closed" })
  /** With the `Stats` of those that have to be read. */
  const stored = new Map<string, Stats | undefined>()
  for (const { path, held } of chooseIgnored(candidates, room)) {
    const stats = held === "current" ? undefined : statsOf(directory, path)
    if (held === "current" || (stats && isReadable(directory, path, stats))) stored.set(path, stats)
  }
  for (const { path, entry } of candidates) entries.push(stored.has(path) ? { ...entry, kind: "ignored" } : entry)
  return { entries, stored }
}

const updateIndex = Effect.fnUntraced(function* ({ git }: Store, removed: Array<string>, added: Array<string>) {
  if (removed.length > 0)
    yield* git(["update-index", "-z", "--force-remove", "--stdin"], { input: terminated(removed) })
  for (const batch of Arr.chunksOf(added.sort(), BATCH))
    yield* git(["update-index", "-z", "--add", "--replace", "--stdin"], {
      input: terminated(batch),
      // Files that git takes for big are streamed into one pack, far quicker than a file for each.
      config: batch.length > WORTH_A_PACK ? { "core.bigFileThreshold": "1" } : {},
    })
})

/** Three git processes side by side when nothing changed, and two or three more when something did. */
export const take = Effect.fnUntraced(function* (store: Store, state: PrivateState, cache: Cache, memory: Memory) {
  const { directory } = store
  const markNow = fingerprint([join(store.folder, "index")])
  const mark = yield* markNow
  const remembered = memory.get(store.folder)
  const current = remembered?.mark === mark ? remembered : undefined
  memory.delete(store.folder)

  const staleFiles = Effect.map(store.git(["diff-files", "-z", "--name-only"]), fields)
  const [{ tracked, untracked, roots, occupied }, staleIfKnown, reading, sealed, room] = yield* Effect.all(
    [
      listFiles(directory, remembered?.tracked),
      current ? staleFiles : Effect.succeed(undefined),
      readHead(directory, current?.reading),
      sealedIn(directory, state),
      cache.room,
    ],
    { concurrency: "unbounded" },
  )
  const isListed = (path: string) => tracked.files.has(path) || untracked.has(path)
  const listedWhere = (test: (path: string) => boolean) => [
    ...Iter.filter(tracked.files, test),
    ...Iter.filter(untracked, test),
  ]
  const hidden = new Set(sealed.paths.length > 0 ? listedWhere(sealed.covers) : [])
  if (tracked.files.size + untracked.size - hidden.size > MOST_FILES) return yield* tooMuch()
  if (!current) yield* prepare(store)
  const known = current?.paths ?? new Set(fields(yield* store.git(["ls-files", "-z"])))
  const stale = new Set(staleIfKnown ?? (yield* staleFiles))
  const heldAs = (path: string) => (!known.has(path) ? "no" : stale.has(path) ? "stale" : "current")

  const toRead = listedWhere((path) => !hidden.has(path) && heldAs(path) !== "current")
  const listed = yield* Effect.promise(() => measure(directory, toRead))
  const writing = listed.storable
  if (costOf(writing) > MOST_NEW_BYTES) return yield* tooMuch()
  const options: SurveyOptions = {
    directory,
    occupied,
    roots: new Set([...roots, ...listed.folders]),
    // On macOS, git composes the accents that the disk may keep apart.
    passOver: (path) => isListed(path) || isListed(path.normalize()) || sealed.covers(path),
  }
  const unlisted = yield* Effect.promise(() => takeUnlisted(options, heldAs, Math.max(0, room - costOf(writing))))
  const entries: ReadonlyArray<Entry> = [...listed.entries, ...unlisted.entries]

  for (const [path, stats] of unlisted.stored) if (stats) writing.set(path, stats)
  const isHeld = (path: string) => writing.has(path) || (!hidden.has(path) && heldAs(path) === "current")
  const removed = [...Iter.filter(known, (path) => !(isListed(path) ? isHeld(path) : unlisted.stored.has(path)))]
  const samePaths = removed.length === 0 && [...writing.keys()].every((path) => known.has(path))
  const paths = samePaths ? known : new Set([...listedWhere(isHeld), ...unlisted.stored.keys()])
  const writeTree = Effect.all([notePrivate(store, writing), updateIndex(store, removed, [...writing.keys()])]).pipe(
    Effect.zipRight(Effect.map(store.git(["write-tree"]), line)),
  )
  const same = current && removed.length + writing.size === 0
  const tree = same ? current.snapshot.tree : yield* cache.spend(store, costOf(writing), writeTree)
  const manifest = yield* writeManifest(store, tree, entries, current?.snapshot)
  const snapshot = yield* keep(store, { tree, manifest, head: reading.head })
  memory.set(store.folder, { mark: yield* markNow, paths, snapshot, reading, tracked })
  dropOldest(memory, STORES_REMEMBERED)
  return snapshot
})
