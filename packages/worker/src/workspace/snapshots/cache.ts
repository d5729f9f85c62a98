import type { StatsFs } from "node:fs"
import { lstat, readdir, readFile, rm, statfs } from "node:fs/promises"
import { dirname, join } from "node:path"
import type { Locks } from "@untether/core"
import { fileSize } from "@untether/core/text"
import { KEPT_DAYS, workspaceError } from "@untether/machine"
import { Array as Arr, Clock, Context, Data, Duration, Effect } from "effect"
import { onDisk, unlessAbsent } from "../error.ts"
import { PINS, privateGit, REFS, type Store, UNSEEN } from "./store.ts"

/** In bytes. `docs/snapshots.md` states them. */
export class CacheLimits extends Context.Reference<CacheLimits>()("untether/CacheLimits", {
  defaultValue: () => ({
    /** All stores together. */
    cap: 5 * 2 ** 30,
    /** What stays free on the cache's disk, or half of a disk that is smaller than twice this. */
    floor: 512 * 2 ** 20,
  }),
}) {}

/** A snapshot needs this many bytes more than the cap allows for now. `makeRoom` may help. */
export class CacheFull extends Data.TaggedError("CacheFull")<{ readonly needed: number }> {}

/** A newer snapshot may be of a turn that is still running. */
const NEVER_DROPPED_FOR = Duration.hours(1)
/** Packing stores the versions of a file or folder as differences. */
const PACK_EVERY = 50

const namesIn = async (folder: string) => (await readdir(folder).catch(unlessAbsent)) ?? []

const sizeOf = async (path: string): Promise<number> => {
  const stats = await lstat(path).catch(unlessAbsent)
  if (!stats) return 0
  const children = stats.isDirectory() ? await namesIn(path) : []
  const sizes = await Promise.all(children.map((name) => sizeOf(join(path, name))))
  return sizes.reduce((sum, size) => sum + size, stats.blocks * 512)
}

/** The disk that a folder is on, or would be on. */
const diskOf = async (folder: string): Promise<StatsFs> =>
  (await statfs(folder).catch(unlessAbsent)) ?? diskOf(dirname(folder))

interface Kept {
  readonly folder: string
  readonly id: string
  readonly takenAt: number
  readonly pinnedAt: number | undefined
}

const keptIn = (folder: string) =>
  onDisk(folder, async () => {
    const pins = new Set(await namesIn(join(folder, PINS)))
    const describe = async (id: string): Promise<Kept> => {
      const pinnedAt = pins.has(id) ? Number(await readFile(join(folder, PINS, id), "utf8")) : undefined
      return { folder, id, takenAt: Number.parseInt(id, 10), pinnedAt }
    }
    return Promise.all((await namesIn(join(folder, REFS))).map(describe))
  })

/** Drops the chosen snapshots of a store, or the store if that is all of them. Says whether there is garbage left. */
const drop = Effect.fnUntraced(function* (folder: string, chosen: (kept: Kept) => boolean) {
  const all = yield* keptIn(folder)
  const going = all.filter(chosen)
  return yield* onDisk(folder, async () => {
    if (going.length === all.length) return rm(folder, { recursive: true, force: true }).then(() => false)
    for (const { id } of going)
      for (const kind of [REFS, PINS, UNSEEN]) await rm(join(folder, kind, id), { force: true })
    return going.length > 0
  })
})

/** Keeps the stores under `home` within their cap, and their disk from filling. */
export const makeCache = Effect.fnUntraced(function* (home: string, locks: Locks) {
  const { cap, floor } = yield* CacheLimits
  const scope = yield* Effect.scope
  const upkeep = (yield* Effect.makeSemaphore(1)).withPermits(1)
  /** As last measured, plus all that was written since. It is measured in the background, so that no turn waits. */
  let used = 0
  /** What the snapshots under way are about to write. */
  let reserved = 0
  const unpacked = new Map<string, number>()

  const stores = onDisk(home, async () => (await namesIn(home)).map((name) => join(home, name)))
  const measure = onDisk(home, async () => {
    used = await sizeOf(home)
  })
  const disk = onDisk(home, async () => {
    const { bavail, blocks, bsize } = await diskOf(home)
    const spared = Math.min(floor, (blocks * bsize) / 2)
    return { spared, room: bavail * bsize - spared - reserved }
  })

  /** Repacking writes a second copy first. Where that would not fit, only loose objects are freed. */
  const collect = Effect.fnUntraced(function* (folder: string, olderThan: "now" | "1.hour.ago") {
    unpacked.delete(folder)
    const fits = (yield* onDisk(folder, () => sizeOf(folder))) <= (yield* disk).room
    yield* privateGit(
      folder,
      folder,
    )(fits ? ["gc", "--quiet", `--prune=${olderThan}`] : ["prune", `--expire=${olderThan}`])
  })
  // The hour's grace spares what a snapshot is writing meanwhile, so none has to wait for this.
  const pack = (folder: string) => collect(folder, "1.hour.ago")

  /** Drops the oldest snapshots until a quarter of the cap is free besides `needed`, so that this is seldom done. */
  const shrink = Effect.fnUntraced(function* (needed: number) {
    yield* measure
    if (used + needed <= cap) return
    const newest = (yield* Clock.currentTimeMillis) - Duration.toMillis(NEVER_DROPPED_FOR)
    const mayGo = ({ takenAt, pinnedAt }: Kept) => pinnedAt === undefined && takenAt < newest
    const oldestFirst = (yield* Effect.forEach(yield* stores, keptIn))
      .flat()
      .filter(mayGo)
      .sort((one, other) => one.takenAt - other.takenAt)
    for (const batch of Arr.chunksOf(oldestFirst, Math.ceil(oldestFirst.length / 4))) {
      const ids = new Set(batch.map(({ id }) => id))
      for (const folder of new Set(batch.map(({ folder }) => folder)))
        yield* drop(folder, (kept) => ids.has(kept.id) && mayGo(kept)).pipe(
          Effect.flatMap((garbage) => (garbage ? collect(folder, "now") : Effect.void)),
          locks(folder),
          Effect.ignoreLogged,
        )
      yield* measure
      if (used + needed <= cap * 0.75) return
    }
  })

  const reserve = Effect.fnUntraced(function* (bytes: number) {
    const { room, spared } = yield* disk
    if (bytes > Math.max(0, room))
      return yield* workspaceError(
        "no-room",
        `A snapshot would have left less than ${fileSize(spared)} free on the disk of \`${home}\`. Free some space there.`,
      )
    if (bytes > 0 && used + reserved + bytes > cap) return yield* new CacheFull({ needed: bytes })
    reserved += bytes
  })

  return {
    /** How many bytes may be added now. */
    room: Effect.map(disk, ({ room }) => Math.min(room, cap - used - reserved)),

    /** Runs work that adds up to `bytes` to a store, if there is room for them. */
    spend: <A, E>({ folder }: Store, bytes: number, work: Effect.Effect<A, E>) =>
      Effect.acquireUseRelease(
        reserve(bytes),
        () => work,
        () => {
          reserved -= bytes
          used += bytes
          const count = (unpacked.get(folder) ?? 0) + 1
          unpacked.set(folder, count % PACK_EVERY)
          if (count < PACK_EVERY) return Effect.void
          const packing = Effect.ignoreLogged(upkeep(Effect.zipRight(pack(folder), measure)))
          return Effect.forkIn(Effect.interruptible(packing), scope)
        },
      ),

    /** Does something only the first time. A worker may be started long after the day's `prune`. */
    measureSoon: yield* Effect.once(Effect.forkIn(Effect.interruptible(Effect.ignoreLogged(upkeep(measure))), scope)),

    /** The caller must hold no store's lock. */
    makeRoom: (needed: number) => upkeep(needed > cap ? Effect.void : shrink(needed)),

    stillFull: () =>
      workspaceError(
        "no-room",
        `A snapshot would have taken the cache in \`${home}\` past ${fileSize(cap)}. Add large files to \`.gitignore\`.`,
      ),

    prune: Effect.gen(function* () {
      yield* measure
      const oldest = (yield* Clock.currentTimeMillis) - Duration.toMillis(Duration.days(KEPT_DAYS))
      for (const folder of yield* stores)
        yield* drop(folder, ({ takenAt, pinnedAt }) => (pinnedAt ?? takenAt) < oldest).pipe(
          locks(folder),
          Effect.flatMap((garbage) => (garbage ? pack(folder) : Effect.void)),
          Effect.ignoreLogged,
        )
      yield* shrink(0)
    }).pipe(upkeep),
  }
})
export type Cache = Effect.Effect.Success<ReturnType<typeof makeCache>>
