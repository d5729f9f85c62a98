import type { EngineError, HostBounds, Settings } from "@untether/core"
import { Effect, Either } from "effect"
import type { Temporary } from "../sandbox/temporary.ts"
import type { UserConfig } from "./config.ts"
import { hookSettings } from "./hook.ts"
import { hasOwnProfile, needsSandbox } from "./levels.ts"
import { sandboxSettings } from "./sandbox.ts"
import type { Table } from "./schema.ts"
import type { Server } from "./server.ts"
import { NO_HOOK, NO_SANDBOX, OWN_PROFILE } from "./unconfined.ts"

/** What a level needs of a thread. At `full` every call comes to us anyway, bar those that the user has allowed. */
export const guardKindOf = (settings: Settings) => {
  if (needsSandbox(settings)) return settings.level === "sandbox" ? "sandbox" : "profiles"
  return settings.level === "full" ? "none" : "hook"
}

export interface Guard {
  /** For the thread's config. */
  readonly settings: Table
  /** Commands may run unasked. */
  readonly confined: boolean
  readonly hooked: boolean
  /** Ours is its only hook, so nothing writes before that has seen a call. */
  readonly gated: boolean
  readonly unconfinedReason?: string
}

/** How a thread that is about to be loaded is held to the policy. */
export const guardFor = Effect.fnUntraced(function* (
  server: Server,
  chosen: Settings,
  bounds: HostBounds,
  given: UserConfig & {
    readonly args: ReadonlyArray<string>
    readonly temporary: Effect.Effect<Temporary, EngineError>
  },
): Effect.fn.Return<Guard, EngineError> {
  const wanted = guardKindOf(chosen)
  const hook = wanted === "none" ? undefined : yield* hookSettings(server, bounds.cwd, given)
  const hooking = { hooked: hook !== undefined, gated: hook?.alone === true }
  const asking = (unconfinedReason?: string): Guard => ({
    settings: hook?.settings ?? {},
    confined: false,
    ...hooking,
    unconfinedReason,
  })
  if (!needsSandbox(chosen)) return asking()
  if (!hook) return asking(NO_HOOK)
  if (hasOwnProfile(given.config)) return asking(OWN_PROFILE)
  const temporary = wanted === "sandbox" ? yield* given.temporary : undefined
  const [works, sandbox] = yield* Effect.zip(
    Effect.isSuccess(server.checkSandbox),
    sandboxSettings(given.config, bounds, temporary),
    {
      concurrent: true,
    },
  )
  if (!works) return asking(NO_SANDBOX)
  return Either.match(sandbox, {
    onLeft: asking,
    onRight: (own) => ({ settings: { ...hook.settings, ...own }, confined: true, ...hooking }),
  })
})
