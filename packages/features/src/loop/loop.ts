import { Job } from "@untether/bridge/api"
import { counted } from "@untether/chat"
import type { Config } from "@untether/config"
import type { ActionDetail } from "@untether/core"
import { Schema } from "effect"
import { nextTime } from "../schedule/cron-times.ts"

const HOUR = 3_600_000

type Wanted = Extract<ActionDetail, { kind: "schedule" }>

/** A schedule that an agent set for itself. */
export const Loop = Schema.Struct({
  /** What each firing runs. */
  job: Job,
  sessionId: Schema.String,
  /** The engine's id for it. */
  name: Schema.optional(Schema.String),
  /** Set when it recurs. */
  cron: Schema.optional(Schema.String),
  /** Its next firing. A wake-up that has fired has none, and is kept so that the next one inherits its tally. */
  at: Schema.optional(Schema.Number),
  /** What must be live for the engine to fire it. A cron comes back with its session; a wake-up ends with its process. */
  heldBy: Schema.Literal("session", "process", "nothing"),
  createdAt: Schema.Number,
  firstFiredAt: Schema.optional(Schema.Number),
  firings: Schema.Number,
})
export type Loop = typeof Loop.Type

/** Why a loop may not fire again, if it may not. */
export const capReached = (
  caps: Config["loop"],
  { createdAt, firstFiredAt, firings }: Pick<Loop, "createdAt" | "firstFiredAt" | "firings">,
  now: number,
) => {
  if (firings >= caps.max_iterations) return `it has run ${counted(firings, "time")} (\`loop.max_iterations\`)`
  if (now - (firstFiredAt ?? now) > caps.max_total_duration_hours * HOUR)
    return `it has gone on for ${counted(caps.max_total_duration_hours, "hour")} (\`loop.max_total_duration_hours\`)`
  if (now - createdAt > caps.expiry_days * 24 * HOUR)
    return `it is over ${counted(caps.expiry_days, "day")} old (\`loop.expiry_days\`)`
}

/** An agent writes standard cron, in which either the day or the weekday may match. */
const agentTime = (cron: string, after: number) => nextTime(cron, after, { domAndDow: false })

export const firstTime = (caps: Config["loop"], { cron, delaySeconds = 0, recurring }: Wanted, now: number) => {
  const at = cron === undefined ? now + delaySeconds * 1000 : agentTime(cron, now)
  return at === undefined || recurring ? at : Math.max(at, now + caps.min_interval_seconds * 1000)
}

/** When a recurring loop fires next, no sooner than the least interval after the firing that was due at `due`. */
export const timeAfter = (caps: Config["loop"], { cron, at: due = 0 }: Loop, now: number) =>
  cron === undefined ? undefined : agentTime(cron, Math.max(now, due + caps.min_interval_seconds * 1000 - 1))
