import type { QuotaWindow } from "@untether/core"
import type { Limit, RateLimits } from "./schema.ts"

const HOUR = 60
const DAY = 24 * HOUR

const span = (minutes: number) =>
  minutes % DAY === 0 ? `${minutes / DAY}d` : minutes % HOUR === 0 ? `${minutes / HOUR}h` : `${minutes}m`

const MAIN_LIMIT = "codex"

/** An account's limits by id. Some models have one of their own beside the main one. */
export type Limits = Readonly<Record<string, Limit>>

/** An update is sparse: it tells of one limit, and leaves out whatever it does not know. */
export const mergeLimits = (known: Limits, { rateLimits, rateLimitsByLimitId }: RateLimits): Limits => {
  const merged = { ...known }
  for (const [id, news] of Object.entries({ [rateLimits.limitId ?? MAIN_LIMIT]: rateLimits, ...rateLimitsByLimitId })) {
    const old = known[id]
    const window = (key: "primary" | "secondary") => {
      const [was, now] = [old?.[key], news[key]]
      if (!now) return was
      return {
        ...now,
        windowDurationMins: now.windowDurationMins ?? was?.windowDurationMins,
        resetsAt: now.resetsAt ?? was?.resetsAt,
      }
    }
    merged[id] = {
      limitName: news.limitName ?? old?.limitName,
      primary: window("primary"),
      secondary: window("secondary"),
    }
  }
  return merged
}

export const quotaOf = (limits: Limits): ReadonlyArray<QuotaWindow> =>
  Object.entries(limits).flatMap(([id, { limitName = id, primary, secondary }]) =>
    Object.entries({ primary, secondary }).flatMap(([key, window]) => {
      if (!window) return []
      const length = window.windowDurationMins ? span(window.windowDurationMins) : key
      const name = id === MAIN_LIMIT ? length : `${length} ${limitName}`
      return { name, usedPercent: window.usedPercent, resetsAt: window.resetsAt && window.resetsAt * 1000 }
    }),
  )
