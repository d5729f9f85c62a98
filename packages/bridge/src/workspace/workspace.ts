import { Effect } from "effect"
import { makeLocks } from "./locks.ts"
import { type Checkout, describeRepository, directoryFor } from "./worktrees.ts"

export { WorkspaceError } from "./error.ts"

/** All that the bridge does on a project's machine, apart from running engines. */
export class Workspace extends Effect.Service<Workspace>()("untether/Workspace", {
  sync: () => {
    const projects = makeLocks()
    return {
      /** The run directory: the project's own, or the branch's worktree, made on demand. */
      directoryFor: (checkout: Checkout) => directoryFor(projects, checkout),
      describeRepository,
    }
  },
}) {}
