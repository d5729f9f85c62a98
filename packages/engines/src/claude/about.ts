// What is known of Claude Code without loading its driver.
import { join } from "node:path"
import { type DeskPlace, foldersAbove, type Host } from "@untether/core"

export const TITLE = "Claude Code"

export const configFolder = (host: DeskPlace) => host.env.CLAUDE_CONFIG_DIR ?? join(host.home, ".claude")

export const startupFiles = (host: Host, cwd: string): ReadonlyArray<string> => {
  const own = ["CLAUDE.md", "settings.json", "settings.local.json", "rules", "commands", "skills", "agents"]
  const beside = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json", ...own.map((name) => join(".claude", name))]
  return [
    ...[...own, ".credentials.json"].map((name) => join(configFolder(host), name)),
    ...[cwd, ...foldersAbove(cwd)].flatMap((folder) => beside.map((name) => join(folder, name))),
  ]
}
