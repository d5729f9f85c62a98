import { join } from "node:path"
import { type Level, passesEdits, type Settings } from "@untether/core"
import { PROFILES } from "./sandbox.ts"
import type { Config, Table } from "./schema.ts"
import { NO_SANDBOX } from "./unconfined.ts"

const LEVELS = {
  plan: { approvalPolicy: "never", sandbox: "none", reviewer: "user", mode: "plan" },
  ask: { approvalPolicy: "untrusted", sandbox: "project", reviewer: "user", mode: "default" },
  edits: { approvalPolicy: "on-request", sandbox: "project", reviewer: "user", mode: "default" },
  sandbox: { approvalPolicy: "on-request", sandbox: "project", reviewer: "user", mode: "default" },
  auto: { approvalPolicy: "on-request", sandbox: "project", reviewer: "auto_review", mode: "default" },
  // We answer for the user. `never` would refuse `rm -rf`, and would not let a guarded folder ask.
  full: { approvalPolicy: "untrusted", sandbox: "all", reviewer: "user", mode: "default" },
} as const satisfies Record<Level, object>

/** The user's own permission profile, where deny rules live. Codex's built-in ones start with a colon. */
export const hasOwnProfile = (config: Config) => config.default_permissions?.startsWith(":") === false

/** What may be written. */
const sandboxes = (config: Config, cwd: string) => {
  const own = config.sandbox_workspace_write
  return {
    none: { type: "readOnly" },
    project: {
      type: "workspaceWrite",
      writableRoots: own?.writable_roots,
      networkAccess: own?.network_access,
      excludeTmpdirEnvVar: own?.exclude_tmpdir_env_var,
      excludeSlashTmp: own?.exclude_slash_tmp,
    },
    // Deny rules outlast every policy but `dangerFullAccess`.
    all: hasOwnProfile(config)
      ? { type: "workspaceWrite", writableRoots: ["/", join(cwd, ".git")], networkAccess: true }
      : { type: "dangerFullAccess" },
  }
}

/** Codex cannot ask about edits alone. */
const rowFor = ({ level, askEdits }: Settings) => LEVELS[askEdits && passesEdits(level) ? "ask" : level]

/** Commands run unasked, so the sandbox must hold them to the policy. */
export const needsSandbox = (settings: Settings) => rowFor(settings).approvalPolicy !== "untrusted"

/** Sent with every turn, because a terminal may have changed the thread since the last. */
export const turnPolicy = (
  settings: Settings,
  { config, confined, unconfinedReason }: { config: Config; confined: boolean; unconfinedReason: string | undefined },
  cwd: string,
) => {
  const row = rowFor(settings)
  const { mode, approvalPolicy } = row
  if (confined && row.approvalPolicy !== "untrusted")
    return { mode, approvalPolicy, approvalsReviewer: row.reviewer, permissions: PROFILES[row.sandbox] }
  // An approved command is tried in the sandbox first, and would fail with it.
  const sandbox = unconfinedReason === NO_SANDBOX ? "all" : row.sandbox
  // Without our profiles, only asking keeps a command from the private paths.
  return {
    mode,
    approvalPolicy: "untrusted",
    approvalsReviewer: "user",
    sandboxPolicy: sandboxes(config, cwd)[sandbox],
  }
}

/** What a thread is started, resumed or forked with. `settings` are laid over the user's config. */
export const loadingParams = (cwd: string, config: Config, settings: Table) => ({
  cwd,
  // Naming the provider makes Codex report its default model, not the one that the thread last had.
  modelProvider: config.model_provider ?? "openai",
  // A writable start would mark the project as trusted in the user's config; naming any would drop their deny rules.
  sandbox: hasOwnProfile(config) ? undefined : "read-only",
  config: settings,
})
