import { collection, NO_CHAT } from "@untether/bridge/api"
import { makeFork } from "@untether/core"
import { Effect, Schema } from "effect"

/** Cancels of work in a worker, by the work's id. Each is stored, since a machine may be away until after a restart. */
export const makeCancels = Effect.gen(function* () {
  const stored = yield* collection("cancelled-work", Schema.Null, "90 days")
  const fork = yield* makeFork()
  const has = (id: string) => Effect.map(stored.get(NO_CHAT, id), (found) => found !== undefined)
  return {
    has,
    /** `send` goes on in the background. A full disk does not keep it from going. */
    add: (id: string, send: Effect.Effect<unknown, unknown>) =>
      Effect.map(
        Effect.catchAllDefect(stored.set(NO_CHAT, id, null), Effect.logError),
        () => void fork(Effect.ignore(send)),
      ),
    /** For work that is being taken up again. */
    sendAgain: <E>(id: string, send: Effect.Effect<unknown, E>) => Effect.asVoid(Effect.whenEffect(send, has(id))),
  }
})
