import {
  Checkpoint,
  carryOn,
  carryOnPrompt,
  collection,
  enginesOn,
  heldTo,
  Job,
  type Run,
  turnSettings,
} from "@untether/bridge/api"
import { Duration, Effect, Schema } from "effect"

const STOPPED = "A usage limit stopped you part-way."

/** A run that a limit stopped. Whichever button is tapped takes the record, so only one can act. */
export const Stopped = Schema.Struct({
  job: Job,
  sessionId: Schema.optional(Schema.String),
  ...Checkpoint.pick("permissions", "strict", "askEdits").fields,
  /** It had begun to use tools, so its prompt is not to be repeated. */
  partWay: Schema.Boolean,
  resetsAt: Schema.optional(Schema.Number),
})
export type Stopped = typeof Stopped.Type

/** By chat and the id that the buttons carry. */
export const stoppedRuns = collection("limit-stops", Stopped, Duration.days(30))

export const stoppedRun = ({ job, status, activity, unprompted }: Run, resetsAt: number | undefined): Stopped => ({
  job: unprompted ? { ...job, prompt: { text: carryOnPrompt(STOPPED) } } : job,
  sessionId: status.sessionId,
  permissions: status.permissions,
  strict: status.strict,
  askEdits: status.askEdits,
  partWay: activity.count > 0,
  resetsAt,
})

export const retryJob = (stopped: Stopped): Job => {
  const { sessionId, partWay } = stopped
  const job = heldTo(stopped.job, stopped)
  if (sessionId === undefined) return job
  return partWay ? carryOn(job, sessionId, STOPPED) : { ...job, session: { _tag: "Given", sessionId } }
}

/** For each other engine that could take the work, its job. That is allowed no more than either engine is. */
export const successors = Effect.fnUntraced(function* (stopped: Stopped) {
  const job = heldTo(stopped.job, stopped)
  const found: Array<Job> = []
  for (const { engine } of yield* (yield* enginesOn(job)).ready) {
    if (engine.id === job.engine || (job.prompt.images?.length && !engine.capabilities.images)) continue
    const moved: Job = { ...job, engine: engine.id, session: { _tag: "New" }, approvesPlan: undefined }
    const { settings } = yield* turnSettings(moved, undefined)
    if (engine.capabilities.levels.includes(settings.level)) found.push(moved)
  }
  return found
})
