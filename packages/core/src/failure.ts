import { Cause, Data, Schema } from "effect"

export const FailureKind = Schema.Literal(
  "login",
  "limit",
  "network",
  /** The model's provider is overloaded or has a fault. */
  "provider",
  /** The account may not use the model, or there is no such model. */
  "no-access",
  /** The provider will not take the request as it is. */
  "rejected",
  "context-full",
  /** The engine's program is not installed. */
  "missing",
  /** The engine has no such session, or answered a resume with nothing at all. */
  "session-gone",
  /** Another program, such as a terminal, holds the session. */
  "session-locked",
  /** The engine exited cleanly straight after a tool result, with no answer. */
  "cut-off",
  /** The provider's stream died after output had begun. */
  "stream-idle",
  "other",
)
export type FailureKind = typeof FailureKind.Type

export const Failure = Schema.Struct({
  kind: FailureKind,
  message: Schema.String,
  /** When a limit lifts, in epoch milliseconds. */
  resetsAt: Schema.optional(Schema.Number),
  /** With `login`: the variables that look like credentials and were not passed to the engine. */
  withheld: Schema.optional(Schema.Array(Schema.String)),
})
export type Failure = typeof Failure.Type

export class EngineError extends Data.TaggedError("EngineError")<Failure> {}

/** An error in our own words, whose kind is not to be guessed from them. */
export const engineError = (message: string): EngineError => new EngineError({ kind: "other", message })

export const unknownResponse = (engine: string, request: string): EngineError =>
  engineError(`${engine} answered ${request} in a form that untether does not know. Update both, then try again.`)

const KIND_PATTERNS: ReadonlyArray<readonly [FailureKind, RegExp]> = [
  [
    "limit",
    /\b429\b|rate.?limit|usage limit|(hit|reached) your .{0,30}limit|out of (extra )?usage|spend(ing)? limit|quota|too many requests|credit balance/i,
  ],
  [
    "login",
    /\b401\b|unauthori[sz]ed|authenticat|api.?key|not (logged|signed) in|\/login\b|missing environment variable|load credentials/i,
  ],
  ["network", /ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|fetch failed|connection (error|refused)|couldn't connect/i],
]

/** A failure in the engine's own words, with the cause that those words point to. */
export const failure = (message: string): Failure => ({
  kind: KIND_PATTERNS.find(([, pattern]) => pattern.test(message))?.[0] ?? "other",
  message,
})

/** What went wrong in one line of plain words, with no stack. */
export const describeCause = (cause: Cause.Cause<unknown>): string => {
  const error = Cause.squash(cause)
  return error instanceof Error ? error.message || error.name : String(error)
}

/** The words of the innermost cause, such as SQLite's own beneath a failed query. */
export const rootMessage = (error: unknown): string =>
  error instanceof Error ? (error.cause === undefined ? error.message : rootMessage(error.cause)) : String(error)

export const failureOf = (cause: Cause.Cause<unknown>): Failure => {
  const error = Cause.squash(cause)
  return Schema.is(Failure)(error)
    ? { kind: error.kind, message: error.message, resetsAt: error.resetsAt }
    : failure(describeCause(cause))
}
