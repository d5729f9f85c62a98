// Bundles the benchmark, because Node 20 runs no TypeScript, then runs it.
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { build } from "rolldown"

const folder = "node_modules/.cache/benchmark"

await build({
  input: ["main", "programs/claude", "programs/library", "programs/probe"].map((name) => `bench/${name}.ts`),
  platform: "node",
  external: ["better-sqlite3"],
  output: { dir: folder, format: "esm", cleanDir: true, entryFileNames: "[name].mjs", chunkFileNames: "[hash].mjs" },
})
await import(pathToFileURL(join(folder, "main.mjs")).href)
