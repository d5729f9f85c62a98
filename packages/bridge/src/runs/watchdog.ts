import { duration, inline, type RichText } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { ProcessOwner } from "../machines/process-owner.ts"
import { areIdle } from "./idleness.ts"
import type { Activity, Work } from "./state/activity.ts"
import type { Run } from "./state/run.ts"
import { describeWork } from "./view/steps.ts"

const THINKING_SECONDS = 300
const LOOK_EVERY_MS = 15_000

const patience = (work: Work, limits: Config["watchdog"]) => {
  if (work.kind === "subagent") return limits.subagent_timeout
  return work.kind === "tool" && work.mcp ? limits.mcp_tool_timeout : limits.tool_timeout
}

interface Stall {
  readonly silentFor: number
  /** What it is silent in; thinking, if nothing. */
  readonly work: Work | undefined
  readonly fatal: boolean
}

/** Waiting on a person or on the provider is no stall. Otherwise the most patient of the running steps decides. */
const stallOf = (activity: Activity, limits: Config["watchdog"], silentFor: number): Stall | undefined => {
  if (activity.waitingOn.size > 0) return undefined
  const [work] = [...activity.running.values()]
    .map((step) => step.work)
    .sort((a, b) => patience(b, limits) - patience(a, limits))
  const fatal = limits.pre_result_silence_timeout > 0 && silentFor >= limits.pre_result_silence_timeout * 1000
  const allowed = Math.min(
    work ? patience(work, limits) : THINKING_SECONDS,
    limits.stall_auto_kill ? limits.liveness_timeout : Infinity,
  )
  const overdue = !activity.retrying && silentFor >= allowed * 1000
  return fatal || overdue ? { silentFor, work, fatal } : undefined
}

const warning = ({ job }: Run, { silentFor, work }: Stall): RichText =>
  inline(
    `⏳ Nothing from ${job.engine} for ${duration(silentFor)}, `,
    work ? inline("in ", describeWork(work, job.directory)) : "while thinking",
    ". It is still running: /cancel stops it.",
  )

/**
 * Warns of silence, with a notification only the first time, and ends a run that has been silent for too long. Silence
 * is counted look by look rather than read off the clock, which jumps when the machine has slept.
 */
export const watch = Effect.fnUntraced(function* (run: Run) {
  const configuration = yield* Configuration
  const delivery = yield* Delivery
  const { mark } = yield* ProcessOwner
  let lastSignAt = run.activity.lastSignAt
  let silentFor = 0
  let sinceWarning = Number.POSITIVE_INFINITY
  for (;;) {
    yield* Effect.sleep(LOOK_EVERY_MS)
    yield* run.until(() => run.state !== "waiting")
    const { watchdog } = yield* configuration.current
    const sinceSign = (yield* Clock.currentTimeMillis) - run.activity.lastSignAt
    silentFor =
      run.activity.lastSignAt === lastSignAt
        ? silentFor + LOOK_EVERY_MS
        : Math.min(Math.max(sinceSign, 0), LOOK_EVERY_MS)
    lastSignAt = run.activity.lastSignAt
    sinceWarning += LOOK_EVERY_MS
    const stall = stallOf(run.activity, watchdog, silentFor)
    if (!stall) continue
    const overdue = watchdog.stall_auto_kill && stall.silentFor >= watchdog.liveness_timeout * 1000
    if (stall.fatal || (overdue && (yield* areIdle(mark)))) {
      const note = `It was stopped after ${duration(stall.silentFor)} of silence. Send a message to go on.`
      return run.stop({ outcome: "error", note })
    }
    if (sinceWarning >= watchdog.stall_repeat_seconds * 1000) {
      const silent = sinceWarning < silentFor
      sinceWarning = 0
      const replyTo = run.status.messageId ?? run.job.replyTo
      yield* delivery.say(run.job.place.at, warning(run, stall), {
        replyTo,
        silent,
        origin: run.origin,
        ephemeral: true,
      })
    }
  }
})
