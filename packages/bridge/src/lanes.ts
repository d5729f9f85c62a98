import { Effect, FiberSet } from "effect"

/** Work that runs in order within a key and side by side across keys. An idle key costs nothing. */
export const makeLanes = Effect.gen(function* () {
  const workers = yield* FiberSet.make()
  // Workers get the context of whoever made the lanes, never that of a caller who may be inside a transaction.
  const fork = yield* FiberSet.runtime(workers)()
  const waiting = new Map<string, Array<Effect.Effect<void>>>()

  const work = Effect.fnUntraced(function* (key: string, lane: Array<Effect.Effect<void>>) {
    for (let next = lane.shift(); next; next = lane.shift()) yield* Effect.catchAllCause(next, Effect.logError)
    if (waiting.get(key) === lane) waiting.delete(key)
  })
  const start = (key: string, lane: Array<Effect.Effect<void>>) => {
    waiting.set(key, lane)
    fork(Effect.interruptible(work(key, lane)))
  }

  return {
    push: (key: string, task: Effect.Effect<void>): Effect.Effect<void> =>
      Effect.sync(() => {
        const lane = waiting.get(key)
        if (lane) lane.push(task)
        else start(key, [task])
      }),
    /** For the task that is running in a lane to call, once: the rest goes on without waiting for it. */
    leave: (key: string): Effect.Effect<void> => Effect.sync(() => start(key, waiting.get(key)?.splice(0) ?? [])),
    settled: FiberSet.awaitEmpty(workers),
  }
})
