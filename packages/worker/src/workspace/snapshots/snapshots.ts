import { homedir } from "node:os"
import { join } from "node:path"
import { Config, Effect, Fiber, Schema } from "effect"
import type { WorkspaceError } from "../error.ts"
import { requireRepository } from "../git.ts"
import { makeLocks } from "../locks.ts"
import { makeCache } from "./cache.ts"
import { changesOf, diffOf } from "./diff.ts"
import type { Way } from "./plan.ts"
import { PrivateState, type Sealed, sealedIn } from "./private.ts"
import { type Store, sawNoChange, storeOf, Turn } from "./store.ts"
import { type Memory, take } from "./take.ts"
import { type Uncommitted, uncommitted } from "./uncommitted.ts"
import { planUndo, restore } from "./undo.ts"

/** Private state is named here as well as for a snapshot, since those from 0.1.0 may hold some. */
export const TurnRequest = Schema.Struct({ ...Turn.fields, privateState: PrivateState })
export type TurnRequest = typeof TurnRequest.Type

/** Only `paths` are touched: those of the plan that was shown, or of the undo that is being reversed. */
export const Restore = Schema.Struct({ ...TurnRequest.fields, paths: Schema.Array(Schema.String) })
export type Restore = typeof Restore.Type

const cacheFolder = Config.nonEmptyString("XDG_CACHE_HOME").pipe(Effect.orElseSucceed(() => join(homedir(), ".cache")))

export const makeSnapshots = Effect.gen(function* () {
  const ours = join(yield* cacheFolder, "untether")
  const home = join(ours, "snapshots")
  const scope = yield* Effect.scope
  const locks = makeLocks()
  const cache = yield* makeCache(home, locks)
  const memory: Memory = new Map()
  const recent: Store["recent"] = new Map()
  const withCache = (state: PrivateState) => ({ ...state, bridge: [...state.bridge, ours] })

  const onTurn = Effect.fnUntraced(function* <A>(
    { after, privateState }: TurnRequest,
    use: (store: Store, sealed: Sealed) => Effect.Effect<A, WorkspaceError>,
  ) {
    const store = yield* storeOf(home, after.directory, recent)
    return yield* use(store, yield* sealedIn(store.directory, withCache(privateState)))
  })
  const restoring = (way: Way) => (request: Restore) =>
    onTurn(request, (store, sealed) => locks(store.folder)(restore(store, request, sealed, way, request.paths)))

  return {
    /** The caller may stop waiting at any moment. The work goes on, so that the next snapshot is quick. */
    snapshot: Effect.fnUntraced(function* (directory: string, privateState: PrivateState) {
      yield* requireRepository(directory)
      const store = yield* storeOf(home, directory, recent)
      const attempt = take(store, withCache(privateState), cache, memory).pipe(
        // Git gives up when a file vanishes under it, as a watcher's or an editor's may.
        Effect.retry({ times: 2, while: (error) => error._tag === "WorkspaceError" && error.reason === "failed" }),
        locks(store.folder),
      )
      const work = attempt.pipe(
        Effect.catchTag("CacheFull", ({ needed }) => Effect.zipRight(cache.makeRoom(needed), attempt)),
        Effect.catchTag("CacheFull", cache.stillFull),
      )
      return yield* Fiber.join(yield* Effect.forkIn(Effect.interruptible(work), scope))
    }),
    /** By file, with line counts. It costs nothing when the turn changed nothing. */
    changes: (request: TurnRequest) =>
      sawNoChange(request)
        ? Effect.succeed([])
        : onTurn(request, (store, sealed) => Effect.map(changesOf(store, request, sealed), ({ files }) => files)),
    diff: (request: TurnRequest & Pick<Uncommitted, "denyGlobs">) =>
      onTurn(request, (store, sealed) => diffOf(store, request, sealed, request.denyGlobs)),
    uncommitted: (request: Uncommitted) => uncommitted({ ...request, privateState: withCache(request.privateState) }),
    planUndo: (request: TurnRequest) => onTurn(request, (store, sealed) => planUndo(store, request, sealed)),
    /** Changes files only: the user's commits and staged changes stay as they are. */
    undo: restoring("undo"),
    redo: restoring("redo"),
    /** Drops old snapshots in every directory, and measures the cache. Meant to be run at the start, and then daily. */
    pruneSnapshots: cache.prune,
  }
})
