import type { GitOutcome, Push, RemoteStatus } from "@untether/machine"
import { Effect } from "effect"
import { namedLikeSecret } from "../credentials.ts"
import { fields } from "../git.ts"
import { outcomeOf, type Programs } from "../programs.ts"
import { sealedIn } from "../snapshots/private.ts"
import { baseOf, otherBase } from "./base.ts"
import { type Checkout, checkedOutAt, commitsIn, countCommits, refuse, requireBranch } from "./checkout.ts"
import type { Prepared, StepContext } from "./step.ts"

const FETCH_WITHIN = "2 minutes"
const NO_REMOTE = "This repository has no remote. Add one with `git remote add`, then try again."

/** Git's own choice if the config makes one, else `origin`, else the first. */
const remoteFor = ({ refs, remotes }: Checkout, branch: string | undefined) =>
  [refs.get(`refs/heads/${branch}`)?.pushRemote, "origin", remotes[0]].find((name) => name && remotes.includes(name))

/** A branch always goes to its own name. One that tracks its base would otherwise be pushed onto that. */
export const compareWithRemote = Effect.fnUntraced(function* (
  checkout: Checkout,
  branch: string,
  remote = remoteFor(checkout, branch),
) {
  const { git, refs } = checkout
  const commit = refs.get(`refs/heads/${branch}`)?.commit
  if (remote === undefined || commit === undefined) return undefined
  const theirs = refs.get(`refs/remotes/${remote}/${branch}`)?.commit
  const range = [commit, "--not", theirs ?? `--remotes=${remote}`]
  const status: RemoteStatus = {
    remote,
    exists: theirs !== undefined,
    unpushed: yield* countCommits(git, range),
    behind: theirs ? yield* countCommits(git, [theirs, `^${commit}`]) : 0,
  }
  return { status, commit, range }
})

export const planPush = Effect.fnUntraced(function* (context: StepContext, branch: string, wanted: string | undefined) {
  const { checkout, programs, privateState } = context
  const { git, refs, remotes, top } = checkout
  const compared = yield* compareWithRemote(
    checkout,
    branch,
    remotes.find((name) => name === wanted),
  )
  if (!compared) return yield* refuse(NO_REMOTE)
  const { status, commit, range } = compared
  const added = fields(
    yield* git(["log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", ...range, "--"]),
  )
  const named = namedLikeSecret(checkout.folder.denyGlobs)
  const sealed = yield* sealedIn(top, privateState)
  const push: Push = {
    branch,
    ...status,
    otherRemotes: remotes.filter((name) => name !== status.remote),
    commits: yield* commitsIn(git, range),
    suspects: [...new Set(added)].filter((path) => named(path) || sealed.covers(path)),
  }

  const ref = `refs/heads/${branch}`
  // A `pre-push` hook tests the files around it.
  const cwd = checkedOutAt(checkout, branch) ?? top
  const tracking = refs.get(ref)?.upstream ? [] : ["--set-upstream"]
  const run = Effect.map(
    programs.git(cwd, ["push", "--quiet", ...tracking, "--", status.remote, `${ref}:${ref}`]),
    (ran): GitOutcome => {
      const isBehind = ran.result === "failed" && /\[rejected\].*\((fetch first|non-fast-forward)\)/.test(ran.output)
      return isBehind ? { result: "rejected", output: "" } : outcomeOf(ran)
    },
  )
  return { push, commit, run }
})

export const preparePush = Effect.fnUntraced(function* (
  context: StepContext,
  { remote, ofBase }: { readonly remote?: string | undefined; readonly ofBase?: boolean | undefined },
) {
  const { checkout } = context
  const branch = ofBase ? (yield* otherBase(checkout))?.name : (yield* requireBranch(checkout)).branch
  if (branch === undefined) return yield* refuse("This branch has no base to push.")
  const { push, commit, run } = yield* planPush(context, branch, remote)
  if (push.exists && push.unpushed === 0 && push.otherRemotes.length === 0)
    return yield* refuse(`\`${push.remote}\` has all of \`${branch}\` already.`)
  return { plan: { _tag: "Push", ...push }, restsOn: commit, run: () => run } satisfies Prepared
})

export const fetch = Effect.fnUntraced(function* (checkout: Checkout, programs: Programs) {
  const remotes = new Set([remoteFor(checkout, checkout.head.branch), (yield* baseOf(checkout))?.remote?.name])
  const names = [...remotes].filter((name) => name !== undefined)
  if (names.length === 0) return yield* refuse(NO_REMOTE)
  return outcomeOf(
    yield* programs.git(checkout.top, ["fetch", "--quiet", "--multiple", "--", ...names], { limit: FETCH_WITHIN }),
  )
})
