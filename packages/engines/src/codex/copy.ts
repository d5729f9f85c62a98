import { engineError, type SessionMark } from "@untether/core"
import { Effect } from "effect"
import type { ThreadContext } from "./context.ts"
import { loadingParams } from "./levels.ts"
import { Loaded, Turns } from "./schema.ts"

const TOO_OLD = "This version of Codex cannot copy part of a session. Update it."

/** Forks a thread before one of its turns, and lets go of the fork, which is then resumed like any other thread. */
export const copySession = Effect.fnUntraced(function* (
  { server, userConfig }: ThreadContext,
  cwd: string,
  { sessionId, mark }: SessionMark,
) {
  const { config, overrides } = yield* userConfig(cwd)
  const settings = loadingParams(cwd, config, overrides)
  // Otherwise a thread that has a goal would start to work on it.
  const fork = { threadId: sessionId, beforeTurnId: mark, excludeTurns: true, deferGoalContinuation: true }
  const { thread } = yield* server.request("thread/fork", { ...settings, ...fork }, Loaded)
  const lastTurn = (threadId: string) =>
    Effect.map(server.request("thread/turns/list", { threadId, limit: 1 }, Turns), ({ data }) => data[0]?.id)
  const [original, copy] = yield* Effect.ensuring(
    Effect.all([lastTurn(sessionId), lastTurn(thread.id)]),
    Effect.ignore(server.command("thread/unsubscribe", { threadId: thread.id })),
  )
  // A version that does not know `beforeTurnId` ignores it, and copies every turn.
  return copy === original ? yield* engineError(TOO_OLD) : thread.id
})
