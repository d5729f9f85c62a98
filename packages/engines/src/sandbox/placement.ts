import type { Approval, Bounds } from "@untether/core"
import { Effect, Either } from "effect"
import type { Sandbox } from "./sandbox.ts"

/** A call, with where it would run. */
export interface Placement {
  /** As the policy and a person must see it. */
  readonly approval: Approval
  /** To call once it is allowed. Gives the launcher that it must run under, or nothing if it runs as it is. */
  readonly launcher: Effect.Effect<string | undefined>
}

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
  const outside = (shown: Partial<Approval>) => ({
    approval: { ...approval, ...shown },
    launcher: Effect.succeed(undefined),
  })
  const inSandbox = () => bounds().level === "sandbox"
  if (approval.access !== "command") return outside({})
  if (asksToLeave) return outside(inSandbox() ? { unsandboxed: true } : {})
  const launcherNow = Effect.suspend(() => sandbox.launcher(bounds()))
  if (!inSandbox()) {
    const ifSandboxedSince = Effect.suspend(() =>
      inSandbox() ? Effect.map(launcherNow, Either.getOrUndefined) : Effect.succeed(undefined),
    )
    return { approval, launcher: ifSandboxedSince }
  }
  return Either.match(yield* launcherNow, {
    onLeft: (reason) => outside({ unsandboxed: true, reason }),
    onRight: (launcher) => ({ approval: { ...approval, unsandboxed: false }, launcher: Effect.succeed(launcher) }),
  })
})
