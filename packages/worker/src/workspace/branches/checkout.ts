import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { isInside, realLocation } from "@untether/core"
import { type Commits, type GitFolder, type Operation, workspaceError } from "@untether/machine"
import { Effect } from "effect"
import { ask, fields, type Git, gitIn, NO_FETCHING, pathInRow, requireRepository } from "../git.ts"
import { currentBranch, isLinkedWorktree, resolveRef, topLevel, worktreesOf } from "../repository.ts"

const MOST_SUBJECTS = 30

export const readingGit = (cwd: string) => gitIn(cwd, { env: NO_FETCHING, config: { "log.showSignature": "false" } })

export interface Ref {
  readonly commit: string
  readonly upstream: string
  readonly pushRemote: string
  /** What a symbolic ref, such as `origin/HEAD`, points to. */
  readonly target: string
}

const REF_FORMAT = "--format=%(refname)%00%(objectname)%00%(upstream)%00%(push:remotename)%00%(symref)"

const refsOf = (git: Git) =>
  Effect.map(ask(git, "for-each-ref", REF_FORMAT, "refs/heads", "refs/remotes"), (listing) => {
    const rows = listing.split("\n").map((row) => row.split("\0"))
    return new Map(
      rows.map(([name = "", commit = "", upstream = "", pushRemote = "", target = ""]): [string, Ref] => [
        name,
        { commit, upstream, pushRemote, target },
      ]),
    )
  })

const OPERATION_FILES: ReadonlyArray<readonly [string, Operation]> = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["sequencer", "cherry-pick"],
  ["BISECT_LOG", "bisect"],
]

export const conflictsIn = (git: Git) =>
  Effect.map(git(["ls-files", "-z", "--unmerged"]), (output) => [...new Set(fields(output).map(pathInRow))])

/** `git` runs at the top of a worktree. */
export const operationIn = Effect.fnUntraced(function* (git: Git) {
  const own = yield* ask(git, "rev-parse", "--absolute-git-dir")
  const begun = OPERATION_FILES.find(([name]) => existsSync(join(own, name)))?.[1]
  return begun ?? ((yield* conflictsIn(git)).length > 0 ? ("conflict" as const) : undefined)
})

export const refuse = (message: string) => workspaceError("refused", message)

export const unfinished = (operation: Operation, folder: string) =>
  refuse(`A ${operation} is unfinished in \`${folder}\`. Ask the agent to finish or abort it, then try again.`)

/** What is known of the repository around a run directory. Reading it runs nothing that the repository names. */
export const readCheckout = Effect.fnUntraced(function* (folder: GitFolder) {
  if (!existsSync(folder.directory))
    return yield* workspaceError("missing", `\`${folder.directory}\` is no longer there.`)
  yield* requireRepository(folder.directory)
  const directory = yield* realLocation(folder.directory)
  const top = yield* topLevel(gitIn(directory))
  const git = readingGit(top)
  const { project } = folder
  const { commit, branch, remotes, worktrees, ...facts } = yield* Effect.all(
    {
      commit: resolveRef(git, "HEAD"),
      branch: currentBranch(git),
      remotes: ask(git, "remote"),
      refs: refsOf(git),
      worktrees: worktreesOf(git),
      operation: operationIn(git),
    },
    { concurrency: 2 },
  )
  // For a submodule, git lists its own folder under `.git/modules` in place of the main checkout.
  const [main, ...linked] = worktrees
  const isMisplaced = main && !main.bare && !existsSync(join(main.path, ".git"))
  const path = isMisplaced && (yield* topLevel(gitIn(project?.path ?? top)))
  return {
    ...facts,
    worktrees: main && path && !isLinkedWorktree(path) ? [{ ...main, path }, ...linked] : worktrees,
    folder,
    git,
    directory,
    top,
    head: { commit: commit || undefined, branch: branch || undefined },
    remotes: remotes.split("\n").filter(Boolean),
    /** By their real paths. */
    project: project && {
      path: yield* realLocation(project.path),
      worktrees: yield* realLocation(resolve(project.path, project.worktreesDir)),
    },
  }
})
export type Checkout = Effect.Effect.Success<ReturnType<typeof readCheckout>>

/** The worktree that the project's own path is in. A nested one is listed after the one around it. */
export const projectWorktree = ({ worktrees, project, top }: Checkout) =>
  worktrees.findLast(({ path }) => isInside(path, project?.path ?? top))

/** Where a branch is checked out, if it is. */
export const checkedOutAt = ({ worktrees }: Checkout, branch: string) =>
  worktrees.find(({ head, prunable }) => head.branch === branch && !prunable)?.path

/** The branch and its commit, for a step that needs both and nothing unfinished. */
export const requireBranch = Effect.fnUntraced(function* ({ head: { branch, commit }, operation, top }: Checkout) {
  if (operation) return yield* unfinished(operation, top)
  if (!branch) return yield* refuse("`HEAD` is detached, so this work is on no branch. Ask the agent to make one.")
  if (!commit) return yield* refuse(`\`${branch}\` has no commits yet. Commit first.`)
  return { branch, commit }
})

export const countCommits = (git: Git, range: ReadonlyArray<string>) =>
  Effect.map(ask(git, "rev-list", "--count", ...range, "--"), Number)

export const commitsIn = Effect.fnUntraced(function* (git: Git, range: ReadonlyArray<string>) {
  const count = yield* countCommits(git, range)
  const skip = `--skip=${Math.max(0, count - MOST_SUBJECTS)}`
  const subjects = fields(yield* git(["log", "-z", "--format=%s", "--reverse", skip, ...range, "--"]))
  return { count, subjects } satisfies Commits
})

/** For a range: not what these commits lead to. */
export const without = (commits: ReadonlyArray<string>) => commits.map((commit) => `^${commit}`)
