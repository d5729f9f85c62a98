import { collection, LIMITS, Origin, Place } from "@untether/bridge/api"
import { Duration, Effect, Schema } from "effect"

/** A command, with where it runs and who hears of it. */
export const ShellRun = Schema.Struct({
  id: Schema.String,
  place: Place,
  /** The message that asked for it. */
  replyTo: Schema.String,
  command: Schema.String,
  /** Its project and branch, and the session that a reply to it continues. */
  origin: Origin,
  startedAt: Schema.Number,
  /** The message that shows its output so far. */
  messageId: Schema.optional(Schema.String),
})
export type ShellRun = typeof ShellRun.Type

/** All are by chat and id. */
export const shellRecords = Effect.all({
  /** Waiting for a tap. Each of `commands` has a button. */
  asked: collection("shell-asked", Schema.Struct({ run: ShellRun, commands: Schema.Array(Schema.String) }), "1 day"),
  running: collection("shell-running", ShellRun),
  /** What a reply gives the agent. */
  results: collection("shell-results", Schema.String, Duration.days(LIMITS.historyDays)),
})
