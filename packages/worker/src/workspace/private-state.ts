import { homedir } from "node:os"
import { join } from "node:path"
import { agentFolders, type Variables } from "@untether/core"
import type { MachineConfig } from "@untether/machine"
import type { PrivateState } from "./snapshots/private.ts"

/** Where engines write logs, locks and updates. These hold no settings, so `agentFolders` does not name them. */
const ENGINE_SCRATCH = [
  ".cache/claude",
  ".cache/claude-cli-nodejs",
  "Library/Caches/claude-cli-nodejs",
  ".local/share/claude",
  ".local/state/claude",
]

/** What no snapshot may hold. */
export const privateStateOf = ({ privatePaths }: MachineConfig, env: Variables): PrivateState => {
  const home = env.HOME ?? homedir()
  const temporary = [env.TMPDIR, env.CLAUDE_CODE_TMPDIR].flatMap((folder) => folder || [])
  return {
    bridge: [...privatePaths, ...temporary],
    engines: [...agentFolders(env, home), ...ENGINE_SCRATCH.map((path) => join(home, path))],
  }
}

/** What no file transfer may touch. */
export const closedToTransfers = ({ privatePaths, stateFolder }: MachineConfig): ReadonlyArray<string> =>
  stateFolder ? [...privatePaths, stateFolder] : privatePaths
