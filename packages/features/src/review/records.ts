import { collection, Origin } from "@untether/bridge/api"
import { KEPT_DAYS, Snapshot } from "@untether/machine"
import { Duration, Effect, Schema } from "effect"

export const TurnRecord = Schema.Struct({
  /** Its run's id. */
  id: Schema.String,
  /** The start of its prompt. */
  title: Schema.String,
  engine: Schema.String,
  sessionId: Schema.optional(Schema.String),
  /** Where a reply to its diff leads. */
  origin: Schema.optional(Origin),
  /** The message that began it. */
  promptId: Schema.optional(Schema.String),
  /** The turn that ended before it in its chat or topic. */
  previous: Schema.optional(Schema.String),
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

/** What an Undo or Redo button will do. */
export const Reversal = Schema.Struct({
  way: Schema.Literal("undo", "redo"),
  turnId: Schema.String,
  paths: Schema.Array(Schema.String),
})
export type Reversal = typeof Reversal.Type

const KEEP = Duration.days(KEPT_DAYS)

export const records = Effect.all({
  /** By chat and run. */
  turns: collection("review-turns", TurnRecord, KEEP),
  unsettled: collection("review-unsettled", Unsettled, KEEP),
  /** The id of the last turn, by chat and topic. */
  latest: collection("review-latest", Schema.String, KEEP),
  reversals: collection("review-reversals", Reversal, KEEP),
})
