import { EngineError, type StoredSession, withoutBriefing } from "@untether/core"
import { Effect, Schema } from "effect"
import { type Connection, explain } from "./connection.ts"
import { NewSession, Offer, SessionList } from "./schema.ts"

const RESOURCE_NOT_FOUND = -32002
const NO_SUCH_SESSION = /(invalid|unknown|no such|no previous) session|session.*(not found|does not exist)/i

export const sessionGone = (title: string, sessionId: string) =>
  new EngineError({ kind: "session-gone", message: `${title} has no session ${sessionId} to continue.` })

/** Agents store a session as soon as it is made, so this waits for the first prompt. */
export const createSession = ({ peer }: Connection, cwd: string) =>
  Effect.mapError(peer.request("session/new", { cwd, mcpServers: [] }, NewSession), explain)

/** `session/load` replays the whole history first, so it is the second choice. */
export const restoreSession = (title: string, { peer, agent }: Connection, cwd: string, sessionId: string) => {
  const { sessionCapabilities, loadSession } = agent.agentCapabilities ?? {}
  if (!sessionCapabilities?.resume && !loadSession) return sessionGone(title, sessionId)
  const method = sessionCapabilities?.resume ? "session/resume" : "session/load"
  return Effect.mapBoth(peer.request(method, { sessionId, cwd, mcpServers: [] }, Schema.NullOr(Offer)), {
    onSuccess: (offer) => ({ ...offer, sessionId }),
    onFailure: (error) => {
      const missing = error._tag === "RpcRefusal" && error.code === RESOURCE_NOT_FOUND
      return missing || NO_SUCH_SESSION.test(explain(error).message) ? sessionGone(title, sessionId) : explain(error)
    },
  })
}

/** A directory's sessions, newest first. One with no title has had no prompt. */
export const listSessions = Effect.fnUntraced(function* ({ peer, agent }: Connection, cwd: string) {
  if (!agent.agentCapabilities?.sessionCapabilities?.list) return []
  const { sessions } = yield* Effect.mapError(peer.request("session/list", { cwd }, SessionList), explain)
  return sessions
    .flatMap(
      ({ sessionId: id, title, updatedAt = "" }): Array<StoredSession> =>
        title ? [{ id, title: withoutBriefing(title), updatedAt: Date.parse(updatedAt) || 0 }] : [],
    )
    .sort((a, b) => b.updatedAt - a.updatedAt)
})
