import { describeCause, type Runner } from "@untether/core"
import { Effect, type Scope } from "effect"

export type SandboxState = "works" | "not offered" | { readonly problem: string }

/** Tries an engine's sandbox on this machine. An engine that cannot be set up offers none. */
export const trySandbox = <E, R>(runner: Effect.Effect<Pick<Runner, "checkSandbox">, E, R | Scope.Scope>) =>
  Effect.gen(function* () {
    const { checkSandbox } = yield* runner
    if (!checkSandbox) return "not offered"
    return yield* Effect.matchCause(Effect.timeout(checkSandbox, "8 seconds"), {
      onFailure: (cause): SandboxState => ({ problem: describeCause(cause) }),
      onSuccess: (): SandboxState => "works",
    })
  }).pipe(
    Effect.scoped,
    Effect.catchAllCause(() => Effect.succeed<SandboxState>("not offered")),
  )
