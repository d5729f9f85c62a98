import type { Config } from "@untether/config"
import type { Usage } from "@untether/core"
import type { Job } from "../routing/job.ts"
import type { Result } from "./state/run.ts"

export type Remedy = "new session" | "continue" | "wait for the lock"

/** A terminal can keep its lock for a minute after it has quit. */
export const LOCK_RETRY = { every: "3 seconds", times: 30 } as const

/** What to do about a failed turn without asking, given the failures of this run so far, this one included. */
export const remedyFor = (
  failures: ReadonlyArray<NonNullable<Result["failure"]>>,
  { job, resumed, config }: { readonly job: Job; readonly resumed: boolean; readonly config: Config },
): Remedy | undefined => {
  const kind = failures.at(-1)?.kind
  const times = failures.filter((failure) => failure.kind === kind).length
  const { auto_continue, watchdog } = config
  const within = (enabled: boolean | undefined, most: number, remedy: Remedy) =>
    enabled && times <= most ? remedy : undefined
  switch (kind) {
    case "session-gone":
      return within(resumed, 1, "new session")
    case "cut-off":
      return within(auto_continue.enabled, auto_continue.max_retries, "continue")
    case "stream-idle":
      return within(watchdog.stream_idle_auto_retry, watchdog.stream_idle_max_retries, "continue")
    case "session-locked":
      return within(job.session._tag === "Given" && job.session.patient, LOCK_RETRY.times, "wait for the lock")
    default:
      return undefined
  }
}

/** The usage of a run that took more than one turn. */
export const addUsage = (earlier: Usage | undefined, later: Usage | undefined): Usage | undefined => {
  if (!earlier || !later) return later ?? earlier
  const sum = (key: "costUsd" | "inputTokens" | "outputTokens" | "modelCalls") =>
    earlier[key] === undefined ? later[key] : earlier[key] + (later[key] ?? 0)
  return {
    ...earlier,
    ...later,
    costUsd: sum("costUsd"),
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    modelCalls: sum("modelCalls"),
  }
}
