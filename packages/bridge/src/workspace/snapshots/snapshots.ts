import { homedir } from "node:os"
import { join } from "node:path"
import { Config, Effect, Fiber } from "effect"
import type { Fence } from "../files/guard.ts"
import { requireRepository } from "../git.ts"
import { makeLocks } from "../locks.ts"
import { changesOf, diffOf, type Turn } from "./diff.ts"
import { prune, storeOf } from "./store.ts"
import { type Memory, take } from "./take.ts"
import { uncommitted } from "./uncommitted.ts"
import { planUndo, type Restore, restore, type Way } from "./undo.ts"

const cacheFolder = Config.nonEmptyString("XDG_CACHE_HOME").pipe(Effect.orElseSucceed(() => join(homedir(), ".cache")))

export const makeSnapshots = Effect.gen(function* () {
  const home = join(yield* cacheFolder, "untether", "snapshots")
  const scope = yield* Effect.scope
  const locks = makeLocks()
  const memory: Memory = new Map()
  const storeFor = ({ after }: Turn) => storeOf(home, after.directory)
  const restoring = (way: Way) => (request: Restore) =>
    Effect.flatMap(storeFor(request), (store) => locks(store.folder)(restore(store, request, way)))

  return {
    /** The caller may stop waiting at any moment. The work goes on, so that the next snapshot is quick. */
    snapshot: Effect.fnUntraced(function* (directory: string) {
      yield* requireRepository(directory)
      const store = yield* storeOf(home, directory)
      const work = take(store, memory).pipe(
        // Git gives up when a file vanishes under it, as a watcher's or an editor's may.
        Effect.retry({ times: 2, while: ({ reason }) => reason === "failed" }),
        locks(store.folder),
      )
      return yield* Fiber.join(yield* Effect.forkIn(Effect.interruptible(work), scope))
    }),
    /** By file, with line counts. It costs nothing when the turn changed nothing. */
    changes: (turn: Turn) => Effect.flatMap(storeFor(turn), (store) => changesOf(store, turn)),
    diff: (request: Turn & Pick<Fence, "denyGlobs">) =>
      Effect.flatMap(storeFor(request), (store) => diffOf(store, request, request.denyGlobs)),
    uncommitted,
    planUndo: (turn: Turn) => Effect.flatMap(storeFor(turn), (store) => planUndo(store, turn)),
    /** Changes files only: the user's commits and staged changes stay as they are. */
    undo: restoring("undo"),
    redo: restoring("redo"),
    /** Drops old snapshots in every directory. Meant to be run daily. */
    pruneSnapshots: prune(home, locks),
  }
})
