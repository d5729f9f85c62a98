// What is known of Pi without loading its driver.
import { join, resolve } from "node:path"
import { type DeskPlace, expandHome, type Host } from "@untether/core"
import { flagValue, type Options } from "./options.ts"

export const INSTALL = "npm install -g @earendil-works/pi-coding-agent"

export const agentDir = ({ env, home }: DeskPlace, options: Options) =>
  resolve(expandHome(flagValue(options, "--agent-dir") ?? env.PI_CODING_AGENT_DIR ?? "~/.pi/agent", home))

const READ_AT_START =
  "settings.json models.json auth.json mcp.json SYSTEM.md APPEND_SYSTEM.md extensions skills prompts"

export const startupFiles = (host: Host, options: Options, cwd: string) => {
  const own = agentDir(host, options)
  return [
    ...[own, join(cwd, ".pi")].flatMap((folder) => READ_AT_START.split(" ").map((name) => join(folder, name))),
    ...[own, cwd].flatMap((folder) => [join(folder, "AGENTS.md"), join(folder, "CLAUDE.md")]),
  ]
}
