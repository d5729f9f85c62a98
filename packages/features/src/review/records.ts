import { Checkpoint, collection, Job, LIMITS, Origin } from "@untether/bridge/api"
import { KEPT_DAYS, Restoration, Snapshot } from "@untether/machine"
import { Duration, Effect, Schema } from "effect"

const Way = Schema.Literal("undo", "redo")
const Paths = Schema.Array(Schema.String)

export const TurnRecord = Schema.Struct({
  /** Its run's id. */
  id: Schema.String,
  /** The start of its prompt. */
  title: Schema.String,
  /** Absent for the bridge's own. */
  machine: Schema.optional(Schema.String),
  engine: Schema.String,
  sessionId: Schema.optional(Schema.String),
  /** Where a reply to its diff leads. */
  origin: Schema.optional(Origin),
  /** The message that began it. */
  promptId: Schema.optional(Schema.String),
  /** The turn that ended before it in its chat or topic. */
  previous: Schema.optional(Schema.String),
  /** How many of its run's first ids named steers that were refused, and so no turn. */
  steers: Schema.optional(Schema.Number),
  /** It used none that can write. Then it may have no snapshots. */
  usedNoTool: Schema.optional(Schema.Boolean),
  before: Schema.optional(Snapshot),
  after: Schema.optional(Snapshot),
  /** Why a snapshot is missing. */
  missingReason: Schema.optional(Schema.String).pipe(Schema.fromKey("lack")),
  /** The cache or its disk had no room for a snapshot. */
  noRoom: Schema.optional(Schema.Boolean),
  /** Why the changes that an undo would take back may not all be its own. */
  unsafeReason: Schema.optional(Schema.String).pipe(Schema.fromKey("doubt")),
  /** The same, of changes that an undo would only name. */
  caution: Schema.optional(Schema.String),
  /** It is undone, or `/undo` has said why it cannot be, so a plain `/undo` goes further back. */
  passed: Schema.optional(Schema.Boolean),
  /** Its latest undo or redo. */
  reversed: Schema.optional(Schema.Struct({ way: Way, paths: Paths, at: Schema.Number })),
})
export type TurnRecord = typeof TurnRecord.Type

/** What must be known of a turn until its second snapshot is stored. */
export const Unsettled = Schema.Struct({
  /** The directories of the other runs that used a tool meanwhile. */
  others: Schema.Array(Schema.String),
  /** What the worker knows the run's turns by, oldest first. Set once the run has ended. */
  turnIds: Schema.optional(Schema.Array(Schema.String)),
})
export type Unsettled = typeof Unsettled.Type

/** The files of one turn. */
export const TurnFiles = Schema.Struct({ turnId: Schema.String, paths: Paths })
export type TurnFiles = typeof TurnFiles.Type

/** What an Undo or Redo button will do. */
export const Reversal = Schema.Struct({
  way: Way,
  ...TurnFiles.fields,
  /** The later turns that go with it, oldest first. */
  later: Schema.optional(Schema.Array(TurnFiles)),
  /** The run that went on in another session once these were undone. */
  rerunId: Schema.optional(Schema.String),
  /** The outcome for each turn that has been dealt with, so that after a crash the rest follow. */
  done: Schema.optional(Schema.Array(Restoration)),
})
export type Reversal = typeof Reversal.Type

/** What it takes to run a message's prompt again. */
export const SentPrompt = Schema.Struct({ job: Job, ...Checkpoint.pick("sessionId", "start").fields })
export type SentPrompt = typeof SentPrompt.Type

/** What a Rerun button will do. */
export const RerunOffer = Schema.Struct({
  /** The rerun, with the edit in it. Its id is also the one that the buttons carry. */
  job: Job,
  /** The runs that the offer told of, and those of them that had not ended. */
  runIds: Schema.Array(Schema.String),
  unfinished: Schema.Array(Schema.String),
  /** The files that it listed. */
  paths: Paths,
  /** It said that the agent would forget those runs. */
  forgets: Schema.Boolean,
  /** Set before any file is touched. From then on it can only be finished. */
  begun: Schema.optional(Schema.Struct({ job: Job, undo: Schema.optional(Reversal) })),
})
export type RerunOffer = typeof RerunOffer.Type

const KEEP = Duration.days(KEPT_DAYS)

export const records = Effect.all({
  /** By chat and run. */
  turns: collection("review-turns", TurnRecord, KEEP),
  unsettled: collection("review-unsettled", Unsettled, KEEP),
  /** The id of the last turn, by chat and topic. */
  latest: collection("review-latest", Schema.String, KEEP),
  reversals: collection("review-reversals", Reversal, KEEP),
  /** These two are by chat and the id of the person's message. */
  prompts: collection("review-prompts", SentPrompt, KEEP),
  offers: collection("review-rerun-offers", RerunOffer, KEEP),
  /** For a rerun's id and for its session, the session that they all go back to. */
  families: collection("review-families", Schema.String, Duration.days(LIMITS.historyDays)),
})
