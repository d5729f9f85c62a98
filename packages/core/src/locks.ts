import { Effect } from "effect"

export type Locks = (key: string) => <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

/** One holder at a time for each key. An idle key costs nothing. */
export const makeLocks = (): Locks => {
  const locks = new Map<string, { readonly semaphore: Effect.Semaphore; users: number }>()
  return (key) => (work) =>
    Effect.acquireUseRelease(
      Effect.sync(() => {
        const lock = locks.get(key) ?? { semaphore: Effect.unsafeMakeSemaphore(1), users: 0 }
        lock.users++
        locks.set(key, lock)
        return lock
      }),
      (lock) => lock.semaphore.withPermits(1)(work),
      (lock) => Effect.sync(() => --lock.users === 0 && locks.delete(key)),
    )
}
