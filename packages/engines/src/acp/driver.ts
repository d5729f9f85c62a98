import type { Driver, Host, Launch } from "@untether/core"
import { Effect } from "effect"
import { connect } from "./connection.ts"
import { modelsOf } from "./controls.ts"
import type { Profile } from "./profile.ts"
import { openSession } from "./session.ts"
import { createSession, listSessions } from "./stored.ts"

/** Drives an agent with one process for each session. */
export const makeDriver = (host: Host, launch: Omit<Launch, "cwd">, profile: Profile) => {
  const start = (cwd: string) => connect(profile.title, host, { ...launch, cwd })
  return {
    open: (options) =>
      Effect.flatMap(start(options.cwd), (connection) => openSession(profile, connection, host, options)),
    sessions: (cwd, limit) =>
      start(cwd).pipe(
        Effect.flatMap((connection) => listSessions(connection, cwd)),
        Effect.map((sessions) => sessions.slice(0, limit)),
        Effect.scoped,
      ),
    // ACP lists models only in the response that creates a session.
    models: (cwd) =>
      start(cwd).pipe(
        Effect.flatMap((connection) => createSession(connection, cwd)),
        Effect.map(modelsOf),
        Effect.scoped,
      ),
    inspect: Effect.scoped(
      Effect.map(start(host.home), ({ agent }) => ({ version: agent.agentInfo?.version, login: "unknown" as const })),
    ),
  } satisfies Driver
}
