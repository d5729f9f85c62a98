// A plugin for both rolldown and vitest. It builds the local chat's page into one module of strings.
import { readFile } from "node:fs/promises"
import { fileURLToPath } from "node:url"
import { build } from "rolldown"

const NAME = "virtual:local-page"
const RESOLVED = `\0${NAME}`
const STYLES = ["base", "layout", "text", "messages", "composer"]

const path = (name) => fileURLToPath(new URL(`../packages/local/page/${name}`, import.meta.url))
const read = (name) => readFile(path(name), "utf8")

export const localPage = {
  name: "local-page",
  resolveId: (id) => (id === NAME ? RESOLVED : null),
  async load(id) {
    if (id !== RESOLVED) return null
    const { output } = await build({
      input: path("main.tsx"),
      platform: "browser",
      tsconfig: path("tsconfig.json"),
      output: { minify: true },
      write: false,
    })
    const copied = ["index.html", "icon.svg", "icon-waiting.svg"].map(async (name) => [name, await read(name)])
    const page = {
      ...Object.fromEntries(await Promise.all(copied)),
      "page.css": (await Promise.all(STYLES.map((name) => read(`styles/${name}.css`)))).join("\n"),
      "page.js": output[0].code,
    }
    // `bundled` is for the list of licences.
    return { code: `export default ${JSON.stringify(page)}`, meta: { bundled: output[0].moduleIds } }
  },
}
