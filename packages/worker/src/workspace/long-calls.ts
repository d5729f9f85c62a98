import { makeLocks } from "@untether/core"
import { Deferred, Effect, Fiber } from "effect"

/** A repeat comes once its bridge is back, so few answers need keeping. */
const REMEMBERED = 32

/**
 * Work that goes on when its caller goes, and that a repeat with the same id joins. Unlike that of `makeOnce`, it ends
 * with the scope: a hook or a network that hangs must not keep the worker from ending. The work is given a wait for its
 * own cancelling, and is not interrupted, so that it can still say what it left behind.
 */
export const makeLongCalls = Effect.fnUntraced(function* <A, E>() {
  const scope = yield* Effect.scope
  const locks = makeLocks()
  const calls = new Map<string, Fiber.RuntimeFiber<A, E>>()
  const cancels = new Map<string, Deferred.Deferred<void>>()
  /** A cancel may come before its call does. */
  const cancelOf = (id: string) =>
    Effect.map(Deferred.make<void>(), (fresh) => {
      const cancel = cancels.get(id) ?? fresh
      cancels.set(id, cancel)
      return cancel
    })
  const isRunning = (fiber: Fiber.RuntimeFiber<A, E>) => fiber.unsafePoll() === null
  return {
    run: (id: string, work: (cancelled: Effect.Effect<void>) => Effect.Effect<A, E>) =>
      Effect.gen(function* () {
        const fiber =
          calls.get(id) ?? (yield* Effect.forkIn(Effect.interruptible(Effect.flatMap(cancelOf(id), work)), scope))
        calls.set(id, fiber)
        for (const [olderId, older] of [...calls].slice(0, -REMEMBERED))
          if (!isRunning(older)) for (const each of [calls, cancels]) each.delete(olderId)
        return fiber
      }).pipe(Effect.uninterruptible, locks(id), Effect.flatMap(Fiber.join)),
    cancel: (id: string) =>
      Effect.asVoid(Effect.flatMap(cancelOf(id), (cancel) => Deferred.succeed(cancel, undefined))),
    ids: () => [...calls.keys()],
    busy: () => [...calls.values()].some(isRunning),
  }
})
