import { Duration, Schema } from "effect"
import { LIMITS } from "../limits.ts"
import { collection } from "./collection.ts"

/** The run that one of our messages tells of, so that a reply to it goes on from there. */
export const Origin = Schema.Struct({
  runId: Schema.String,
  machine: Schema.optional(Schema.String),
  engine: Schema.String,
  project: Schema.optional(Schema.String),
  branch: Schema.optional(Schema.String),
  /** Absent while the run is under way: the run itself knows it by the time a reply gets its turn. */
  sessionId: Schema.optional(Schema.String),
})
export type Origin = typeof Origin.Type

/** By chat and message id. */
export const origins = collection("origins", Origin, Duration.days(LIMITS.historyDays))
