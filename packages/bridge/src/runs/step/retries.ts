import type { Config } from "@untether/config"
import type { FailureKind } from "@untether/core"
import type { RunState } from "../state/state.ts"

/** How many times each kind of failure is tried again unasked. */
export interface RetryPolicy {
  readonly cutOff: number
  readonly streamIdle: number
}

export const retryPolicy = ({ auto_continue, watchdog }: Config): RetryPolicy => ({
  cutOff: auto_continue.enabled ? auto_continue.max_retries : 0,
  streamIdle: watchdog.stream_idle_auto_retry ? watchdog.stream_idle_max_retries : 0,
})

/** A terminal can keep its lock for a minute after it has quit. */
export const LOCK_RETRY = { everyMillis: 3000, times: 30 }

export type Retry = "new session" | "continue" | "wait for the lock"

/** How a turn that failed in this way is tried again, if at all. `failures` holds this one already. */
export const retryFor = (
  { job, turn, failures = [] }: RunState,
  kind: FailureKind,
  policy: RetryPolicy,
): Retry | undefined => {
  const upTo = (most: number, retry: Retry) =>
    failures.filter((each) => each === kind).length <= most ? retry : undefined
  switch (kind) {
    case "session-gone":
      return upTo(turn?.resume === undefined ? 0 : 1, "new session")
    case "cut-off":
      return upTo(policy.cutOff, "continue")
    case "stream-idle":
      return upTo(policy.streamIdle, "continue")
    case "session-locked":
      return upTo(job.session._tag === "Given" && job.session.patient ? LOCK_RETRY.times : 0, "wait for the lock")
    default:
      return undefined
  }
}
