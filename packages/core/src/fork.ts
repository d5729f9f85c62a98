import { Effect, FiberSet } from "effect"

/**
 * Gives a function that starts work in the background, until the scope closes. A fiber inherits the flags of the place
 * where this was made, which may be uninterruptible, and closing the scope would then wait on it for ever.
 */
export const makeFork = <R = never>() =>
  Effect.map(
    FiberSet.makeRuntime<R>(),
    (fork) =>
      <A, E>(work: Effect.Effect<A, E, R>) =>
        fork(Effect.interruptible(work)),
  )
