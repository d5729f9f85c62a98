import { boundsOf, type EngineError, type Settings } from "@untether/core"
import { Effect, Either } from "effect"
import type { ThreadContext } from "./context.ts"
import { hookSettings, profileSetsHooks } from "./hook.ts"
import { hasOwnProfile, needsSandbox } from "./levels.ts"
import { sandboxSettings } from "./sandbox.ts"
import type { Config, Table } from "./schema.ts"
import { NO_HOOK, NO_SANDBOX, OWN_PROFILE } from "./unconfined.ts"

/** What a level needs of a thread. At `full` every call comes to us anyway, bar those that the user has allowed. */
export const guardKindOf = (settings: Settings) => {
  if (needsSandbox(settings)) return settings.level === "sandbox" ? "sandbox" : "profiles"
  return settings.level === "full" ? "none" : "hook"
}

export interface Guard {
  /** The user's own, as it now stands. */
  readonly config: Config
  /** What the thread lays over that. */
  readonly settings: Table
  /** Commands may run unasked. */
  readonly confined: boolean
  readonly hooked: boolean
  /** Ours is its only hook, so nothing writes before that has seen a call. */
  readonly gated: boolean
  readonly unconfinedReason?: string
}

/** How a thread that is about to be loaded is held to the policy. Nothing is remembered from an earlier load. */
export const guardFor = Effect.fnUntraced(function* (
  { server, host, args, temporary, userConfig }: ThreadContext,
  cwd: string,
  chosen: Settings,
): Effect.fn.Return<Guard, EngineError> {
  const wanted = guardKindOf(chosen)
  const [{ config, overrides }, listed] = yield* Effect.zip(
    userConfig(cwd),
    wanted === "none" ? Effect.succeed(undefined) : hookSettings(server, cwd, args),
    { concurrent: true },
  )
  const hook = profileSetsHooks(overrides) ? undefined : listed
  const asking: Guard = {
    config,
    settings: { ...overrides, ...hook?.settings },
    confined: false,
    hooked: hook !== undefined,
    gated: hook?.alone === true,
  }
  const because = (unconfinedReason: string) => ({ ...asking, unconfinedReason })
  if (!needsSandbox(chosen)) return asking
  if (!hook) return because(NO_HOOK)
  if (hasOwnProfile(config)) return because(OWN_PROFILE)
  const [works, sandbox] = yield* Effect.zip(
    Effect.isSuccess(server.checkSandbox),
    sandboxSettings(config, boundsOf(host, cwd, chosen), wanted === "sandbox" ? yield* temporary : undefined),
    { concurrent: true },
  )
  if (!works) return because(NO_SANDBOX)
  return Either.match(sandbox, {
    onLeft: because,
    onRight: (own) => ({ ...asking, settings: { ...asking.settings, ...own }, confined: true }),
  })
})
