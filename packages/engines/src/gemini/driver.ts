import { capture, type Host, type Inspection, type SessionOptions } from "@untether/core"
import { Effect } from "effect"
import { connect } from "../acp/connection.ts"
import { makeDriver as makeAcpDriver } from "../acp/driver.ts"
import { openSession } from "../acp/session.ts"
import { versionIn } from "../output.ts"
import { makeApprovals } from "./approvals.ts"
import { profile } from "./profile.ts"
import { sessionRevision, storedSessions } from "./sessions.ts"

/** Without this, a launcher stays in memory beside the real process and doubles the start-up time. */
const env = { GEMINI_CLI_NO_RELAUNCH: "true" }

/** Only a new session proves a sign-in, and that would be stored, so a key is all that we can vouch for. */
const inspect = (host: Host) =>
  Effect.map(
    capture(host, { command: "gemini", args: ["--version"], cwd: host.home, env }),
    ({ stdout }): Inspection => ({
      version: versionIn(stdout),
      login: host.env.GEMINI_API_KEY || host.env.GOOGLE_API_KEY ? "signed in" : "unknown",
    }),
  )

const open = Effect.fnUntraced(function* (host: Host, args: ReadonlyArray<string>, options: SessionOptions) {
  const { cwd } = options
  const approvals = yield* makeApprovals(host)
  const launch = { command: "gemini", args, cwd, env: { ...env, ...approvals.env } }
  const revision = (sessionId: string) => sessionRevision(host, cwd, sessionId)
  const connection = yield* connect(profile.title, host, launch)
  return yield* openSession({ ...profile, ...approvals.profile, revision }, connection, host, options)
})

export const makeDriver = (skipTrust: boolean | undefined, host: Host) => {
  const args = ["--acp", "--approval-mode", "default", ...(skipTrust ? ["--skip-trust"] : [])]
  return Effect.succeed({
    ...makeAcpDriver(host, { command: "gemini", args, env }, profile),
    open: (options: SessionOptions) => open(host, args, options),
    sessions: (cwd: string, limit: number) => storedSessions(host, cwd, limit),
    inspect: inspect(host),
  })
}
