import type { QuotaWindow, Usage } from "@untether/core"
import type { RateLimits, Tokens } from "./schema.ts"

const HOUR = 60
const DAY = 24 * HOUR

const span = (minutes: number) =>
  minutes % DAY === 0 ? `${minutes / DAY}d` : minutes % HOUR === 0 ? `${minutes / HOUR}h` : `${minutes}m`

export const quotaOf = ({ rateLimits }: RateLimits): ReadonlyArray<QuotaWindow> =>
  Object.entries(rateLimits).flatMap(([name, window]) =>
    window
      ? {
          name: window.windowDurationMins ? span(window.windowDurationMins) : name,
          usedPercent: window.usedPercent,
          resetsAt: window.resetsAt && window.resetsAt * 1000,
        }
      : [],
  )

/** Adds a model call to a turn's usage. */
export const withCall = (usage: Usage, call: Tokens): Usage => ({
  ...usage,
  inputTokens: (usage.inputTokens ?? 0) + call.inputTokens,
  outputTokens: (usage.outputTokens ?? 0) + call.outputTokens,
  modelCalls: (usage.modelCalls ?? 0) + 1,
})
