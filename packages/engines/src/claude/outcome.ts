import { Completed, type Failure, providerFailure, type QuotaWindow, type RunEvent, type Usage } from "@untether/core"
import { Number as Numbers } from "effect"
import { tokensIn } from "../stream-json/messages.ts"
import type { RateLimit, Result } from "./schema.ts"

export const windowName = (key: string) =>
  key.replace("five_hour", "5h").replace("seven_day", "7d").replaceAll("_", " ")

const inMillis = (seconds: number | undefined) => (seconds === undefined ? undefined : seconds * 1000)

export const quotaOf = (limit: RateLimit | undefined): ReadonlyArray<QuotaWindow> | undefined =>
  limit?.unifiedWindows &&
  Object.entries(limit.unifiedWindows).map(([key, { utilization, resetsAt }]) => ({
    name: windowName(key),
    usedPercent: Numbers.round(utilization * 100, 1),
    resetsAt: inMillis(resetsAt),
  }))

export const overageOf = ({ isUsingOverage, resetsAt }: RateLimit): Usage["overage"] =>
  isUsingOverage ? { until: inMillis(resetsAt) } : undefined

/** The CLI's running total. It carries on across a resume or a fork, and starts again when `/clear` changes session. */
export interface Total {
  readonly usd: number
  /** Unknown until the first result. */
  readonly sessionId?: string | undefined
}

/** What was spent since the previous result, and the total now. Older versions of the CLI tell only the total. */
export const costOf = (before: Total, result: Result): { costUsd: number | undefined; total: Total } => {
  const { total_cost_usd: usd, session_id: sessionId, model_usage_since_last_result: models } = result
  const from = (before.sessionId ?? sessionId) === sessionId ? before.usd : 0
  const total = { usd: Math.max(from, usd ?? 0), sessionId }
  if (models) return { costUsd: Numbers.sumAll(Object.values(models).map(({ costUSD }) => costUSD)), total }
  return { costUsd: usd === undefined ? undefined : total.usd - from, total }
}

export const usageOf = (result: Result, costUsd: number | undefined): Usage => ({
  costUsd,
  inputTokens: tokensIn(result.usage),
  outputTokens: result.usage?.output_tokens ?? undefined,
  modelCalls: result.num_turns,
})

/** Advice that ours repeats, or that only works in the CLI's own terminal. */
const OWN_ADVICE = / This is a server-side issue.*| · Please run \/login|Please run \/login · /s

/** Why a turn failed. */
export const failureIn = (result: Result, limit: RateLimit | undefined, hadOutput: boolean): Failure => {
  const errors = result.errors?.filter((error) => !error.startsWith("[ede_diagnostic]"))
  const message = result.result || errors?.join("\n") || "Claude Code failed and gave no reason. Try again."
  if (result.terminal_reason === "budget_exhausted")
    return { kind: "other", message: `${message.replace(/\.?$/, ".")} Raise the budget, or send a message to go on.` }
  if (message.startsWith("No conversation found")) return { kind: "session-gone", message }
  if (/stream idle timeout/i.test(message))
    return { kind: hadOutput || /partial response/i.test(message) ? "stream-idle" : "network", message }
  const failure = providerFailure(message.replace(OWN_ADVICE, ""), {
    status: result.api_error_status,
    kind: message.includes("Please run /login") ? "login" : undefined,
  })
  return failure.kind === "limit" && limit?.status === "rejected"
    ? { ...failure, resetsAt: inMillis(limit.resetsAt) }
    : failure
}

const WITHHELD_KEY =
  "untether withheld `ANTHROPIC_API_KEY`, so that a subscription is used. To be billed by that key, set `claude.use_api_billing = true`."

/** For a process that was not given the API key in the environment. */
export const notingWithheldKey = (event: RunEvent): RunEvent =>
  event._tag === "Completed" && event.failure?.kind === "login"
    ? new Completed({ ...event, failure: { ...event.failure, message: `${event.failure.message}\n\n${WITHHELD_KEY}` } })
    : event
