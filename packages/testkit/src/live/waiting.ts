import { Data, type Duration, Effect } from "effect"

export class StageError extends Data.TaggedError("StageError")<{ readonly message: string }> {}

/** Bounds a wait. `what` completes "Waited for", in the error. */
export type Patiently = <A>(what: string, wait: Effect.Effect<A>) => Effect.Effect<A, StageError>

export const withPatience =
  (duration: Duration.DurationInput, evidence: () => string): Patiently =>
  (what, wait) =>
    Effect.timeoutFail(wait, {
      duration,
      onTimeout: () => new StageError({ message: `Waited in vain for ${what}.\n${evidence()}` }),
    })
