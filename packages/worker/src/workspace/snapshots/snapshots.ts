import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { makeLocks } from "@untether/core"
import {
  END_SNAPSHOT_WITHIN,
  type Methods,
  type Restoration,
  type SNAPSHOT_CALLS,
  type Snapshot,
  type TurnSnapshots,
  type WorkspaceError,
  workspaceError,
} from "@untether/machine"
import { Config, Duration, Effect, Fiber } from "effect"
import { requireRepository } from "../git.ts"
import { makeOnce } from "../once.ts"
import { makeCache } from "./cache.ts"
import { changesOf, diffOf } from "./diff.ts"
import { type PrivateState, type Sealed, sealedIn } from "./private.ts"
import { expired, type Store, storeOf } from "./store.ts"
import { type Memory, take } from "./take.ts"
import { uncommitted } from "./uncommitted.ts"
import { planUndo, restore } from "./undo.ts"

const TOO_SLOW = "Its snapshot took too long. A large repository's first one can, and later ones are quicker."

const removed = (directory: string) =>
  `That turn's folder, \`${directory}\`, has been removed. Whatever was committed there is still in git.`

const cacheFolder = Config.nonEmptyString("XDG_CACHE_HOME").pipe(Effect.orElseSucceed(() => join(homedir(), ".cache")))

export interface TurnSnapshotter {
  readonly ahead: (directory: string) => Effect.Effect<void>
  readonly atStart: (directory: string) => Effect.Effect<Snapshot, WorkspaceError>
  readonly atEnd: (directory: string) => Effect.Effect<Snapshot, WorkspaceError>
}

export const makeSnapshots = Effect.fnUntraced(function* (findPrivateState: Effect.Effect<PrivateState>) {
  const ours = join(yield* cacheFolder, "untether")
  const home = join(ours, "snapshots")
  const scope = yield* Effect.scope
  const locks = makeLocks()
  const once = makeOnce<Restoration>()
  const cache = yield* makeCache(home, locks)
  const memory: Memory = new Map()
  const recent: Store["recent"] = new Map()
  const privateState = Effect.map(findPrivateState, (state) => ({ ...state, bridge: [...state.bridge, ours] }))

  /** Private state is left out here as well as from a snapshot, since those from 0.1.0 may hold some. */
  const onTurn = Effect.fnUntraced(function* <A>(
    { after }: TurnSnapshots,
    use: (store: Store, sealed: Sealed) => Effect.Effect<A, WorkspaceError>,
  ) {
    if (!existsSync(after.directory)) return yield* workspaceError("missing", removed(after.directory))
    const store = yield* storeOf(home, after.directory, recent)
    return yield* use(store, yield* sealedIn(store.directory, yield* privateState))
  })

  /** The caller may stop waiting at any moment. The work goes on, so that the next snapshot is quick. */
  const snapshot = Effect.fnUntraced(function* (directory: string) {
    yield* requireRepository(directory)
    const store = yield* storeOf(home, directory, recent)
    const attempt = take(store, yield* privateState, cache, memory).pipe(
      // Git gives up when a file vanishes under it, as a watcher's or an editor's may.
      Effect.retry({ times: 2, while: (error) => error._tag === "WorkspaceError" && error.reason === "failed" }),
      locks(store.folder),
    )
    const work = attempt.pipe(
      Effect.catchTag("CacheFull", ({ needed }) => Effect.zipRight(cache.makeRoom(needed), attempt)),
      Effect.catchTag("CacheFull", cache.stillFull),
      Effect.tap(() => cache.measureSoon),
    )
    return yield* Fiber.join(yield* Effect.forkIn(Effect.interruptible(work), scope))
  })
  const snapshotWithin = (directory: string, duration: Duration.DurationInput) =>
    Effect.timeoutFail(snapshot(directory), { duration, onTimeout: () => workspaceError("failed", TOO_SLOW) })

  const methods: Methods<(typeof SNAPSHOT_CALLS)[number]> = {
    TakeSnapshot: ({ directory, withinMillis }) => snapshotWithin(directory, withinMillis ?? Duration.infinity),
    Changes: (turn) =>
      onTurn(turn, (store, sealed) => Effect.map(changesOf(store, turn, sealed), ({ files }) => files)),
    Diff: (request) => onTurn(request, (store, sealed) => diffOf(store, request, sealed, request)),
    Uncommitted: (request) => Effect.flatMap(privateState, (state) => uncommitted(request.root, request, state)),
    PlanUndo: (turn) => onTurn(turn, (store, sealed) => planUndo(store, turn, sealed)),
    Restore: ({ callId, way, paths, ...turn }) =>
      onTurn(turn, (store, sealed) =>
        locks(store.folder)(once(callId, Effect.succeed(restore(store, turn, sealed, way, paths)))),
      ),
    PruneSnapshots: () => cache.prune,
  }

  /** With no earlier snapshot of the directory, there would be nothing to compare it with. */
  const atEnd = Effect.fnUntraced(function* (directory: string) {
    const { folder } = yield* storeOf(home, directory, recent)
    return yield* existsSync(folder) ? snapshotWithin(directory, END_SNAPSHOT_WITHIN) : expired()
  })

  const begun = new Set<string>()
  /** Begins this worker's first snapshot of a directory, which is the slow one, so that a turn's own is quick. */
  const ahead = (directory: string) =>
    Effect.suspend(() => {
      if (begun.has(directory)) return Effect.void
      begun.add(directory)
      return Effect.asVoid(Effect.forkIn(Effect.interruptible(Effect.ignore(snapshot(directory))), scope))
    })

  const aroundTurns: TurnSnapshotter = { ahead, atStart: snapshot, atEnd }
  return { methods, aroundTurns, privateState }
})
