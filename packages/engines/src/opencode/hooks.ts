import { Effect, type Scope } from "effect"
import { makeGate, type Verdict } from "../gate.ts"
import type { Api } from "./api.ts"
import { Hook, SessionInfo } from "./schema.ts"

type Handler = (hook: Hook) => Effect.Effect<Verdict>

const UNKNOWN_SESSION = "untether no longer holds this session, so the call was not run."

/** One process's gate. Each call goes to the handler of its session, or of the session that started its subagent. */
export const makeHooks = Effect.fnUntraced(function* (api: Api) {
  const handlers = new Map<string, Handler>()

  // The event that announces a subagent can come after its first call.
  const route = (hook: Hook, sessionId: string): Effect.Effect<Verdict> =>
    handlers.get(sessionId)?.(hook) ??
    Effect.matchEffect(api.get(`/session/${encodeURIComponent(sessionId)}`, hook.directory, SessionInfo), {
      onSuccess: ({ parentID }) => (parentID ? route(hook, parentID) : Effect.succeed(UNKNOWN_SESSION)),
      onFailure: () => Effect.succeed(UNKNOWN_SESSION),
    })

  return {
    address: yield* makeGate(Hook, (hook) => route(hook, hook.sessionID)),
    answer: (sessionId: string, handler: Handler): Effect.Effect<void, never, Scope.Scope> =>
      Effect.acquireRelease(
        Effect.sync(() => void handlers.set(sessionId, handler)),
        () => Effect.sync(() => handlers.get(sessionId) === handler && handlers.delete(sessionId)),
      ),
  }
})
export type Hooks = Effect.Effect.Success<ReturnType<typeof makeHooks>>
