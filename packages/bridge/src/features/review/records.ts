import { Duration, Effect, Schema } from "effect"
import { collection } from "../../store/collection.ts"
import { KEPT_DAYS, Snapshot } from "../../workspace/snapshots/store.ts"

export const TurnRecord = Schema.Struct({
  /** Its run's id. */
  id: Schema.String,
  /** The start of its prompt. */
  title: Schema.String,
  engine: Schema.String,
  sessionId: Schema.optional(Schema.String),
  before: Schema.optional(Snapshot),
  after: Schema.optional(Snapshot),
  /** Why a snapshot is missing. */
  lack: Schema.optional(Schema.String),
  /** Why the changes between its snapshots may not all be its own. */
  doubt: Schema.optional(Schema.String),
})
export type TurnRecord = typeof TurnRecord.Type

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
  /** The id of the last turn, by chat and topic. */
  latest: collection("review-latest", Schema.String, KEEP),
  reversals: collection("review-reversals", Reversal, KEEP),
})
