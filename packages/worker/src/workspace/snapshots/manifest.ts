// A manifest says what a snapshot's tree cannot: which of its files are ignored, and what was there but was not stored.
// It is split by path over several git objects, so a change to one entry stores one small object and no change none.

import { createHash, randomUUID } from "node:crypto"
import { existsSync, type Stats } from "node:fs"
import { mkdir, readFile, rename, stat, utimes, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { crc32, deflateSync } from "node:zlib"
import { dropOldest } from "@untether/core"
import type { Snapshot, TurnSnapshots } from "@untether/machine"
import { Array as Arr, Effect, Schema } from "effect"
import { onDisk } from "../error.ts"
import { leadingFolders } from "../names.ts"
import { expired, REFS, readObjects, type Store, UNSEEN } from "./store.ts"

const Kind = Schema.Literal(
  /** An ignored file that is in the tree. */
  "ignored",
  /** A file that is known only by its stamp. */
  "watched",
  /** A dependency or build folder that was small enough to look through. */
  "generated",
  /** A file in such a folder, known only by its stamp. */
  "output",
  /** A file or folder that was not looked into. */
  "closed",
  /** A folder that no tracked file implies. */
  "folder",
)
export type Kind = typeof Kind.Type

const Entry = Schema.Struct({
  /** A folder's ends with a slash. */
  path: Schema.String,
  kind: Kind,
  size: Schema.optional(Schema.Number),
  /** It differs once the file is written. Without one, nobody can tell. */
  stamp: Schema.optional(Schema.String),
  /** A folder's permissions. */
  mode: Schema.optional(Schema.Number),
})
export type Entry = typeof Entry.Type

export const stamped = (path: string, kind: Kind, { size, mtimeMs, ctimeMs }: Stats): Entry => ({
  path,
  kind,
  size,
  stamp: `${size} ${mtimeMs} ${ctimeMs}`,
})

export interface Manifest {
  readonly entries: ReadonlyMap<string, Entry>
  /** By the file system's own clock, to be compared with the times of other files. */
  readonly takenAt: number
  /** Whether a path lies in a folder that was not looked into. */
  readonly blindTo: (path: string) => boolean
  /** Whether a path that is not in the tree was there, or may have been. */
  readonly missed: (path: string) => boolean
}

/** An answer waits for its count of changes, which then need not read the turn's manifests back. */
const REMEMBERED = 4

/** A manifest as it was written: its entries, and the rows of a git tree that name its parts. */
export interface Written {
  readonly entries: ReadonlyArray<Entry>
  readonly rows: Buffer
}

const PARTS = Arr.makeBy(32, (index) => String(index).padStart(2, "0"))

/** Writes a loose object without the cost of starting git. Touching one that exists keeps `git gc` from pruning it. */
const writeObject = async ({ folder }: Store, type: "blob" | "tree", body: Buffer) => {
  const object = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body])
  const hash = createHash("sha1").update(object).digest("hex")
  const file = join(folder, "objects", hash.slice(0, 2), hash.slice(2))
  await utimes(file, new Date(), new Date()).catch(async () => {
    const draft = join(dirname(file), `tmp_obj_${randomUUID()}`)
    await mkdir(dirname(file), { recursive: true })
    await writeFile(draft, deflateSync(object, { level: 1 }))
    await rename(draft, file)
  })
  return hash
}

const treeRow = (head: string, hash: string) => Buffer.concat([Buffer.from(`${head}\0`), Buffer.from(hash, "hex")])

const writeParts = async (store: Store, entries: ReadonlyArray<Entry>) => {
  const parts = Arr.groupBy(entries, ({ path }) => PARTS[crc32(path) % PARTS.length] ?? "")
  const write = async (name: string) => {
    const text = JSON.stringify(parts[name]?.sort((one, other) => (one.path < other.path ? -1 : 1)))
    return treeRow(`100644 ${name}`, await writeObject(store, "blob", Buffer.from(text)))
  }
  return Buffer.concat(await Promise.all(Object.keys(parts).sort().map(write)))
}

const sameEntries = Arr.getEquivalence<Entry>(
  (one, other) =>
    one.path === other.path && one.kind === other.kind && one.stamp === other.stamp && one.mode === other.mode,
)

/**
 * Gives the hash of a tree that holds the manifest's parts, and the snapshot's own tree. The parts of `last` are
 * reused if they would be the same, and its ref still keeps them.
 */
export const writeManifest = (store: Store, tree: string, entries: ReadonlyArray<Entry>, last?: Snapshot) =>
  onDisk(store.folder, async () => {
    const kept = last?.manifest && existsSync(join(store.folder, REFS, last.id)) && store.recent.get(last.manifest)
    const written =
      kept && sameEntries(kept.entries, entries) ? kept : { entries, rows: await writeParts(store, entries) }
    const hash = await writeObject(store, "tree", Buffer.concat([written.rows, treeRow("40000 files", tree)]))
    store.recent.delete(hash)
    store.recent.set(hash, written)
    dropOldest(store.recent, REMEMBERED)
    return hash
  })

const decodePart = Schema.decode(Schema.parseJson(Schema.Array(Entry)))
const decodeUnseen = Schema.decode(Schema.parseJson(Schema.Array(Schema.String)))

/** The names of a manifest's parts. Its own tree comes first, to show that it is still there. */
const objectsOf = ({ manifest }: Snapshot) =>
  manifest ? [manifest, ...PARTS.map((name) => `${manifest}:${name}`)] : []

/** Both of a turn's manifests, through one git process. */
export const readManifests = Effect.fnUntraced(function* (store: Store, { before, after }: TurnSnapshots) {
  const recent = new Map(store.recent)
  const names = [before, after].filter(({ manifest = "" }) => !recent.has(manifest)).flatMap(objectsOf)
  const objects = new Map(Arr.zip(names, names.length > 0 ? yield* readObjects(store, names) : []))
  // The two have most parts in common.
  const decode = yield* Effect.cachedFunction((text: string) => decodePart(text))

  const entriesOf = Effect.fnUntraced(function* (snapshot: Snapshot) {
    if (!snapshot.manifest) {
      const text = yield* Effect.tryPromise(() => readFile(join(store.folder, UNSEEN, snapshot.id), "utf8"))
      return (yield* decodeUnseen(text)).map((path): Entry => ({ path, kind: "closed" }))
    }
    const remembered = recent.get(snapshot.manifest)
    if (remembered) return remembered.entries
    const [root, ...parts] = objectsOf(snapshot).map((name) => objects.get(name))
    if (!root) return yield* expired()
    return (yield* Effect.forEach(parts, (part) => decode(part?.toString() ?? "[]"))).flat()
  })

  const read = Effect.fnUntraced(function* (snapshot: Snapshot) {
    const { mtimeMs } = yield* Effect.tryPromise(() => stat(join(store.folder, REFS, snapshot.id)))
    const entries = new Map((yield* entriesOf(snapshot)).map((entry) => [entry.path, entry]))
    const blindTo = (path: string) =>
      leadingFolders(path).some((folder) => entries.get(`${folder}/`)?.kind === "closed")
    const missed = (path: string) => (entries.get(path)?.kind ?? "ignored") !== "ignored" || blindTo(path)
    return { entries, takenAt: mtimeMs, blindTo, missed } satisfies Manifest
  })
  return yield* Effect.all({ before: read(before), after: read(after) })
}, Effect.mapError(expired))
export type Manifests = Effect.Effect.Success<ReturnType<typeof readManifests>>
