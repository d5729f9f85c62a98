import {
  type ActionDetail,
  asEngineError,
  EngineError,
  type Failure,
  type FailureKind,
  providerFailure,
  type QuotaWindow,
  type RpcRefusal,
  retryNotice,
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

/** By Codex's own name for the error. */
const KINDS: ReadonlyArray<readonly [FailureKind, RegExp]> = [
  ["context-full", /contextWindowExceeded/],
  ["limit", /LimitExceeded/],
  ["login", /unauthorized/],
  ["provider", /serverOverloaded|internalServerError|flexUnavailable|CapacityUnavailable/],
  ["no-access", /modelNotFound/],
  ["rejected", /Policy/],
  ["network", /"httpStatusCode":null/],
]

const statusOf = ({ codexErrorInfo = "" }: TurnError) =>
  Number(/"httpStatusCode":(\d+)/.exec(JSON.stringify(codexErrorInfo))?.[1]) || undefined

/** Codex counts its attempts in the message: `Reconnecting... 2/5`. */
export const retryOf = (error: TurnError): ActionDetail => {
  const [, attempt, of] = /(\d+)\/(\d+)/.exec(error.message) ?? []
  const count = attempt ? { attempt: Number(attempt), of: Number(of) } : {}
  return retryNotice(error.additionalDetails ?? "", { status: statusOf(error), ...count })
}

export const turnFailure = (error: TurnError | undefined, quota: ReadonlyArray<QuotaWindow>): Failure => {
  if (!error) return { kind: "other", message: "Codex failed and gave no reason. Try again." }
  const info = JSON.stringify(error.codexErrorInfo ?? "")
  const known = { status: statusOf(error), kind: KINDS.find(([, pattern]) => pattern.test(info))?.[0] }
  const { kind, message } = providerFailure(error.message, known)
  const resets = quota.flatMap(({ usedPercent, resetsAt }) => (usedPercent >= 100 && resetsAt ? [resetsAt] : []))
  return kind === "limit" && resets.length > 0 ? { kind, message, resetsAt: Math.max(...resets) } : { kind, message }
}
