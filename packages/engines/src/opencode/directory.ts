import {
  engineError,
  type Model,
  realLocation,
  type SessionMark,
  type StoredSession,
  withoutBriefing,
} from "@untether/core"
import { Effect, Schema } from "effect"
import { listSessions, sessionGone } from "../acp/stored.ts"
import { COMPACT } from "../compaction.ts"
import { markNotFound } from "../copies.ts"
import { TITLE } from "./about.ts"
import type { Api } from "./api.ts"
import { MARKER } from "./plugin.ts"
import { Agents, Commands, Config, Identified, Messages, Providers, SessionInfo } from "./schema.ts"
import type { Server } from "./server.ts"

const UNTITLED = /^New session - \d{4}-/

/** The agents that a session may work as, the user's default first. Fails unless every agent is made to ask. */
const workingAgents = Effect.fnUntraced(function* (api: Api, cwd: string) {
  const agents = yield* api.get("/agent", cwd, Agents)
  if (!agents.every((agent) => agent.permission.some(({ permission }) => permission === MARKER)))
    return yield* engineError(
      "OpenCode did not load the plugin that makes it ask before acting. Unset `OPENCODE_PURE` or update OpenCode, then try again.",
    )
  return agents.flatMap(({ name, mode, hidden }) => (mode === "subagent" || hidden || name === "plan" ? [] : [name]))
})

export const modelsIn = Effect.fnUntraced(function* (api: Api, cwd: string) {
  const config = yield* api.get("/config", cwd, Config)
  const { providers } = yield* api.get("/config/providers", cwd, Providers)
  return providers.flatMap((provider) =>
    Object.entries(provider.models).map(([model, { name, variants = {} }]): Model => {
      const id = `${provider.id}/${model}`
      return { id, name, reasoning: Object.keys(variants), isDefault: id === config.model }
    }),
  )
})

/** The one that guards our sessions, and the one that shares a terminal's. */
const OUR_PLUGINS = /^file:.*\/(untether\/\w+\.mjs|plugins\/untether\.js)$/

const hasUsersPlugins = (api: Api, cwd: string) =>
  Effect.map(api.get("/config", cwd, Config), ({ plugin = [] }) =>
    plugin.some((each) => !OUR_PLUGINS.test(String([each].flat()[0]))),
  )

/** What a directory offers. Asking also makes OpenCode load it, which stores nothing and speeds the first prompt. */
export const loadDirectory = (api: Api, cwd: string) =>
  Effect.all(
    {
      agents: workingAgents(api, cwd),
      models: modelsIn(api, cwd),
      hasUsersPlugins: hasUsersPlugins(api, cwd),
      commands: Effect.map(api.get("/command", cwd, Commands), (commands) => [
        ...commands.map(({ name, description = "" }) => ({ name, description })),
        ...(commands.some(({ name }) => name === COMPACT.name) ? [] : [COMPACT]),
      ]),
    },
    { concurrency: "unbounded" },
  )

/** The built-in tools that one of the user's own has taken the place of. OpenCode lists those twice. */
export const replacedTools = (api: Api, cwd: string): Effect.Effect<ReadonlyArray<string>> =>
  api.get("/experimental/tool/ids", cwd, Schema.Array(Schema.String)).pipe(
    Effect.map((ids) => ids.filter((id, index) => ids.indexOf(id) < index)),
    Effect.orElseSucceed(() => []),
  )

/** Over ACP a missing session is a vague error, and one from elsewhere quietly works in its first directory. */
export const checkResumable = Effect.fnUntraced(function* (api: Api, cwd: string, sessionId: string) {
  if (!/^ses\w+$/.test(sessionId)) return yield* sessionGone(TITLE, sessionId)
  const { directory } = yield* Effect.mapError(api.get(`/session/${sessionId}`, cwd, SessionInfo), (error) =>
    error.kind === "session-gone" ? sessionGone(TITLE, sessionId) : error,
  )
  if ((yield* realLocation(directory)) !== (yield* realLocation(cwd)))
    return yield* engineError(
      `That OpenCode session works in \`${directory}\`. Continue it from that project, or send \`/new\`.`,
    )
})

/** A new session with all that this one holds, or all that comes before one of its messages. */
export const forkSession = (api: Api, cwd: string, sessionId: string, messageID?: string) =>
  Effect.map(api.submit(`/session/${sessionId}/fork`, cwd, { messageID }, Identified), ({ id }) => id)

/** Given a message that the session does not have, OpenCode would copy all of it, so the message is looked up first. */
export const copySession = Effect.fnUntraced(function* (api: Api, cwd: string, { sessionId, mark }: SessionMark) {
  yield* checkResumable(api, cwd, sessionId)
  yield* Effect.mapError(
    api.get(`/session/${sessionId}/message/${encodeURIComponent(mark)}`, cwd, Schema.Unknown),
    (error) => (error.kind === "session-gone" ? markNotFound(TITLE) : error),
  )
  return yield* forkSession(api, cwd, sessionId, mark)
})

/** A session keeps its stock title if it is empty, or if the model that names sessions failed. */
export const sessionsIn = Effect.fnUntraced(function* ({ api, connection }: Server, cwd: string, limit: number) {
  const found: Array<StoredSession> = []
  for (const session of yield* listSessions(connection, cwd)) {
    if (found.length >= limit) break
    if (!UNTITLED.test(session.title)) found.push(session)
    else {
      const [first] = yield* api.get(`/session/${session.id}/message`, cwd, Messages)
      if (first) found.push({ ...session, title: withoutBriefing(first.parts[0]?.text ?? session.title) })
    }
  }
  return found
})
