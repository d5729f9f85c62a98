import { Deferred, Effect, Exit, Schema } from "effect"
import { type EngineError, engineError, unknownResponse } from "./failure.ts"

/**
 * Matches a process's responses to our requests, whatever the protocol. `idOf` turns a count into the protocol's form of
 * id, and `E` is how the process refuses a request. Once the process or the scope has ended, every request fails.
 */
export const makeCorrelator = Effect.fnUntraced(function* <Id, E = never>(name: string, idOf: (count: number) => Id) {
  const pending = new Map<Id, Deferred.Deferred<unknown, E | EngineError>>()
  const closed = yield* Deferred.make<EngineError>()
  let closeReason: EngineError | undefined
  let count = 0

  const settle = (id: Id, outcome: Exit.Exit<unknown, E | EngineError>): Effect.Effect<void> =>
    Effect.sync(() => {
      const response = pending.get(id)
      pending.delete(id)
      if (response) Deferred.unsafeDone(response, outcome)
    })

  const close = (reason: EngineError) =>
    Effect.suspend(() => {
      closeReason ??= reason
      const failAll = Effect.forEach([...pending.keys()], (id) => settle(id, Exit.fail(reason)))
      return Effect.zipRight(failAll, Deferred.succeed(closed, reason))
    }).pipe(Effect.uninterruptible)
  yield* Effect.addFinalizer(() => close(engineError(`${name} was closed.`)))

  const post = Effect.fnUntraced(function* <A, I>(
    method: string,
    send: (id: Id) => Effect.Effect<void>,
    result: Schema.Schema<A, I>,
  ): Effect.fn.Return<Effect.Effect<A, E | EngineError>> {
    const response = yield* Deferred.make<unknown, E | EngineError>()
    if (closeReason) return Effect.fail(closeReason)
    const id = idOf(++count)
    pending.set(id, response)
    yield* send(id)
    return Deferred.await(response).pipe(
      Effect.onInterrupt(() => Effect.sync(() => pending.delete(id))),
      Effect.flatMap((value) =>
        Effect.mapError(Schema.decodeUnknown(result)(value), () => unknownResponse(name, method)),
      ),
    )
  })

  return {
    /** Sends a request now, and returns the wait for its response. */
    post,
    /** Sends a request, and waits for its response. */
    request: <A, I>(...request: Parameters<typeof post<A, I>>) => Effect.flatten(post(...request)),
    /** Delivers a response. One that nobody waits for is dropped. */
    settle,
    /** Runs the reader of the process's output in the background. It returns why the process ended. */
    forkReader: (reader: Effect.Effect<EngineError>) =>
      reader.pipe(
        Effect.catchAllDefect((defect) =>
          Effect.as(Effect.logError(defect), engineError(`${name} could not be read. Send a message to go on.`)),
        ),
        Effect.flatMap(close),
        Effect.interruptible,
        Effect.forkScoped,
        Effect.asVoid,
      ),
    /** Waits until the process has ended, and says why it did. */
    closed: Deferred.await(closed),
  }
})
