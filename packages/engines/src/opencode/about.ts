// What is known of OpenCode without loading its driver.
import { join } from "node:path"
import { type DeskPlace, type Host, xdgFolders } from "@untether/core"

export const ID = "opencode"
export const TITLE = "OpenCode"
export const INSTALL = "npm install -g opencode-ai"

export const configFolder = ({ env, home }: DeskPlace): string => join(xdgFolders(env, home).config, "opencode")

const CONFIG = ["opencode.json", "opencode.jsonc", "agent", "agents", "command", "commands", "skills", "plugins"]

/** OpenCode reads these once for each directory. */
export const startupFiles = (host: Host, cwd: string): ReadonlyArray<string> => {
  const { env, home } = host
  return [
    ...[configFolder(host), join(cwd, ".opencode")].flatMap((folder) => CONFIG.map((name) => join(folder, name))),
    join(cwd, "opencode.json"),
    join(cwd, "opencode.jsonc"),
    join(xdgFolders(env, home).data, "opencode", "auth.json"),
  ]
}
