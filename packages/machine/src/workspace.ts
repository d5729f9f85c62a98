import { randomUUID } from "node:crypto"
import { Clock, Context, Duration, Effect, Layer, Stream } from "effect"
import { type MachineError, type WorkspaceError, workspaceError } from "./errors.ts"
import type { Download, OutboxRequest, Upload } from "./files.ts"
import { Machine, type WorkspaceMethods } from "./machine.ts"
import { type Restore, sawNoChange, type TurnSnapshots } from "./snapshots.ts"

const CHUNK = 2 ** 20

type Failure = WorkspaceError | MachineError
/** These cannot fail, and are called as they are. */
type Calls = Omit<WorkspaceMethods, "CancelGit" | "CancelClone" | "LongCalls">

const asWorkspaceError = (error: Failure) =>
  error._tag === "WorkspaceError" ? error : workspaceError("failed", error.message)

const plain =
  <Args extends ReadonlyArray<unknown>, A>(call: (...args: Args) => Effect.Effect<A, Failure>) =>
  (...args: Args) =>
    Effect.mapError(call(...args), asWorkspaceError)

/** Writes a stream to a file, whole or not at all, and says where it went. */
const saveThrough = (machine: Calls) =>
  Effect.fnUntraced(function* <E, R>(upload: Upload, content: Stream.Stream<Uint8Array, E, R>) {
    const uploadId = randomUUID()
    let offset = 0
    let held: Array<Uint8Array> = []
    let heldBytes = 0
    const flush = Effect.gen(function* () {
      const all = Buffer.concat(held)
      held = []
      heldBytes = 0
      for (let at = 0; at < all.length; at += CHUNK) {
        const bytes = all.subarray(at, at + CHUNK)
        yield* plain(machine.WriteUpload)({ uploadId, offset, bytes })
        offset += bytes.length
      }
    })
    // A network gives far smaller pieces, and a call for each would take most of the time.
    const write = (piece: Uint8Array) => {
      held.push(piece)
      heldBytes += piece.length
      return heldBytes < CHUNK ? Effect.void : flush
    }
    // A worker that cannot be reached removes the draft by itself, so it is not waited for.
    const abort = Effect.timeout(Effect.interruptible(machine.AbortUpload({ uploadId })), "5 seconds")
    return yield* plain(machine.OpenUpload)({ ...upload, uploadId }).pipe(
      Effect.zipRight(Stream.runForEach(content, write)),
      Effect.zipRight(flush),
      Effect.zipRight(plain(machine.CommitUpload)({ uploadId })),
      Effect.onError(() => Effect.flatMap(Effect.forkDaemon(abort), (aborting) => aborting.await)),
    )
  })

/** The workspace's calls as a caller wants them: with one type of error, and no ids or chunks to keep track of. */
export const workspaceOf = (machine: Calls) => {
  const restoring = (way: "undo" | "redo") => (request: Restore) =>
    Effect.suspend(() => plain(machine.Restore)({ ...request, way, callId: randomUUID() }))

  /** `since` is by the caller's clock. The reply's delay makes it earlier on the machine's, so no new file is missed. */
  const collectOutbox = Effect.fnUntraced(function* (request: OutboxRequest) {
    const ahead = (yield* machine.Now()) - (yield* Clock.currentTimeMillis)
    return yield* machine.CollectOutbox({ ...request, since: request.since + ahead, callId: randomUUID() })
  })

  return {
    directoryFor: plain(machine.DirectoryFor),
    isDirectory: plain((path: string) => machine.IsDirectory({ path })),
    mentions: plain(machine.Mentions),
    branches: plain((path: string) => machine.Branches({ path })),
    describeRepository: plain((cwd: string) => machine.DescribeRepository({ cwd })),
    withinReach: plain(machine.WithinReach),
    checkProjectFolder: plain((path: string) => machine.CheckProjectFolder({ path })),
    clone: plain(machine.Clone),

    readBranch: plain(machine.ReadBranch),
    listWorktrees: plain(machine.ListWorktrees),
    branchDiff: plain(machine.BranchDiff),
    readPullRequest: plain(machine.ReadPullRequest),
    fetch: plain(machine.Fetch),
    planGit: plain(machine.PlanGit),
    runGit: plain(machine.RunGit),

    /** `within` is counted on the machine, so the start of a worker does not use it up. */
    snapshot: plain((directory: string, within?: Duration.DurationInput) =>
      machine.TakeSnapshot({ directory, withinMillis: within === undefined ? undefined : Duration.toMillis(within) }),
    ),
    changes: plain((turn: TurnSnapshots) => (sawNoChange(turn) ? Effect.succeed([]) : machine.Changes(turn))),
    diff: plain(machine.Diff),
    uncommitted: plain(machine.Uncommitted),
    planUndo: plain(machine.PlanUndo),
    undo: restoring("undo"),
    redo: restoring("redo"),
    pruneSnapshots: Effect.suspend(() => plain(machine.PruneSnapshots)()),

    checkFence: plain(machine.CheckFence),
    leadsInto: plain(machine.LeadsInto),
    browse: plain(machine.Browse),
    describeDownload: plain(machine.DescribeDownload),
    download: (request: Download) => Stream.mapError(machine.Download(request), asWorkspaceError),
    save: saveThrough(machine),
    collectOutbox: plain(collectOutbox),
    clearOutbox: plain(machine.ClearOutbox),
    hideOutbox: plain(machine.HideOutbox),
  }
}

/** The machine's worktrees, snapshots and files. */
export class Workspace extends Context.Tag("untether/Workspace")<Workspace, ReturnType<typeof workspaceOf>>() {
  static readonly Default = Layer.effect(Workspace, Effect.map(Machine, workspaceOf))
}
