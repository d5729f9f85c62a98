import type { BaseStatus } from "@untether/machine"
import { Effect } from "effect"
import { ask, type Git, gitPath, line } from "../git.ts"
import { resolveRef } from "../repository.ts"
import { scratchCopy } from "../scratch.ts"
import { type Checkout, countCommits, projectWorktree, without } from "./checkout.ts"

/** What a branch is compared with, and merged into. */
export interface Base {
  readonly name: string
  readonly isBranch: boolean
  /** The local branch's commit. */
  readonly local?: string | undefined
  readonly remote?: { readonly name: string; readonly ref: string; readonly commit: string } | undefined
  /** Work is in the base once any of these has it: a merge here moves one, and a pull request the other. */
  readonly commits: ReadonlyArray<string>
}

const USUAL = ["main", "master"]

/** Such a branch is kept even when it is not the base, and has nothing that the base lacks. */
export const isMainLine = ({ refs }: Checkout, branch: string) =>
  USUAL.includes(branch) || refs.get("refs/remotes/origin/HEAD")?.target === `refs/remotes/origin/${branch}`

/** `main` and `origin/main` name the same base. */
const branchNamed = ({ refs, remotes }: Checkout, given: string): Base | undefined => {
  const short = given.replace(/^refs\/(heads|remotes)\//, "")
  const remoteBranch = (name: string) => {
    const ref = refs.get(name)?.target || name
    const remote = remotes.find((each) => ref.startsWith(`refs/remotes/${each}/`))
    const commit = refs.get(ref)?.commit
    return remote && commit ? { name: remote, ref, commit } : undefined
  }
  const named = refs.has(`refs/heads/${short}`) ? undefined : remoteBranch(`refs/remotes/${short}`)
  const name = named ? named.ref.slice(`refs/remotes/${named.name}/`.length) : short
  const local = refs.get(`refs/heads/${name}`)
  // A base that is itself a feature branch may track the branch that it was made from.
  const upstream = local?.upstream.endsWith(`/${name}`) ? local.upstream : `refs/remotes/origin/${name}`
  const remote = named ?? remoteBranch(upstream)
  const commits = [local?.commit, remote?.commit].filter((commit) => commit !== undefined)
  return commits.length > 0 ? { name, isBranch: true, local: local?.commit, remote, commits } : undefined
}

/** What `directoryFor` started the branch from, while its reflog lasts. */
const startedFrom = Effect.fnUntraced(function* ({ git, head: { branch, commit } }: Checkout) {
  const entries = branch && commit ? yield* ask(git, "log", "-g", "--format=%gs", `refs/heads/${branch}`, "--") : ""
  return /^branch: Created from (.+)\^\{commit\}$/m.exec(entries)?.[1]
})

export const baseOf = Effect.fnUntraced(function* (checkout: Checkout): Effect.fn.Return<Base | undefined, never> {
  const configured = checkout.folder.project?.base
  const home = projectWorktree(checkout)?.head.branch
  if (configured !== undefined && configured !== "HEAD") {
    const pinned = resolveRef(checkout.git, `${configured}^{commit}`)
    const branch = branchNamed(checkout, configured)
    const commit = branch ? "" : yield* Effect.orElseSucceed(pinned, () => "")
    return commit ? { name: configured, isBranch: false, commits: [commit] } : branch
  }
  const started = yield* Effect.orElseSucceed(startedFrom(checkout), () => undefined)
  const names = [started, configured && home, "origin/HEAD", USUAL.find((name) => name === home), ...USUAL, home]
  return names.map((name) => (name ? branchNamed(checkout, name) : undefined)).find(Boolean)
})

/** The base, unless the checkout is on the base itself. */
export const otherBase = (checkout: Checkout) =>
  Effect.map(baseOf(checkout), (base) => (base?.isBranch && base.name === checkout.head.branch ? undefined : base))

/** The newest commit that the branch shares with any of these, if their histories meet. */
export const forkPoint = (git: Git, commit: string, others: ReadonlyArray<string>) =>
  Effect.map(ask(git, "merge-base", commit, ...others), (found) => found || undefined)

const NOBODY = { "user.name": "untether", "user.email": "untether@localhost" }

/** Whether `base` has the branch's changes as one squashed commit, or each of its commits rebased. */
const hasCopy = Effect.fnUntraced(
  function* (plain: Git, commit: string, base: string) {
    const fork = yield* forkPoint(plain, commit, [base])
    if (!fork || fork === base) return false
    const { git } = yield* scratchCopy(plain, yield* gitPath(plain, "objects"))
    const allCopied = (tip: string) => Effect.map(ask(git, "cherry", base, tip), (rows) => !/^\+/m.test(rows))
    const squash = ["commit-tree", "--no-gpg-sign", "-p", fork, "-m", "squashed", `${commit}^{tree}`]
    if (yield* allCopied(line(yield* git(squash, { config: NOBODY })))) return true
    // `git cherry` passes over merges, which can hold changes of their own.
    return (yield* countCommits(git, ["--merges", commit, `^${base}`])) === 0 && (yield* allCopied(commit))
  },
  Effect.scoped,
  Effect.orElseSucceed(() => false),
)

export const compareWithBase = Effect.fnUntraced(function* (git: Git, commit: string, base: Base) {
  const { name, isBranch, commits } = base
  const ahead = yield* countCommits(git, [commit, ...without(commits)])
  const behind = yield* countCommits(git, [...commits, `^${commit}`])
  const merged =
    ahead === 0 || (behind > 0 && (yield* Effect.exists(new Set(commits), (each) => hasCopy(git, commit, each))))
  return { name, isBranch, ahead, behind, merged } satisfies BaseStatus
})
