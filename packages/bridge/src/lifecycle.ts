import { Clock, Deferred, Effect } from "effect"

export type EndReason = "restart" | "stop"

/** How long the bridge has been up, and whether it has been asked to end. */
export class Lifecycle extends Effect.Service<Lifecycle>()("untether/Lifecycle", {
  effect: Effect.gen(function* () {
    const startedAt = yield* Clock.currentTimeMillis
    const ending = yield* Deferred.make<EndReason>()
    return {
      uptime: Effect.map(Clock.currentTimeMillis, (now) => now - startedAt),
      end: (how: EndReason) => Effect.asVoid(Deferred.succeed(ending, how)),
      isEnding: Deferred.isDone(ending),
      ending: Deferred.await(ending),
    }
  }),
}) {}
