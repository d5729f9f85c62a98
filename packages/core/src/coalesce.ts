import { Effect } from "effect"

/**
 * Runs `work` for one caller at a time, and lets all who waited meanwhile share its next run. So each gets a result
 * that was begun after they asked, and any number of them cost two runs.
 */
export const coalesce = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)
  let begun = 0
  let latest: { readonly run: number; readonly result: A } | undefined
  const runAfter = Effect.fnUntraced(function* (earlier: number) {
    if (latest && latest.run > earlier) return latest.result
    latest = { run: ++begun, result: yield* work }
    return latest.result
  }, oneAtATime)
  return Effect.suspend(() => runAfter(begun))
}
