import { join } from "node:path"
import {
  capture,
  defineEngine,
  type Host,
  type Inspection,
  LEVELS_WITHOUT_SANDBOX,
  type SessionOptions,
} from "@untether/core"
import { Effect, Schema } from "effect"
import { connect } from "../acp/connection.ts"
import { makeDriver } from "../acp/driver.ts"
import { openSession } from "../acp/session.ts"
import { DOLLAR_NAME, namedInFiles } from "../configured-variables.ts"
import { setting } from "../fields.ts"
import { versionIn } from "../output.ts"
import { makeApprovals } from "./approvals.ts"
import { profile } from "./profile.ts"
import { geminiFolder, sessionRevision, storedSessions } from "./sessions.ts"

/** Without this, a launcher stays in memory beside the real process and doubles the start-up time. */
const env = { GEMINI_CLI_NO_RELAUNCH: "true" }

const READ_AT_START = ["settings.json", "policies", "extensions", "agents", "skills", ".env"]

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

export const gemini = defineEngine({
  id: profile.id,
  title: profile.title,
  binary: "gemini",
  install: "npm install -g @google/gemini-cli",
  label: "deprecated",
  capabilities: { levels: LEVELS_WITHOUT_SANDBOX, approvals: true, plans: true, images: true },
  resume: { line: (id) => `gemini --resume ${id}`, pattern: /gemini\s+--resume\s+([\w-]+)/i },
  environment: {
    prefixes: ["GEMINI_", "GOOGLE_GEMINI_", "GOOGLE_GENAI_", "GOOGLE_VERTEX_", "GOOGLE_CLOUD_"],
    configured: namedInFiles((place) => [join(geminiFolder(place), "settings.json")], DOLLAR_NAME),
  },
  modes: { plan: "plan", default: "ask", auto_edit: "edits", autoEdit: "edits", yolo: "full" },
  options: Schema.Struct({ model: setting, skip_trust: Schema.optional(Schema.Boolean) }),
  make: ({ model, skip_trust }, host) => {
    const args = ["--acp", "--approval-mode", "default", ...(skip_trust ? ["--skip-trust"] : [])]
    const home = geminiFolder(host)
    return Effect.succeed({
      ...makeDriver(host, { command: "gemini", args, env }, profile),
      open: (options) => open(host, args, options),
      defaults: { model },
      sessions: (cwd, limit) => storedSessions(host, cwd, limit),
      inspect: inspect(host),
      startupFiles: (cwd) => [
        ...READ_AT_START.flatMap((name) => [join(home, name), join(cwd, ".gemini", name)]),
        ...[home, cwd].map((folder) => join(folder, "GEMINI.md")),
        join(home, "trustedFolders.json"),
      ],
    })
  },
})
