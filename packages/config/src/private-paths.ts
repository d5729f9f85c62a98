import { dirname, format, parse } from "node:path"
import { isInside } from "@untether/core"
import { type Environment, expandPath } from "./locate.ts"
import { stateFolder, statePath } from "./state-path.ts"

/** A file that belongs to a config. It is named after it, so that two bots can share a folder. */
export const besideConfig = (configPath: string, ext: string): string => format({ ...parse(configPath), base: "", ext })

/**
 * What no agent may use unasked, and no transfer or snapshot may hold. Each is to be judged by its real location:
 * the config counts apart from its folder, since it may be a link into a repository of dotfiles. A folder that
 * holds the home folder cannot be private as a whole, so what the bridge keeps there is named too.
 */
export const privatePaths = (configPath: string, env: Environment, ownStateFolder?: string): ReadonlyArray<string> => {
  const inHome = (path: string) => expandPath(path, "/", env)
  const folder = dirname(configPath)
  const paths = [
    configPath,
    ...[".db", ".db-wal", ".db-shm", ".lock"].map((ext) => besideConfig(configPath, ext)),
    ...["-outgoing", "-webhooks", "-worker"].map((suffix) => statePath({ path: configPath, folder }, suffix)),
    ...[folder, stateFolder(folder, "local"), ownStateFolder ?? folder].filter((each) => !isInside(each, inHome("~"))),
    // A config that was left behind holds a token too, often the same one.
    ...["~/.untether", "~/.untether/untether.toml", "~/.takopi", "~/.takopi/takopi.toml"].map(inHome),
  ]
  return [...new Set(paths)]
}
