import { existsSync, realpathSync } from "node:fs"

/** Homebrew and Snap remove a version's folder after an upgrade, and keep a link to the current one. */
const linkToCurrent = (path: string) =>
  path.replace(/\/Cellar\/([^/]+)\/[^/]+(?=\/)/, "/opt/$1").replace(/(?<=^\/snap\/[^/]+)\/\d+(?=\/)/, "/current")

/** fnm gives each shell a link of its own, which does not outlast the login. */
const SHELL_LINK = /^.*\/fnm_multishells\/[^/]+/

/** The name by which a program, or a folder of them, will still be found after an upgrade or a reboot. */
export const stablePath = (path: string): string => {
  const stable = linkToCurrent(path).replace(SHELL_LINK, (link) => (existsSync(link) ? realpathSync(link) : link))
  const same = stable !== path && [stable, path].every(existsSync) && realpathSync(stable) === realpathSync(path)
  return same ? stable : path
}
