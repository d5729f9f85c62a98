import { makeFork } from "@untether/core"
import { Effect, Schedule } from "effect"
import { StoreFailed } from "./database.ts"

/**
 * Records of what has happened already, such as an answer that was sent, which the store refused. Each is tried until
 * it is stored, as when a full disk has room again. Without it the next start would take the work for unfinished.
 */
export class PendingWrites extends Effect.Service<PendingWrites>()("untether/PendingWrites", {
  scoped: Effect.gen(function* () {
    const fork = yield* makeFork()
    const writes = new Set<Effect.Effect<unknown>>()

    const attempt = (write: Effect.Effect<unknown>) =>
      Effect.suspend(() => {
        if (!writes.delete(write)) return Effect.void
        return Effect.catchAllDefect(write, (defect) =>
          defect instanceof StoreFailed ? Effect.sync(() => writes.add(write)) : Effect.logError(defect),
        )
      })

    return {
      add: (write: Effect.Effect<unknown>): Effect.Effect<void> =>
        Effect.sync(() => {
          writes.add(write)
          const retried = Effect.repeat(attempt(write), {
            schedule: Schedule.spaced("1 second"),
            while: () => writes.has(write),
          })
          fork(retried)
        }),
      /** Tries each once more, as the bridge stops. */
      flush: Effect.suspend(() => Effect.forEach([...writes], attempt, { discard: true })),
    }
  }),
}) {}
