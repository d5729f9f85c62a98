import { makeLocks } from "@untether/core"
import { Effect, Fiber } from "effect"

/** A repeat comes once its bridge is back, so few answers need keeping. */
const REMEMBERED = 32

/**
 * Work that goes on when its caller goes, and that a repeat with the same id joins. Unlike that of `makeOnce`, it ends
 * with the scope: a hook or a network that hangs must not keep the worker from ending.
 */
export const makeLongCalls = Effect.fnUntraced(function* <A, E>() {
  const scope = yield* Effect.scope
  const locks = makeLocks()
  const calls = new Map<string, Fiber.RuntimeFiber<A, E>>()
  const isRunning = (fiber: Fiber.RuntimeFiber<A, E>) => fiber.unsafePoll() === null
  return {
    run: (id: string, work: Effect.Effect<A, E>) =>
      Effect.gen(function* () {
        const fiber = calls.get(id) ?? (yield* Effect.forkIn(Effect.interruptible(work), scope))
        calls.set(id, fiber)
        for (const [olderId, older] of [...calls].slice(0, -REMEMBERED)) if (!isRunning(older)) calls.delete(olderId)
        return fiber
      }).pipe(Effect.uninterruptible, locks(id), Effect.flatMap(Fiber.join)),
    busy: () => [...calls.values()].some(isRunning),
  }
})
