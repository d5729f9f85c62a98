// Bundles the CLI, with a chunk for each part that is loaded on demand. A folder given as the argument replaces dist.
import { chmod } from "node:fs/promises"
import { join } from "node:path"
import { bundle, bundleRemoteWorker } from "./bundle.mjs"

const folder = join(process.argv[2] ?? "dist", "bin")

// Left alone, the commands' overlaps make about a hundred chunks, and each costs a start half a millisecond. So what is
// loaded together is one chunk: the files that match, with all that they import and no earlier line has taken.
const TOGETHER = {
  entry: /cli\/src\/(stable-path|machine|keeper)\.ts/,
  "config-value": /cli\/src\/config-value\.ts/,
  cli: /cli\/src\/cli\.ts/,
  // Less SQLite, which a worker and `run` have no use for.
  core: /packages\/(core\/src\/(?!sqlite)|engines\/src\/index\.ts|cli\/src\/logging\.ts)/,
  config: /cli\/src\/installation\.ts/,
  wire: /packages\/machine\/src\/(machine\.ts|wire\/(rpc|folder|socket|protocol)\.ts)/,
}
const groups = Object.entries(TOGETHER).map(([name, test], line) => ({ name, test, priority: -line }))

await bundle(folder, {
  input: { untether: "packages/cli/src/main.ts" },
  external: ["better-sqlite3"],
  minify: true,
  codeSplitting: { groups },
})
await bundleRemoteWorker(folder)
await chmod(join(folder, "untether.js"), 0o755)
