// A plugin for both rolldown and vitest. It builds the local chat's page into one module of strings.
import { readFile } from "node:fs/promises"
import { fileURLToPath } from "node:url"
import { build } from "rolldown"

const NAME = "virtual:local-page"
const RESOLVED = `\0${NAME}`

const path = (name) => fileURLToPath(new URL(`../packages/local/page/${name}`, import.meta.url))
const read = (name) => readFile(path(name), "utf8")

export const localPage = {
  name: "local-page",
  resolveId: (id) => (id === NAME ? RESOLVED : null),
  async load(id) {
    if (id !== RESOLVED) return null
    const { output } = await build({ input: path("main.ts"), platform: "browser", write: false })
    const page = {
      html: await read("index.html"),
      css: (await Promise.all(["layout.css", "messages.css", "composer.css"].map(read))).join("\n"),
      script: output[0].code,
      icon: await read("icon.svg"),
    }
    return `export default ${JSON.stringify(page)}`
  },
}
