import { existsSync, realpathSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { expandPath } from "@untether/config"
import { resolve as resolveImport } from "import-meta-resolve"
import type { Machine } from "../machine.ts"

const isPath = (name: string) => /^(\.\.?|~)?\//.test(name)
const isPackageName = (name: string) => /^(@[\w-][\w.-]*\/)?[\w-][\w.-]*$/.test(name)

/**
 * The URL to import, if the plugin is there. Node's own search would climb to the root and read `NODE_PATH`; this
 * looks in the config's folder, then beside untether, and nowhere else.
 */
export const locatePlugin = (name: string, folder: string, { env, script }: Pick<Machine, "env" | "script">) => {
  if (isPath(name)) {
    const file = expandPath(name, folder, env)
    return existsSync(file) ? pathToFileURL(file).href : undefined
  }
  const id = name.toLowerCase()
  // The script is <modules>/untether/dist/bin/untether.js.
  const beside = resolve(realpathSync(script), "../../../..")
  const modules = [join(folder, "node_modules"), beside].find(
    (place) => isPackageName(id) && basename(place) === "node_modules" && existsSync(join(place, id, "package.json")),
  )
  return modules && resolveImport(id, pathToFileURL(join(dirname(modules), "/")).href)
}

export const absence = (name: string, folder: string) =>
  isPath(name)
    ? "there is no such file. Correct `plugins.enabled`."
    : `it is not installed. Plugins are npm packages: install it in ${folder}, or take it out of \`plugins.enabled\`.`
