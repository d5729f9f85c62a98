// Bundles the CLI. A folder given as the argument takes the place of dist.
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { build } from "rolldown"
import { localPage } from "./local-page.mjs"

const folder = join(process.argv[2] ?? "dist", "bin")

await rm(folder, { recursive: true, force: true })
await build({
  input: { untether: "packages/cli/src/main.ts" },
  platform: "node",
  plugins: [localPage],
  external: ["better-sqlite3"],
  output: { dir: folder, format: "esm" },
})
