import { Effect } from "effect"
import { browse } from "./files/browse.ts"
import { clearOutbox, collectOutbox } from "./files/outbox.ts"
import { save } from "./files/save.ts"
import { describeDownload, download } from "./files/send.ts"
import { makeLocks } from "./locks.ts"
import { withinReach } from "./reach.ts"
import { makeSnapshots } from "./snapshots/snapshots.ts"
import { type Checkout, describeRepository, directoryFor, isDirectory } from "./worktrees.ts"

export { WorkspaceError } from "./error.ts"

/** All that the bridge does on a project's machine, apart from running engines. */
export class Workspace extends Effect.Service<Workspace>()("untether/Workspace", {
  scoped: Effect.gen(function* () {
    const projects = makeLocks()
    return {
      /** The run directory: the project's own, or the branch's worktree, made on demand. */
      directoryFor: (checkout: Checkout) => directoryFor(projects, checkout),
      isDirectory,
      describeRepository,
      ...(yield* makeSnapshots),
      /** Which of these files other runs could change. */
      withinReach,
      /** Writes a stream to a file, whole or not at all, and says where it went. */
      save,
      /** What `download` would send, and under what name. */
      describeDownload,
      /** A file's bytes, or a directory's as a zip archive. */
      download,
      /** A page of a directory, or the start of a file. */
      browse,
      /** What the agent left to be sent; `download` gives the bytes. Directories that are not zipped are set aside. */
      collectOutbox,
      /** Removes what was delivered, unless it has changed since, and then the outbox if it is empty. */
      clearOutbox,
    }
  }),
}) {}
