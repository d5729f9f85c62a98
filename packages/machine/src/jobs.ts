// What an agent or a person's command left running.
import * as Rpc from "@effect/rpc/Rpc"
import { CloseReason } from "@untether/core"
import { Schema } from "effect"

export const BackgroundJob = Schema.Struct({
  /** No other process will have it, even with the same pid. */
  id: Schema.String,
  command: Schema.String,
  cwd: Schema.String,
  /** That of the turn or the command that started it. */
  tenant: Schema.String,
  /** That turn's or command's id. */
  startedBy: Schema.optional(Schema.String),
  /** Absent if a person's own command started it. */
  engine: Schema.optional(Schema.String),
  ageMillis: Schema.Number,
  /** The TCP ports that it listens on. */
  ports: Schema.Array(Schema.Number),
  /** It is in a sandbox's own network, where nothing else can reach those ports. */
  isolated: Schema.Boolean,
  kept: Schema.Boolean,
  /** Its turn is not over, so it may only be the step that is under way. */
  inTurn: Schema.Boolean,
  hasLog: Schema.Boolean,
})
export type BackgroundJob = typeof BackgroundJob.Type

export const JobEndReason = Schema.Union(
  CloseReason,
  Schema.Literal("turn-stopped", "engine-ended", "stop-asked"),
  /** Nothing of ours ended it. During a turn, the agent probably did. */
  Schema.Literal("exited", "exited-in-turn"),
)
export type JobEndReason = typeof JobEndReason.Type

export const JobListing = Schema.Struct({
  running: Schema.Array(BackgroundJob),
  /** Each is listed until it is forgotten. */
  ended: Schema.Array(Schema.Struct({ job: BackgroundJob, reason: JobEndReason })),
})
export type JobListing = typeof JobListing.Type

/** The end of a job's output, and the file that it goes to, if any. */
export const JobLog = Schema.Struct({ path: Schema.optional(Schema.String), latest: Schema.String })
export type JobLog = typeof JobLog.Type

const id = Schema.String

export const JOB_CALLS = [
  /** Without `search`, it only checks on those that are known, unless a turn has ended since the last search. */
  Rpc.make("Jobs", { payload: { search: Schema.Boolean }, success: JobListing }),
  /** This and `StopJob` say whether the job was running. */
  Rpc.make("KeepJob", { payload: { id }, success: Schema.Boolean }),
  Rpc.make("StopJob", { payload: { id }, success: Schema.Boolean }),
  Rpc.make("JobLog", { payload: { id }, success: Schema.UndefinedOr(JobLog) }),
  Rpc.make("ForgetJobs", { payload: { ids: Schema.Array(id) } }),
] as const
