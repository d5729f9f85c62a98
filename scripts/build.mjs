// Bundles the CLI, with a chunk for each part that is loaded on demand. A folder given as the argument replaces dist.
import { chmod } from "node:fs/promises"
import { join } from "node:path"
import { bundle, bundleRemoteWorker } from "./bundle.mjs"

const folder = join(process.argv[2] ?? "dist", "bin")

await bundle(folder, { input: { untether: "packages/cli/src/main.ts" }, external: ["better-sqlite3"], minify: true })
await bundleRemoteWorker(folder)
await chmod(join(folder, "untether.js"), 0o755)
