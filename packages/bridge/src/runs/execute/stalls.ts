import { duration, inline, type RichText } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { SILENCE_TICK_MS, silenceSince } from "@untether/core"
import { Effect } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import { Machines } from "../../machines/machines.ts"
import type { Work } from "../state/activity.ts"
import type { Run } from "../state/run.ts"
import { describeWork } from "../view/steps.ts"
import type { LiveRun } from "../writer.ts"

const THINKING_SECONDS = 300

const patience = (work: Work | undefined, limits: Config["watchdog"]) => {
  if (!work) return THINKING_SECONDS
  if (work.kind === "subagent") return limits.subagent_timeout
  return work.kind === "tool" && work.mcp ? limits.mcp_tool_timeout : limits.tool_timeout
}

const warning = ({ job }: Run, silentFor: number, work: Work | undefined): RichText =>
  inline(
    `⏳ Nothing from ${job.engine} for ${duration(silentFor)}, `,
    work ? inline("in ", describeWork(work, job.directory)) : "while thinking",
    ". It is still running: /cancel stops it.",
  )

/**
 * Warns of silence, with a notification only the first time. Waiting on a person, the provider or a lost link is no
 * stall, and otherwise the most patient of the running steps decides. The worker stops a turn for its silence.
 */
export const warnOfStalls = Effect.fnUntraced(function* ({ view: run, activity }: LiveRun) {
  const configuration = yield* Configuration
  const delivery = yield* Delivery
  const machines = yield* Machines
  const clock = yield* Effect.clock
  const tick = silenceSince(() => activity.lastSignAt)
  let sinceWarning = Number.POSITIVE_INFINITY
  for (;;) {
    const silentFor = yield* tick
    sinceWarning += SILENCE_TICK_MS
    const { watchdog } = yield* configuration.current
    const [work] = [...activity.running.values()]
      .map((step) => step.work)
      .sort((a, b) => patience(b, watchdog) - patience(a, watchdog))
    const allowed = Math.min(patience(work, watchdog), watchdog.stall_auto_kill ? watchdog.liveness_timeout : Infinity)
    if (run.state === "waiting") yield* run.until(() => run.state !== "waiting")
    else if (machines.isAway(run.job)) {
      yield* machines.until(() => !machines.isAway(run.job))
      activity.lastSignAt = clock.unsafeCurrentTimeMillis()
    } else if (
      !activity.retrying &&
      silentFor >= allowed * 1000 &&
      sinceWarning >= watchdog.stall_repeat_seconds * 1000
    ) {
      const replyTo = run.status.messageId ?? run.job.replyTo
      const options = { replyTo, silent: sinceWarning < silentFor, origin: run.origin, ephemeral: true }
      sinceWarning = 0
      yield* delivery.say(run.job.place.at, warning(run, silentFor, work), options)
    }
  }
})
