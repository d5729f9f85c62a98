import type { Request, Waitable } from "@untether/core"
import { Effect } from "effect"
import { isWaiting, waitingFor } from "../../requests/open-request.ts"
import { type Job, originOf } from "../../routing/job.ts"
import type { RunOrigin } from "../../store/origins.ts"
import type { Activity } from "./activity.ts"
import type { RunState } from "./state.ts"

/** One job from the queue to its last message, or a turn that an engine started by itself. It can only be read. */
export interface Run {
  readonly status: RunState
  readonly job: Job
  readonly lane: string
  readonly unprompted: boolean
  /** What people are told. */
  readonly state: RunState["phase"] | "waiting"
  readonly waitingOn: ReadonlyArray<Request>
  readonly origin: RunOrigin
  readonly activity: Readonly<Omit<Activity, "note">>
  /** Waits until the condition holds, looking again after each change. */
  readonly until: (condition: (status: RunState) => unknown) => Effect.Effect<void>
}

export const viewOf = (current: Waitable<RunState>, activity: Activity, lane: string): Run => ({
  get lane() {
    return current.value.lane ?? lane
  },
  activity,
  unprompted: current.value.unprompted === true,
  get status() {
    return current.value
  },
  get job() {
    return current.value.job
  },
  get state() {
    const { phase, requests } = current.value
    return phase === "working" && requests.some(isWaiting) ? "waiting" : phase
  },
  get waitingOn() {
    return current.value.requests.filter(isWaiting).map(waitingFor)
  },
  get origin() {
    return { ...originOf(current.value.job), sessionId: current.value.sessionId }
  },
  until: (condition) => Effect.asVoid(current.until((status) => Boolean(condition(status)))),
})
