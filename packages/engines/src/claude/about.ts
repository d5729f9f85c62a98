// What is known of Claude Code without loading its driver.
import { dirname, join } from "node:path"
import type { DeskPlace, Host } from "@untether/core"

export const TITLE = "Claude Code"

export const configFolder = (host: DeskPlace) => host.env.CLAUDE_CONFIG_DIR ?? join(host.home, ".claude")

const lineage = (folder: string): Array<string> =>
  dirname(folder) === folder ? [folder] : [folder, ...lineage(dirname(folder))]

export const startupFiles = (host: Host, cwd: string): ReadonlyArray<string> => {
  const own = ["CLAUDE.md", "settings.json", "settings.local.json", "rules", "commands", "skills", "agents"]
  const beside = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json", ...own.map((name) => join(".claude", name))]
  return [
    ...[...own, ".credentials.json"].map((name) => join(configFolder(host), name)),
    ...lineage(cwd).flatMap((folder) => beside.map((name) => join(folder, name))),
  ]
}
