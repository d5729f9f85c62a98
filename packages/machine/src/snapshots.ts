import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { WorkspaceFailure as error } from "./errors.ts"

/** How long a snapshot is kept. */
export const KEPT_DAYS = 7
/** The later that a turn's second snapshot is, the likelier it is to hold somebody else's edits. */
export const END_SNAPSHOT_WITHIN = "5 seconds"

/** A repository with no commit has neither, and a detached `HEAD` has no branch. */
export const Head = Schema.Struct({ commit: Schema.optional(Schema.String), branch: Schema.optional(Schema.String) })
export type Head = typeof Head.Type

const Hash = Schema.String.pipe(Schema.pattern(/^[\da-f]{40}$/))

export const Snapshot = Schema.Struct({
  directory: Schema.String,
  id: Schema.String.pipe(Schema.pattern(/^\d+-[\da-f-]+$/)),
  /** The files whose content it holds. */
  tree: Hash,
  /** What else was there. Snapshots from 0.1.0 have no manifest and no head. */
  manifest: Schema.optional(Hash),
  head: Schema.optional(Head),
})
export type Snapshot = typeof Snapshot.Type

export const TurnSnapshots = Schema.Struct({ before: Snapshot, after: Snapshot })
export type TurnSnapshots = typeof TurnSnapshots.Type

/** Whether a turn's snapshots saw the same files, which is known without reading them. */
export const sawNoChange = ({ before, after }: TurnSnapshots) =>
  before.tree === after.tree && before.manifest === after.manifest

/** A folder, or a file, that may hold changes which are not listed. */
export const Uncompared = Schema.Struct({
  path: Schema.String,
  /** Something in it is known to have changed. */
  changed: Schema.Boolean,
})
export type Uncompared = typeof Uncompared.Type

export const DiffedFile = Schema.Struct({
  path: Schema.String,
  change: Schema.Literal(
    "added",
    "modified",
    "deleted",
    "renamed",
    /** A snapshot lacks its content: it is too large, past the cap on ignored files, or in a nested repository. */
    "unrecorded",
    /** A submodule or nested repository with uncommitted work of its own. */
    "repository",
    /** It is as committed on the disk, but not in the index. */
    "staged",
  ),
  renamedFrom: Schema.optional(Schema.String),
  /** Counts of lines; absent for a binary file, and for one whose content was not compared. */
  lines: Schema.optional(Schema.Struct({ added: Schema.Number, removed: Schema.Number })),
})
export type DiffedFile = typeof DiffedFile.Type

/** Where there may be changes that are not listed. */
export const Unseen = Schema.Struct({
  uncompared: Schema.Array(Uncompared),
  holdsPrivateState: Schema.optional(Schema.Boolean),
})
export type Unseen = typeof Unseen.Type

export const Diff = Schema.Struct({
  files: Schema.Array(DiffedFile),
  patch: Schema.String,
  /** The patch stops early, at 5 MB. */
  truncated: Schema.Boolean,
  /** Changed files whose content the patch leaves out, being denied, ignored, private or filtered. */
  withheld: Schema.Array(Schema.String),
  ...Unseen.fields,
})
export type Diff = typeof Diff.Type

export const SkipReason = Schema.Literal(
  /** Somebody has changed it since. */
  "changed-since",
  /** Other files are where it, or a folder above it, would go. */
  "blocked",
  /** A snapshot lacks its content: it is too large, past the cap on ignored files, or in a nested repository. */
  "unrecorded",
  /** The turn moved it here from a place that it cannot go back to, so it may be the only copy. */
  "only-copy",
  /** It is part of an SQLite database that is open, or was not closed. Replacing it could corrupt that. */
  "in-use",
  /** The disk refused. */
  "failed",
)
export type SkipReason = typeof SkipReason.Type

/** What would be done, or what was, and all that is left as it is. A file that is already as wanted is in no list. */
export const Restoration = Schema.Struct({
  files: Schema.Array(Schema.Struct({ path: Schema.String, action: Schema.Literal("revert", "remove", "recreate") })),
  skipped: Schema.Array(Schema.Struct({ path: Schema.String, reason: SkipReason })),
  ...Unseen.fields,
  /** Set when `HEAD` is not where it was before the turn. */
  head: Schema.optional(Schema.Struct({ was: Head, is: Head })),
  /** Those of `files` that have a staged change. */
  staged: Schema.Array(Schema.String),
})
export type Restoration = typeof Restoration.Type

export const DiffOptions = Schema.Struct({
  denyGlobs: Schema.Array(Schema.String),
  /** The patch holds only these files. All are listed either way. */
  patchOnly: Schema.optional(Schema.Array(Schema.String)),
  /** The patch is empty if it would hold more files than this. */
  patchUpTo: Schema.optional(Schema.Number),
})
export type DiffOptions = typeof DiffOptions.Type

export const Restore = Schema.Struct({
  ...TurnSnapshots.fields,
  /** Only these are touched: those of the plan that was shown, or of the undo that is being reversed. */
  paths: Schema.Array(Schema.String),
})
export type Restore = typeof Restore.Type

export const SNAPSHOT_CALLS = [
  /** It fails if it is not done in time, but the work goes on, so that the next snapshot is quick. */
  Rpc.make("TakeSnapshot", {
    payload: { directory: Schema.String, withinMillis: Schema.optional(Schema.Number) },
    success: Snapshot,
    error,
  }),
  /** By file, with line counts. */
  Rpc.make("Changes", { payload: TurnSnapshots, success: Schema.Array(DiffedFile), error }),
  Rpc.make("Diff", { payload: { ...TurnSnapshots.fields, ...DiffOptions.fields }, success: Diff, error }),
  /** Staged, unstaged and untracked work against `HEAD`. */
  Rpc.make("Uncommitted", { payload: { root: Schema.String, ...DiffOptions.fields }, success: Diff, error }),
  Rpc.make("PlanUndo", { payload: TurnSnapshots, success: Restoration, error }),
  /** Changes files only: commits and staged changes stay. A repeat with the same `callId` gives the first answer. */
  Rpc.make("Restore", {
    payload: { callId: Schema.String, way: Schema.Literal("undo", "redo"), ...Restore.fields },
    success: Restoration,
    error,
  }),
  /** Drops old snapshots in every directory. */
  Rpc.make("PruneSnapshots", { error }),
] as const
