import { readdir, readFile, rmdir, stat } from "node:fs/promises"
import { dirname, join, resolve } from "node:path"
import { isInside, type Locks, realLocation } from "@untether/core"
import { BAD_BRANCH_NAME, type Checkout, Repository, workspaceError } from "@untether/machine"
import { Effect } from "effect"
import { onDisk, unlessAbsent } from "./error.ts"
import { ask, type Git, gitIn, noDirectory } from "./git.ts"
import { hideFromStatus } from "./hide-from-status.ts"
import { currentBranch, prefixOf, resolveRef, topLevel, worktreesOf } from "./repository.ts"

const hasRef = (git: Git, ref: string) => Effect.map(resolveRef(git, ref), Boolean)
const statOf = (path: string) => onDisk(path, () => stat(path).catch(unlessAbsent))

export const isDirectory = (path: string) => Effect.map(statOf(path), (stats) => stats?.isDirectory() === true)

/**
 * The branch of a checkout's top folder, if git's own files name it plainly. Each prompt to a branch waits for this,
 * which takes a fraction of the time that starting git does.
 */
const namedBranch = (top: string) =>
  Effect.promise(async () => {
    const read = (path: string) => readFile(path, "utf8").catch(() => "")
    const [, gitDir = ".git"] = /^gitdir: (.+)$/m.exec(await read(join(top, ".git"))) ?? []
    // A repository that keeps its refs in a reftable names `.invalid` here.
    return /^ref: refs\/heads\/([^.].*)$/m.exec(await read(resolve(top, gitDir, "HEAD")))?.[1]
  })

const isVacant = Effect.fnUntraced(function* (path: string) {
  const stats = yield* statOf(path)
  return !stats || (stats.isDirectory() && (yield* onDisk(path, () => readdir(path))).length === 0)
})

const defaultBase = Effect.fnUntraced(function* (git: Git) {
  const remote = yield* ask(git, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
  if (remote && (yield* hasRef(git, remote))) return remote
  for (const name of [yield* currentBranch(git), "master", "main"])
    if (name && (yield* hasRef(git, `refs/heads/${name}`))) return name
  return undefined
})

const badName = (branch: string) =>
  workspaceError("refused", `\`${branch}\` is not a valid branch name. Try one like \`fix/cart\`.`)

/**
 * Git still lists a worktree whose folder was deleted, and so refuses its place and its branch to a new one. Unlike
 * `git worktree prune`, this leaves the records of all other worktrees alone.
 */
export const forgetDeleted = Effect.fnUntraced(function* (git: Git, location: string, branch: string) {
  for (const { path, head, prunable } of yield* worktreesOf(git)) {
    const inTheWay = path === location || head.branch === branch
    if (!inTheWay || !prunable || !(yield* isVacant(path))) continue
    yield* onDisk(path, () => rmdir(path).catch(unlessAbsent))
    yield* git(["worktree", "remove", "--", path])
  }
})

const create = Effect.fnUntraced(function* (git: Git, location: string, branch: string, base: string | undefined) {
  const add = (flags: ReadonlyArray<string>, start: string) =>
    git(["worktree", "add", "--quiet", ...flags, "--", location, start])
  if (yield* hasRef(git, `refs/heads/${branch}`)) return yield* add([], branch)
  const remote = `refs/remotes/origin/${branch}`
  if (yield* hasRef(git, remote)) return yield* add(["-b", branch], remote)
  const start = base ?? (yield* defaultBase(git))
  if (start === undefined)
    return yield* workspaceError(
      "failed",
      `There is nothing to start \`${branch}\` from. Make a first commit, or set the project's \`worktree_base\`.`,
    )
  // Given a bare name, git would track the base, or check it out in place of the new branch if only a remote has it.
  return yield* add(["-b", branch], `${start}^{commit}`)
})

const checkIsWorktree = Effect.fnUntraced(function* (location: string) {
  if (yield* namedBranch(location)) return
  if ((yield* statOf(join(location, ".git"))) && (yield* topLevel(gitIn(location))) === location) return
  return yield* workspaceError("refused", `\`${location}\` is not a git worktree. Move it, or choose another branch.`)
})

export const directoryFor = Effect.fnUntraced(function* (locks: Locks, checkout: Checkout) {
  const { path, worktreesDir, base, branch } = checkout
  if (!(yield* isDirectory(path))) return yield* noDirectory(path)
  if (branch === undefined) return path
  const git = gitIn(path)
  if (branch !== "" && branch === ((yield* namedBranch(path)) ?? (yield* currentBranch(git)))) return path
  if (BAD_BRANCH_NAME.test(branch)) return yield* badName(branch)
  const subfolder = (yield* statOf(join(path, ".git"))) ? "" : yield* prefixOf(git)
  const home = resolve(path, worktreesDir)
  const location = yield* realLocation(join(home, branch))
  if (!isInside(yield* realLocation(home), location))
    return yield* workspaceError("refused", `\`${branch}\` leads outside \`${home}\`. Choose another branch name.`)
  yield* Effect.gen(function* () {
    if (!(yield* isVacant(location))) return yield* checkIsWorktree(location)
    if (checkout.existingOnly)
      return yield* workspaceError(
        "missing",
        `\`${branch}\` has no worktree. A task that is sent to \`@${branch}\` makes one.`,
      )
    yield* forgetDeleted(git, location, branch)
    yield* create(git, location, branch, base)
    // The one worktree, not its folder, which may hold the user's own files too.
    yield* Effect.ignoreLogged(hideFromStatus(git, location))
  }).pipe(Effect.uninterruptible, locks(yield* realLocation(path)))
  // A worktree holds the whole repository, of which the project may be a subfolder.
  const directory = resolve(home, branch, subfolder)
  if (yield* isDirectory(directory)) return directory
  return yield* workspaceError(
    "missing",
    `The project's folder, \`${subfolder}\`, is not on \`${branch}\`. Commit it there, or choose another branch.`,
  )
})

/** The main checkout, even from one of its worktrees, and what new branches would start from. */
export const describeRepository = Effect.fnUntraced(function* (cwd: string) {
  const git = gitIn(cwd)
  const place = (flag: string) => ask(git, "rev-parse", "--path-format=absolute", flag)
  const common = yield* place("--git-common-dir")
  const linked = common !== (yield* place("--git-dir"))
  // The worktrees of a bare repository have no main checkout.
  const path = linked && common.endsWith("/.git") ? dirname(common) : yield* topLevel(git)
  return Repository.make({ path, base: yield* defaultBase(gitIn(path)) })
})
