import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"

export type Environment = Readonly<Record<string, string | undefined>>

/** An absolute path, with a leading `~` expanded. */
export const expandPath = (path: string, base: string, env: Environment): string =>
  resolve(base, /^~(\/|$)/.test(path) ? join(env.HOME || homedir(), path.slice(1)) : path)

export interface ConfigLocation {
  /** With no file anywhere, where a new one belongs. */
  readonly path: string
  readonly exists: boolean
  /** A flag or a variable named it. */
  readonly given: boolean
}

export const locateConfig = (env: Environment, flag?: string): ConfigLocation => {
  const expand = (path: string) => expandPath(path, process.cwd(), env)
  const given = flag || env.UNTETHER_CONFIG_PATH
  const usual = expand("~/.untether/untether.toml")
  const path = given ? expand(given) : ([usual, expand("~/.takopi/takopi.toml")].find(existsSync) ?? usual)
  return { path, exists: existsSync(path), given: Boolean(given) }
}
