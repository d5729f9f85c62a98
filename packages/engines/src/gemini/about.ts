// What is known of Gemini CLI without loading its driver.
import { join } from "node:path"
import type { Host } from "@untether/core"

export const NAMES = { id: "gemini", title: "Gemini CLI" }

export const geminiFolder = ({ env, home }: Pick<Host, "env" | "home">): string =>
  join(env.GEMINI_CLI_HOME ?? home, ".gemini")

const READ_AT_START = ["settings.json", "policies", "extensions", "agents", "skills", ".env"]

export const startupFiles = (host: Host, cwd: string) => {
  const home = geminiFolder(host)
  return [
    ...READ_AT_START.flatMap((name) => [join(home, name), join(cwd, ".gemini", name)]),
    ...[home, cwd].map((folder) => join(folder, "GEMINI.md")),
    join(home, "trustedFolders.json"),
  ]
}
