import { createHmac, randomBytes, timingSafeEqual } from "node:crypto"
import { Effect, Schema } from "effect"
import { problem } from "../problem.ts"
import { collection, NO_CHAT } from "../store/collection.ts"
import type { MachineRef } from "../store/keys.ts"

const SIGNATURE_LENGTH = 43

/**
 * A worker hands a turn's context back with each turn that the engine starts by itself, and it becomes a job. What goes
 * to another machine is signed for that machine, so it can hand back only what it was given.
 */
export class TurnContexts extends Effect.Service<TurnContexts>()("untether/TurnContexts", {
  effect: Effect.gen(function* () {
    const keys = yield* collection("signing-keys", Schema.String)
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
    let key: string | undefined
    const loadKey = Effect.gen(function* () {
      const stored = yield* keys.get(NO_CHAT, "turn-context")
      const found = stored ?? randomBytes(32).toString("hex")
      if (stored === undefined) yield* keys.set(NO_CHAT, "turn-context", found)
      key = found
      return found
    }).pipe(oneAtATime)

    const signature = Effect.fnUntraced(function* (machine: string, context: string) {
      return createHmac("sha256", key ?? (yield* loadKey))
        .update(JSON.stringify([machine, context]))
        .digest("base64url")
    })

    return {
      sign: ({ machine }: MachineRef, context: string) =>
        machine === undefined
          ? Effect.succeed(context)
          : Effect.map(signature(machine, context), (signed) => signed + context),
      verify: Effect.fnUntraced(function* ({ machine }: MachineRef, signed: string) {
        if (machine === undefined) return signed
        const context = signed.slice(SIGNATURE_LENGTH)
        const given = Buffer.from(signed.slice(0, SIGNATURE_LENGTH))
        const due = Buffer.from(yield* signature(machine, context))
        if (given.length === due.length && timingSafeEqual(given, due)) return context
        return yield* problem(`The machine \`${machine}\` reported a turn that it was never given. It was dropped.`)
      }),
    }
  }),
}) {}
