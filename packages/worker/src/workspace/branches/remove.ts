import { existsSync } from "node:fs"
import { join } from "node:path"
import { isInside, realLocation } from "@untether/core"
import type { GitOutcome, WorkspaceError } from "@untether/machine"
import { Effect } from "effect"
import { fields, gitIn } from "../git.ts"
import { outcomeOf } from "../programs.ts"
import { pruneFolders } from "../prune-folders.ts"
import { isLinkedWorktree } from "../repository.ts"
import { sealedIn } from "../snapshots/private.ts"
import { statusOf } from "../snapshots/uncommitted.ts"
import { statsOf } from "../stats.ts"
import { compareWithBase, isMainLine, otherBase } from "./base.ts"
import { type Checkout, commitsIn, refuse } from "./checkout.ts"
import { type Prepared, runIsWorking, type StepContext, stampsOf } from "./step.ts"

/** Only a worktree among the project's own, and never the project itself. */
export const isRemovable = ({ top, project }: Checkout) =>
  project !== undefined && isInside(project.worktrees, top) && !isInside(top, project.path) && isLinkedWorktree(top)

/** Files that git was told not to look at, so that it would not know of an edit. */
const unwatchedIn = ({ git, top }: Checkout) =>
  Effect.map(git(["ls-files", "-z", "-v"]), (output) =>
    fields(output).flatMap((row) => (/^[a-zS]/.test(row) && statsOf(top, row.slice(2)) ? row.slice(2) : [])),
  )

const deleteBranch = Effect.fnUntraced(function* (repository: string, branch: string, commit: string) {
  const git = gitIn(repository)
  // Given its old value, this spares a branch that has moved since it was found to be merged.
  yield* git(["update-ref", "-d", `refs/heads/${branch}`, commit])
  yield* git(["config", "--remove-section", `branch.${branch}`], { accept: [128] })
})

export const prepareRemove = Effect.fnUntraced(function* (
  { checkout, programs, privateState, busy }: StepContext,
  closeSessionsIn: (folder: string) => Effect.Effect<unknown>,
) {
  const { git, top, head, operation, project, worktrees } = checkout
  if (!project || !isRemovable(checkout))
    return yield* refuse("This is the project's own checkout. Only a branch's worktree can be removed.")
  if (worktrees.some(({ path, locked }) => path === top && locked))
    return yield* refuse(`\`${top}\` is locked. Run \`git worktree unlock\` on it first.`)
  const nested = worktrees.find(({ path, prunable }) => path !== top && isInside(top, path) && !prunable)
  if (nested) return yield* refuse(`Another worktree is inside this one. Remove \`${nested.path}\` first.`)
  if ((yield* sealedIn(top, privateState)).paths.some((path) => statsOf(top, path)))
    return yield* refuse(`\`${top}\` holds the bridge's or an agent's own files. Move them first.`)
  if ((yield* Effect.forEach(busy, realLocation)).some((other) => isInside(top, other))) return yield* runIsWorking(top)

  const status = yield* Effect.scoped(statusOf(top))
  const changed = [...status.changes, ...status.others].map(({ path }) => path)
  const uncommitted = [...new Set([...changed, ...status.unknown, ...(yield* unwatchedIn(checkout))])]
  const ignored = fields(
    yield* git([
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
      "--no-empty-directory",
    ]),
  )
  const submodules = status.submodules.filter((path) => existsSync(join(top, path, ".git")))
  const { branch, commit } = head
  const found = yield* otherBase(checkout)
  const base = found && commit ? yield* compareWithBase(git, commit, found) : undefined
  const isShared = worktrees.some((other) => other.path !== top && other.head.branch === branch)
  const deletesBranch = branch !== undefined && base?.merged === true && !isShared && !isMainLine(checkout, branch)
  const stranded =
    commit && !branch
      ? yield* commitsIn(git, [commit, "--not", "--branches", "--remotes", "--tags"])
      : { count: 0, subjects: [] }

  const run = Effect.gen(function* (): Effect.fn.Return<GitOutcome, WorkspaceError> {
    yield* closeSessionsIn(top)
    // Git asks for `--force` to take the very files that the plan names. Without it, git checks once more.
    const force = uncommitted.length + submodules.length > 0 ? ["--force"] : []
    const ran = yield* programs.git(project.path, ["worktree", "remove", ...force, "--", top])
    if (ran.result !== "done") return outcomeOf(ran)
    yield* Effect.promise(() => pruneFolders(project.worktrees, top))
    const stays = deletesBranch && commit && (yield* Effect.isFailure(deleteBranch(project.path, branch, commit)))
    return { ...outcomeOf(ran), warning: stays ? `The branch \`${branch}\` could not be deleted.` : undefined }
  })
  return {
    plan: {
      _tag: "Remove",
      path: top,
      head,
      operation,
      base,
      deletesBranch,
      stranded,
      uncommitted,
      ignored,
      submodules,
    },
    restsOn: stampsOf(top, [...uncommitted, ...ignored]),
    run: () => run,
  } satisfies Prepared
})
