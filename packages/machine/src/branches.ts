import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { Number as Count, Boolean as Flag, optional, String as Text } from "effect/Schema"
import { WorkspaceFailure as error } from "./errors.ts"
import { Diff, DiffedFile, DiffOptions, Head } from "./snapshots.ts"

const Texts = Schema.Array(Text)

/** How long a commit, push or merge may take, its hooks included. */
export const GIT_STEP_MINUTES = 10

/** A run directory, and what the config says of it. */
export const GitFolder = Schema.Struct({
  directory: Text,
  project: optional(Schema.Struct({ path: Text, worktreesDir: Text, base: optional(Text) })),
  denyGlobs: Texts,
  /** Relative to `directory`. It is never committed. */
  outbox: Text,
})
export type GitFolder = typeof GitFolder.Type

/** What git has begun and not finished. A `conflict` is one with no operation, as after `git stash pop`. */
export const Operation = Schema.Literal("merge", "rebase", "cherry-pick", "revert", "bisect", "conflict")
export type Operation = typeof Operation.Type

/** A branch beside its base. The base is the local branch and its remote one together. */
export const BaseStatus = Schema.Struct({
  name: Text,
  /** A tag or a commit cannot be merged into. */
  isBranch: Flag,
  ahead: Count,
  behind: Count,
  /** The base has all its changes, if only as a squashed or rebased copy. */
  merged: Flag,
})
export type BaseStatus = typeof BaseStatus.Type

/** A branch beside its copy on a remote, as last fetched. */
export const RemoteStatus = Schema.Struct({ remote: Text, exists: Flag, unpushed: Count, behind: Count })
export type RemoteStatus = typeof RemoteStatus.Type

export const BranchStatus = Schema.Struct({
  head: Head,
  operation: optional(Operation),
  /** Absent on the base itself, and where none was found. */
  base: optional(BaseStatus),
  uncommitted: Count,
  /** Absent with no remote, no branch or no commit. */
  remote: optional(RemoteStatus),
  hasRemotes: Flag,
  /** The base's own commits that its remote lacks. */
  baseUnpushed: Count,
  removable: Flag,
  hasGh: Flag,
})
export type BranchStatus = typeof BranchStatus.Type

export const Worktree = Schema.Struct({
  path: Text,
  head: Head,
  /** How a message gets there: as the project itself, by `@name`, or not at all. */
  reach: optional(Schema.Union(Schema.Literal("project"), Schema.Struct({ name: Text }))),
  ahead: Count,
})
export type Worktree = typeof Worktree.Type

export const PullRequest = Schema.Union(
  Schema.TaggedStruct("Found", {
    number: Count,
    url: Text,
    state: Schema.Literal("open", "draft", "merged", "closed"),
    checks: Schema.Struct({ passed: Count, pending: Count, failed: Texts }),
  }),
  Schema.TaggedStruct("None", {}),
  Schema.TaggedStruct("SignedOut", {}),
  Schema.TaggedStruct("NotOnGitHub", {}),
)
export type PullRequest = typeof PullRequest.Type

export const GitStep = Schema.Union(
  Schema.TaggedStruct("Commit", { withSecrets: optional(Flag) }),
  Schema.TaggedStruct("Push", { remote: optional(Text), ofBase: optional(Flag) }),
  Schema.TaggedStruct("PullRequest", { remote: optional(Text) }),
  Schema.TaggedStruct("Merge", {}),
  Schema.TaggedStruct("Remove", {}),
)
export type GitStep = typeof GitStep.Type

/** `subjects` are those of the oldest few, oldest first. */
export const Commits = Schema.Struct({ count: Count, subjects: Texts })
export type Commits = typeof Commits.Type

export const LeftOut = Schema.Struct({
  path: Text,
  reason: Schema.Literal("private", "repository", "staged", "outside"),
})
export type LeftOut = typeof LeftOut.Type

export const Suspect = Schema.Struct({ path: Text, reason: Schema.Literal("name", "content", "no-filter") })
export type Suspect = typeof Suspect.Type

export const Push = Schema.Struct({
  branch: Text,
  ...RemoteStatus.fields,
  otherRemotes: Texts,
  commits: Commits,
  /** Files that those commits add, with names like those of secrets. */
  suspects: Texts,
})
export type Push = typeof Push.Type

export const GitPlan = Schema.Union(
  Schema.TaggedStruct("Commit", {
    /** By its real path, as snapshots name it. */
    directory: Text,
    head: Head,
    author: Text,
    files: Schema.Array(DiffedFile),
    /** Files that were edited or merely touched. Only their filter, which the commit runs, can tell. */
    uncertain: Texts,
    /** Files that look like secrets. They are in `files` only if the step says so. */
    suspects: Schema.Array(Suspect),
    leftOut: Schema.Array(LeftOut),
  }),
  Schema.TaggedStruct("Push", Push.fields),
  Schema.TaggedStruct("PullRequest", { base: Text, commits: Commits, push: Push }),
  Schema.TaggedStruct("Merge", {
    branch: Text,
    base: Text,
    /** Where the base is checked out, if it is. */
    checkout: optional(Text),
    commits: Commits,
    uncommitted: Count,
    /** Commits on the base's remote that the merge would still lack. */
    baseBehind: Count,
  }),
  Schema.TaggedStruct("Remove", {
    path: Text,
    head: Head,
    operation: optional(Operation),
    base: optional(BaseStatus),
    deletesBranch: Flag,
    /** Commits that only a detached `HEAD` holds. */
    stranded: Commits,
    uncommitted: Texts,
    ignored: Texts,
    /** Checked-out submodules, whose own commits go with the worktree. */
    submodules: Texts,
  }),
)
export type GitPlan = typeof GitPlan.Type

export const GitOutcome = Schema.Struct({
  /**
   * With `changed`, things were no longer as the plan had them, and nothing was done. With `interrupted`, an earlier
   * worker died during the step.
   */
  result: Schema.Literal("done", "changed", "failed", "timed-out", "cancelled", "conflict", "rejected", "interrupted"),
  /** What git and its hooks printed, without what looks like a credential. */
  output: Text,
  commit: optional(Text),
  url: optional(Text),
  /** The files that conflict, or that a hook added to the commit. */
  paths: optional(Texts),
  /** What could not be put right afterwards, and what to do about it. */
  warning: optional(Text),
})
export type GitOutcome = typeof GitOutcome.Type

export const GitRequest = Schema.Struct({
  folder: GitFolder,
  step: GitStep,
  /** The directories of runs. A step that would change one's files is refused. */
  busy: Texts,
})
export type GitRequest = typeof GitRequest.Type

export const BRANCH_CALLS = [
  Rpc.make("ReadBranch", { payload: GitFolder, success: BranchStatus, error }),
  Rpc.make("ListWorktrees", { payload: GitFolder, success: Schema.Array(Worktree), error }),
  /** All since the branch left its base, uncommitted work included. With no base, `since` is absent. */
  Rpc.make("BranchDiff", {
    payload: { folder: GitFolder, ...DiffOptions.omit("denyGlobs").fields },
    success: Schema.Struct({ ...Diff.fields, since: optional(Text) }),
    error,
  }),
  Rpc.make("ReadPullRequest", { payload: GitFolder, success: PullRequest, error }),
  /** Fetches the remotes of the branch and of its base. */
  Rpc.make("Fetch", { payload: GitFolder, success: GitOutcome, error }),
  /** Changes nothing, and runs no hook. `state` names all that the plan rests on. */
  Rpc.make("PlanGit", { payload: GitRequest, success: Schema.Struct({ plan: GitPlan, state: Text }), error }),
  /** Acts only if `state` still holds. It goes on without its caller, and a repeat of `callId` gives the first answer. */
  Rpc.make("RunGit", {
    payload: { callId: Text, ...GitRequest.fields, state: Text, message: Text },
    success: GitOutcome,
    error,
  }),
  /** Stops that step and its hooks. `RunGit` then says how far it had come. */
  Rpc.make("CancelGit", { payload: { callId: Text } }),
] as const
