// Engines pass on a provider's error as they got it: a status, JSON, a URL, sometimes a web page.
import { Option, Predicate } from "effect"
import type { ActionDetail } from "./actions.ts"
import { type Failure, type FailureKind, failure } from "./failure.ts"
import { gist } from "./text.ts"

const LONGEST_WORDS = 600

const STATUS = /(?:^|API Error:?|\bstatus:?|\bHTTP)\s*\(?([45]\d\d)\b/i
/** Such as `Not Found`. */
const REASON_PHRASES = "(?:[A-Z][a-z]+ ){0,3}[A-Z][a-z]+|<unknown status code>|status code \\(no body\\)"
const STATUS_PREFIX = new RegExp(
  `^(?:.{0,60}?\\b(?:status|API Error|HTTP):? ?)?\\(?[45]\\d\\d\\b\\)?(?: (?:${REASON_PHRASES})(?=[:,]|$))?[:,]?\\s*`,
)
const TRAILER = /(?:^|, )(?:url|cf-ray|request id): .*/s

const CONTEXT_FULL =
  /(prompt|input) is too long|context.?(window|length|size|limit)|too many (input )?tokens|token count.{0,30}exceeds|maximum prompt length/i
const PROVIDER_FAULT = /overloaded|high demand|at capacity|internal server error|service unavailable|bad gateway/i

const parseJson = Option.liftThrowable((text: string): unknown => JSON.parse(text))

/** The sentence inside an error's JSON, which can hold more JSON. */
const messageIn = (value: unknown): string => {
  if (Array.isArray(value)) return messageIn(value[0])
  if (Predicate.isRecord(value)) return messageIn(value.error) || messageIn(value.message) || messageIn(value.detail)
  if (!Predicate.isString(value)) return ""
  const start = value.search(/\[?\s{0,8}\{\s*"|<!doctype html|<html/i)
  if (start < 0) return value
  const json = value.slice(start, Math.max(value.lastIndexOf("}"), value.lastIndexOf("]")) + 1)
  return messageIn(Option.getOrUndefined(parseJson(json))) || value.slice(0, start)
}

/** What the provider said, without what was wrapped around it. */
const providerWords = (raw: string) =>
  gist(messageIn(raw.slice(0, 20_000)).trim().replace(STATUS_PREFIX, "").replace(TRAILER, ""), LONGEST_WORDS)

const kindOf = (raw: string, status: number | undefined): FailureKind => {
  if (status === 429 || status === 402) return "limit"
  if (status === 401) return "login"
  if (status !== undefined && (status >= 500 || status === 408)) return "provider"
  const { kind } = failure(raw)
  if (kind === "limit") return kind
  if (status === 413 || CONTEXT_FULL.test(raw)) return "context-full"
  if (kind !== "other") return kind
  if (status === 403 || status === 404) return "no-access"
  if (status !== undefined || /invalid_request_error/.test(raw)) return "rejected"
  return PROVIDER_FAULT.test(raw) ? "provider" : "other"
}

const SUMMARIES: Partial<Record<FailureKind, string>> = {
  login: "The model's provider did not accept the login",
  limit: "A usage or rate limit was reached",
  network: "The model's provider could not be reached",
  provider: "The model's provider is overloaded or has a fault",
  "no-access": "The model's provider gave no access to this model",
  rejected: "The model's provider rejected the request",
  "context-full": "The conversation no longer fits in the model's context",
}

/** A failed call to the model, in a sentence. An engine gives the HTTP `status` and the `kind` where it knows them. */
export const providerFailure = (
  raw: string,
  known: { readonly status?: number | undefined; readonly kind?: FailureKind | undefined } = {},
): Failure => {
  const status = known.status ?? (Number(STATUS.exec(raw)?.[1]) || undefined)
  const kind = known.kind ?? kindOf(raw, status)
  const words = providerWords(raw)
  const summary = SUMMARIES[kind]
  if (!summary) {
    const advice = /try again/i.test(words) ? "" : "\nIf trying again does not help, try it in a terminal."
    return { kind, message: (words || "The engine gave an error with no reason.") + advice }
  }
  return { kind, message: `${summary}${status ? ` (error ${status})` : ""}.${words && `\n“${words}”`}` }
}

/** The notice for a wait on the provider. */
export const retryNotice = (
  raw: string,
  {
    status,
    attempt,
    of,
  }: { readonly status?: number | undefined; readonly attempt?: number | undefined; readonly of?: number } = {},
): ActionDetail => {
  const why = raw === "" && !status ? "The model's provider did not answer." : providerFailure(raw, { status }).message
  const [summary = ""] = why.split("\n")
  const count = attempt === undefined ? "" : ` (${attempt}${of === undefined ? "" : ` of ${of}`})`
  return { kind: "notice", text: `${summary.replace(/\.?$/, ".")} Trying again${count}.`, retrying: true }
}
