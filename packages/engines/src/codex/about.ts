// What is known of Codex without loading its driver.
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import type { DeskPlace, Host } from "@untether/core"
import { Effect } from "effect"

export const codexHome = ({ env, home }: DeskPlace) => env.CODEX_HOME ?? join(home, ".codex")

export const configFile = (host: Host) => join(codexHome(host), "config.toml")

export const profileFile = (host: Host, name: string) => join(codexHome(host), `${name}.config.toml`)

export const startupFiles = (host: Host, profile: string | undefined, cwd: string) => [
  configFile(host),
  ...(profile ? [profileFile(host, profile)] : []),
  join(cwd, ".codex", "config.toml"),
  ...[codexHome(host), cwd].flatMap((folder) => [join(folder, "AGENTS.md"), join(folder, "AGENTS.override.md")]),
]

export const readToml = (path: string) =>
  Effect.tryPromise(async (): Promise<unknown> => (await import("toml")).parse(await readFile(path, "utf8")))
