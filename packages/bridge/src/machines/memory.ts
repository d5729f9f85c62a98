import { Effect, FiberMap } from "effect"
import type { MachineHandle } from "./machines.ts"

/**
 * Makes the check of whether a machine is short of memory. Another machine that had enough when it was last asked is
 * taken at its word for a follow-up, and asked again in the background, so that the prompt waits for no round trip.
 */
export const makeMemoryCheck = Effect.gen(function* () {
  const asking = yield* FiberMap.make<string>()
  const hadEnough = new Set<string>()
  return Effect.fnUntraced(function* ({ machine, name, patient }: MachineHandle, megabytes: number) {
    const ask = Effect.tap(patient.calls.ShortOfMemory({ megabytes }), (short) =>
      short ? hadEnough.delete(name) : hadEnough.add(name),
    )
    if (machine === undefined || !hadEnough.has(name)) return yield* ask
    return yield* Effect.as(FiberMap.run(asking, name, Effect.ignore(ask), { onlyIfMissing: true }), false)
  })
})
export type MemoryCheck = Effect.Effect.Success<typeof makeMemoryCheck>
