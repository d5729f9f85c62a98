import type { Approval, Bounds } from "@untether/core"
import { Effect, Either } from "effect"
import type { Sandbox } from "./sandbox.ts"

/** A call, with where it would run. */
export interface Placement {
  /** As the policy and a person must see it. */
  readonly approval: Approval
  /** To call once it is allowed. Gives the launcher that it must run under, or nothing if it runs as it is. */
  readonly launcher: Effect.Effect<string | undefined>
  /** For a call that waited while the level changed: as the policy must now see it. If that is inside, it runs there. */
  readonly again: Effect.Effect<Approval>
}

const placeNow = Effect.fnUntraced(function* (
  sandbox: Pick<Sandbox, "launcher">,
  approval: Approval,
  asksToLeave: boolean,
  bounds: Bounds,
): Effect.fn.Return<{ readonly approval: Approval; readonly launcher?: string }> {
  if (approval.access !== "command" || bounds.level !== "sandbox") return { approval }
  if (asksToLeave) return { approval: { ...approval, unsandboxed: true } }
  return Either.match(yield* sandbox.launcher(bounds), {
    onLeft: (reason) => ({ approval: { ...approval, unsandboxed: true, reason } }),
    onRight: (launcher) => ({ approval: { ...approval, unsandboxed: false }, launcher }),
  })
})

/**
 * At the `sandbox` level a command runs inside, unless the agent `asksToLeave` or no sandbox would hold. A command that
 * was shown as inside stays there whatever the level becomes, and one that was waiting goes inside if it becomes `sandbox`.
 */
export const place = Effect.fnUntraced(function* (
  sandbox: Pick<Sandbox, "launcher">,
  approval: Approval,
  asksToLeave: boolean,
  bounds: () => Bounds,
): Effect.fn.Return<Placement> {
  const now = Effect.suspend(() => placeNow(sandbox, approval, asksToLeave, bounds()))
  let placed = yield* now
  const latest = Effect.gen(function* () {
    if (placed.approval.unsandboxed === undefined) placed = yield* now
    return placed
  })
  return {
    approval: placed.approval,
    launcher: Effect.map(latest, ({ launcher }) => launcher),
    again: Effect.map(latest, (current) => current.approval),
  }
})
