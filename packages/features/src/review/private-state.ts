import { homedir } from "node:os"
import { join } from "node:path"
import { type PrivateState, Setup } from "@untether/bridge/api"
import { Configuration, privatePaths } from "@untether/config"
import { agentFolders } from "@untether/core"
import { Effect } from "effect"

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
  const home = env.HOME ?? homedir()
  const temporary = [env.TMPDIR, env.CLAUDE_CODE_TMPDIR].flatMap((folder) => folder || [])
  return {
    bridge: [...privatePaths(configuration.path, env, configuration.folder), ...temporary],
    engines: [...agentFolders(env, home), ...ENGINE_SCRATCH.map((path) => join(home, path))],
  } satisfies PrivateState
})
