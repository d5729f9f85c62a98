import { Effect, Option, SynchronizedRef } from "effect"

/** Keeps an effect's first success. After a failure it is tried again, so that installing a package needs no restart. */
export const onceItWorks = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<Effect.Effect<A, E>> =>
  Effect.map(SynchronizedRef.make(Option.none<A>()), (kept) =>
    SynchronizedRef.modifyEffect(kept, (found) =>
      Effect.map(Option.isSome(found) ? Effect.succeed(found.value) : effect, (value) => [value, Option.some(value)]),
    ),
  )
