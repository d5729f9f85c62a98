import { homedir } from "node:os"
import { join } from "node:path"
import { agentFolders } from "@untether/core"
import { Effect } from "effect"
import { Configuration } from "../../config/configuration.ts"
import { privatePaths } from "../../config/private-paths.ts"
import { statePath } from "../../config/state-path.ts"
import { Setup } from "../../setup.ts"
import type { PrivateState } from "../../workspace/snapshots/private.ts"

/** Where engines write logs, locks and updates. These hold no settings, so `agentFolders` does not name them. */
const ENGINE_SCRATCH = [
  ".cache/claude",
  ".cache/claude-cli-nodejs",
  "Library/Caches/claude-cli-nodejs",
  ".local/share/claude",
  ".local/state/claude",
]

export const findPrivateState = Effect.gen(function* () {
  const { env } = yield* Setup
  const configuration = yield* Configuration
  // Beside another transport, these are not next to the config.
  const state = [".db", ".db-wal", ".db-shm", "-outgoing", "-webhooks"].map((suffix) =>
    statePath(configuration, suffix),
  )
  const home = env.HOME ?? homedir()
  const temporary = [env.TMPDIR, env.CLAUDE_CODE_TMPDIR].flatMap((folder) => folder || [])
  return {
    bridge: [...privatePaths(configuration.path, env), ...state, ...temporary],
    engines: [...agentFolders(env, home), ...ENGINE_SCRATCH.map((path) => join(home, path))],
  } satisfies PrivateState
})
