import { relative } from "node:path"
import { isInside } from "@untether/core"
import type { BranchStatus, Worktree } from "@untether/machine"
import { Effect } from "effect"
import { baseOf, compareWithBase, otherBase } from "./base.ts"
import { countUncommitted } from "./changes.ts"
import { type Checkout, countCommits, projectWorktree, without } from "./checkout.ts"
import { compareWithRemote } from "./push.ts"
import { isRemovable } from "./remove.ts"
import type { StepContext } from "./step.ts"

export const branchStatus = Effect.fnUntraced(function* ({ checkout, programs, privateState }: StepContext) {
  const { git, head, operation, remotes } = checkout
  const base = yield* otherBase(checkout)
  const pushed = (branch: string | undefined) =>
    branch === undefined
      ? Effect.succeed(undefined)
      : Effect.map(compareWithRemote(checkout, branch), (compared) => compared?.status)
  const facts = yield* Effect.all(
    {
      uncommitted: countUncommitted(checkout, privateState),
      base: base && head.commit ? compareWithBase(git, head.commit, base) : Effect.succeed(undefined),
      remote: pushed(head.branch),
      baseUnpushed: Effect.map(pushed(base?.isBranch ? base.name : undefined), (status) => status?.unpushed ?? 0),
    },
    { concurrency: 2 },
  )
  const hasRemotes = remotes.length > 0
  const hasGh = hasRemotes && programs.hasGh()
  return { ...facts, head, operation, hasRemotes, hasGh, removable: isRemovable(checkout) } satisfies BranchStatus
})

export const listWorktrees = Effect.fnUntraced(function* (checkout: Checkout) {
  const { git, project, worktrees } = checkout
  const base = yield* baseOf(checkout)
  const own = projectWorktree(checkout)
  const describe = Effect.fnUntraced(function* ({ path, head }: (typeof worktrees)[number]) {
    const ahead = base && head.commit ? yield* countCommits(git, [head.commit, ...without(base.commits)]) : 0
    const named = project && isInside(project.worktrees, path) ? { name: relative(project.worktrees, path) } : undefined
    return { path, head, ahead, reach: path === own?.path ? "project" : named } satisfies Worktree
  })
  return yield* Effect.forEach(
    worktrees.filter(({ bare, prunable }) => !bare && !prunable),
    describe,
    { concurrency: 2 },
  )
})
