import { type GitOutcome, printable } from "@untether/machine"
import { Effect } from "effect"
import { fields, gitIn } from "../git.ts"
import { leadingFolders } from "../names.ts"
import { withinReach } from "../reach.ts"
import { resolveRef } from "../repository.ts"
import { temporaryFolder } from "../scratch.ts"
import { changesByPath, type RawChange } from "../snapshots/changes.ts"
import { stagedIn, statusOf } from "../snapshots/uncommitted.ts"
import { statsOf } from "../stats.ts"
import { forgetDeleted } from "../worktrees.ts"
import { type Base, forkPoint, otherBase } from "./base.ts"
import { countUncommitted, pathsIn } from "./changes.ts"
import {
  checkedOutAt,
  commitsIn,
  conflictsIn,
  countCommits,
  operationIn,
  readingGit,
  refuse,
  requireBranch,
  unfinished,
} from "./checkout.ts"
import { type Prepared, runIsWorking, type StepContext, thenSettle } from "./step.ts"

const MOST_NAMED = 10

const listed = (paths: ReadonlyArray<string>) =>
  [
    ...paths.slice(0, MOST_NAMED).map((path) => `• \`${printable(path)}\``),
    ...(paths.length > MOST_NAMED ? [`and ${paths.length - MOST_NAMED} more`] : []),
  ].join("\n")

/** Git would overwrite an ignored file, such as `.env`, without a word. */
const untrackedInTheWay = Effect.fnUntraced(function* (folder: string, incoming: ReadonlyArray<RawChange>) {
  const written = incoming.flatMap(({ path, after }) => (after ? path : []))
  const files = new Set(written)
  const folders = new Set(written.flatMap(leadingFolders))
  const untracked = fields(
    yield* readingGit(folder)(["ls-files", "-z", "--others", "--directory", "--no-empty-directory"]),
  )
  const loose = new Set(untracked)
  const isFile = (path: string) => statsOf(folder, path)?.isDirectory() === false
  const inLooseFolder = (path: string) => leadingFolders(path).some((each) => loose.has(`${each}/`))
  return [
    ...untracked.filter(
      (path) => files.has(path) || folders.has(path) || leadingFolders(`${path}.`).some((each) => files.has(each)),
    ),
    ...written.filter((path) => inLooseFolder(path) && statsOf(folder, path)),
    ...[...folders].filter((path) => inLooseFolder(path) && isFile(path)),
  ]
})

/** Other uncommitted work may stay in the checkout: neither the merge nor its rollback touches it. */
const requireRoom = Effect.fnUntraced(function* (
  folder: string,
  incoming: ReadonlyArray<RawChange>,
  { busy, isFastForward }: Pick<StepContext, "busy"> & { readonly isFastForward: boolean },
) {
  const git = readingGit(folder)
  const operation = yield* operationIn(git)
  if (operation) return yield* unfinished(operation, folder)
  const paths = incoming.map(({ path }) => path)
  if ((yield* withinReach({ directory: folder, paths, others: busy })).length > 0) return yield* runIsWorking(folder)
  const { changes, others } = yield* statusOf(folder).pipe(Effect.scoped)
  const touched = new Set(paths)
  const blocking = new Set([
    ...pathsIn({ changes, others, unknown: [] }).filter((path) => touched.has(path)),
    ...(yield* untrackedInTheWay(folder, incoming)),
    ...(isFastForward ? [] : yield* stagedIn(git, "HEAD")),
  ])
  if (blocking.size > 0)
    return yield* refuse(
      `Uncommitted work in \`${folder}\` is in the merge's way:\n${listed([...blocking])}\nCommit it or move it, then try again.`,
    )
})

const mergeIn = Effect.fnUntraced(function* ({ programs }: StepContext, folder: string, commit: string, title: string) {
  const git = gitIn(folder)
  const before = yield* resolveRef(git, "HEAD")
  const staged = (yield* stagedIn(git, "HEAD")).length

  /** A hook may fail or hang once the merge is made, so `HEAD` says whether it was. */
  const settle = Effect.gen(function* () {
    const now = yield* resolveRef(git, "HEAD")
    if (now !== before) return { result: "done", commit: now } as const
    const paths = yield* conflictsIn(git)
    // A merge that is stopped during its `pre-merge-commit` hook has staged its result, but left no other trace.
    const begun = (yield* operationIn(git)) || (staged === 0 && (yield* stagedIn(git, "HEAD")).length > 0)
    const undone = !begun || (yield* Effect.isSuccess(git(["reset", "--quiet", "--merge"])))
    const warning = undone ? undefined : `It could not be rolled back. Run \`git merge --abort\` in \`${folder}\`.`
    return paths.length > 0 ? ({ result: "conflict", output: "", paths, warning } as const) : { warning }
  })

  const flags = ["--quiet", "--no-edit", "--no-autostash", "--no-squash", "--commit", "-m", title]
  const [ran, settled] = yield* thenSettle(programs.git(folder, ["merge", ...flags, commit]), settle)
  // Git's advice is for a merge that has been left half done.
  const output = ran.output.replace(/\n?Not committing merge;.*/, "")
  return { result: ran.result, output, ...settled } satisfies GitOutcome
})

/** For a base that is checked out nowhere. A real checkout keeps the user's hooks, drivers and signing in play. */
const temporaryCheckout = Effect.fnUntraced(function* (
  { checkout: { top } }: StepContext,
  { name, local, remote }: Base,
) {
  const git = gitIn(top)
  const folder = yield* temporaryFolder("untether-merge-")
  yield* Effect.addFinalizer(() => Effect.ignore(git(["worktree", "remove", "--force", "--", folder])))
  yield* forgetDeleted(git, folder, name)
  const where = local || !remote ? ["--", folder, name] : ["--track", "-b", name, "--", folder, remote.ref]
  yield* git(["worktree", "add", "--quiet", ...where])
  return folder
})

export const prepareMerge = Effect.fnUntraced(function* (context: StepContext) {
  const { checkout, busy, privateState } = context
  const { git } = checkout
  const { branch, commit } = yield* requireBranch(checkout)
  const base = yield* otherBase(checkout)
  const [onto] = base?.commits ?? []
  if (!base?.isBranch || onto === undefined)
    return yield* refuse(`\`${branch}\` has no base branch to merge into. Set the project's \`worktree_base\`.`)
  const fork = yield* forkPoint(git, commit, [onto])
  if (fork === commit) return yield* refuse(`\`${base.name}\` has all the commits of \`${branch}\` already.`)
  if (!fork) return yield* refuse(`\`${branch}\` and \`${base.name}\` share no history, so they cannot be merged here.`)

  const target = checkedOutAt(checkout, base.name)
  const incoming = yield* changesByPath(git, [fork, commit])
  if (target) yield* requireRoom(target, incoming, { busy, isFastForward: fork === onto })
  const run = Effect.gen(function* () {
    const folder = target ?? (yield* temporaryCheckout(context, base))
    return yield* mergeIn(context, folder, commit, `Merge branch '${branch}'`)
  })
  return {
    plan: {
      _tag: "Merge",
      branch,
      base: base.name,
      checkout: target,
      commits: yield* commitsIn(git, [commit, `^${onto}`]),
      uncommitted: yield* countUncommitted(checkout, privateState),
      baseBehind: base.remote ? yield* countCommits(git, [base.remote.commit, `^${onto}`, `^${commit}`]) : 0,
    },
    restsOn: [commit, onto],
    run: () => Effect.scoped(run),
  } satisfies Prepared
})
