import { createHash } from "node:crypto"
import { type Locks, makeLocks, realLocation, type Variables } from "@untether/core"
import {
  type BRANCH_CALLS,
  type GitFolder,
  type GitOutcome,
  type GitRequest,
  type MachineConfig,
  type Methods,
  type WorkspaceError,
  workspaceError,
} from "@untether/machine"
import { Effect, Match } from "effect"
import { makeLongCalls } from "../long-calls.ts"
import { Cancelled, makePrograms } from "../programs.ts"
import type { PrivateState } from "../snapshots/private.ts"
import { unlessBegun } from "./begun.ts"
import { readCheckout } from "./checkout.ts"
import { prepareCommit } from "./commit.ts"
import { branchDiff } from "./diff.ts"
import { prepareMerge } from "./merge.ts"
import { preparePullRequest, readPullRequest } from "./pull-request.ts"
import { fetch, preparePush } from "./push.ts"
import { prepareRemove } from "./remove.ts"
import { branchStatus, listWorktrees } from "./status.ts"
import type { Prepared, StepContext } from "./step.ts"

const inTime = Effect.timeoutFail({
  duration: "1 minute",
  onTimeout: () => workspaceError("failed", "Git took over a minute to read this repository. Try it in a terminal."),
})

export interface BranchOptions {
  readonly config: Effect.Effect<MachineConfig>
  readonly env: Variables
  readonly privateState: Effect.Effect<PrivateState>
  /** By project, held while a worktree is made. */
  readonly projects: Locks
  /** A private folder, shared with the next worker, for the steps that are under way. */
  readonly notes: string
  readonly closeSessionsIn: (folder: string) => Effect.Effect<unknown>
}

export const makeBranches = Effect.fnUntraced(function* (options: BranchOptions) {
  const { config, env, privateState, projects, closeSessionsIn, notes } = options
  const locks = makeLocks()
  const calls = yield* makeLongCalls<GitOutcome, WorkspaceError>()
  const programs = Effect.map(config, (now) => makePrograms(env, now))

  const contextOf = (folder: GitFolder, busy: ReadonlyArray<string> = []): Effect.Effect<StepContext, WorkspaceError> =>
    Effect.all({ checkout: readCheckout(folder), programs, privateState, busy: Effect.succeed(busy) })

  const prepare = Effect.fnUntraced(function* ({ folder, step, busy }: GitRequest) {
    const context = yield* contextOf(folder, busy)
    const prepared: Prepared = yield* Match.valueTags(step, {
      Commit: ({ withSecrets }) => prepareCommit(context, withSecrets),
      Push: (push) => preparePush(context, push),
      PullRequest: ({ remote }) => preparePullRequest(context, remote),
      Merge: () => prepareMerge(context),
      Remove: () => prepareRemove(context, closeSessionsIn),
    })
    const facts = JSON.stringify([context.checkout.top, prepared.plan, prepared.restsOn])
    return { ...prepared, state: createHash("sha256").update(facts).digest("hex") }
  }, inTime)

  /** Steps take turns in a folder. A merge or a removal also changes what the project's other folders see. */
  const run = Effect.fnUntraced(function* (
    request: GitRequest,
    state: string,
    message: string,
    cancelled: Effect.Effect<void>,
  ) {
    const { folder, step } = request
    const own = yield* realLocation(folder.directory)
    const project = yield* realLocation(folder.project?.path ?? own)
    let begun = false
    const work = Effect.flatMap(prepare(request), (now) => {
      begun = true
      if (now.state !== state) return Effect.succeed<GitOutcome>({ result: "changed", output: "" })
      // A removal runs no hook, and one that stopped half way would leave half a worktree.
      if (step._tag === "Remove") return projects(project)(now.run(message))
      return Effect.provideService(now.run(message), Cancelled, cancelled)
    })
    const cancelledFirst = Effect.flatMap(cancelled, () =>
      begun ? Effect.never : Effect.succeed<GitOutcome>({ result: "cancelled", output: "" }),
    )
    return yield* Effect.raceFirst(cancelledFirst, locks(step._tag === "Merge" ? project : own)(work))
  })

  const methods: Methods<(typeof BRANCH_CALLS)[number]> = {
    ReadBranch: (folder) => inTime(Effect.flatMap(contextOf(folder), branchStatus)),
    ListWorktrees: (folder) => inTime(Effect.flatMap(readCheckout(folder), listWorktrees)),
    BranchDiff: ({ folder, ...options }) =>
      Effect.flatMap(contextOf(folder), (context) =>
        branchDiff(context.checkout, { ...options, denyGlobs: folder.denyGlobs }, context.privateState),
      ).pipe(inTime),
    ReadPullRequest: ({ directory }) => Effect.flatMap(programs, (own) => readPullRequest(directory, own)),
    Fetch: (folder) => Effect.flatMap(contextOf(folder), (context) => fetch(context.checkout, context.programs)),
    PlanGit: (request) => Effect.map(prepare(request), ({ plan, state }) => ({ plan, state })),
    RunGit: ({ callId, state, message, ...request }) =>
      calls.run(callId, (cancelled) => unlessBegun(notes, callId, run(request, state, message, cancelled))),
    CancelGit: ({ callId }) => calls.cancel(callId),
  }
  return { methods, calls }
})
