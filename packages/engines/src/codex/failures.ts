import {
  asEngineError,
  EngineError,
  type Failure,
  type FailureKind,
  failure,
  type QuotaWindow,
  type RpcRefusal,
} from "@untether/core"
import type { TurnError } from "./schema.ts"

export const locked = () =>
  new EngineError({
    kind: "session-locked",
    message:
      "This Codex session is open somewhere else. Close it there, then try again. It can stay locked for a minute.",
  })

/** Most of Codex's errors share one code, so only their messages tell them apart. */
export const explainError = (error: RpcRefusal | EngineError): EngineError => {
  if (/already has an active writer/.test(error.message)) return locked()
  return /^(no rollout found|invalid (session|thread) id)/.test(error.message)
    ? new EngineError({ kind: "session-gone", message: `Codex cannot find that session: ${error.message}` })
    : asEngineError(error)
}

const KINDS: ReadonlyArray<readonly [FailureKind, RegExp]> = [
  ["limit", /LimitExceeded|"httpStatusCode":429/],
  ["login", /unauthorized|"httpStatusCode":401/],
  ["network", /"httpStatusCode":null/],
]

export const turnFailure = (error: TurnError | undefined, quota: ReadonlyArray<QuotaWindow>): Failure => {
  const message = error?.message ?? "Codex failed and gave no reason."
  const info = JSON.stringify(error?.codexErrorInfo ?? "")
  const kind = KINDS.find(([, pattern]) => pattern.test(info))?.[0] ?? failure(message).kind
  const resets = quota.flatMap(({ usedPercent, resetsAt }) => (usedPercent >= 100 && resetsAt ? [resetsAt] : []))
  return kind === "limit" && resets.length > 0 ? { kind, message, resetsAt: Math.max(...resets) } : { kind, message }
}
