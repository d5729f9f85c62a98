// Installs the packed tarball into an empty app, as a user would, and tries the command, the imports and the types.
import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"

const { version, exports } = JSON.parse(readFileSync("package.json", "utf8"))
const app = mkdtempSync(join(tmpdir(), "untether-package-"))
process.on("exit", () => rmSync(app, { recursive: true, force: true }))
const run = (command, args, cwd = app) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] })

run("npm", ["pack", "--loglevel=error", "--pack-destination", app], ".")
const [tarball] = readdirSync(app)
const unwanted = run("tar", ["-tzf", tarball])
  .trim()
  .split("\n")
  .filter((path) => !/^package\/(dist\/(bin|lib)\/|package\.json|README\.md|CHANGELOG\.md|LICENSE)/.test(path))
assert.deepEqual(unwanted, [])

writeFileSync(join(app, "package.json"), '{"type":"module"}')
// SQLite compiles several times faster unoptimised.
Object.assign(process.env, { CFLAGS: "-O0", CXXFLAGS: "-O0", JOBS: "max" })
run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", `./${tarball}`, "@types/node@20"])
for (const name of ["untether", "takopi"]) assert.equal(run(`node_modules/.bin/${name}`, ["--version"]).trim(), version)
assert.equal(run("npm", ["ls", "effect", "--all", "--parseable"]).trim().split("\n").length, 1, "one copy of effect")

const subpaths = Object.keys(exports).flatMap((path) => (path.endsWith(".json") ? [] : `untether${path.slice(1)}`))
writeFileSync(
  join(app, "imports.ts"),
  subpaths.map((path, index) => `export * as part${index} from "${path}"\n`).join(""),
)
cpSync("examples", app, { recursive: true })
const compilerOptions = { strict: true, module: "NodeNext", target: "ES2023", types: ["node"] }
writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions }))
execFileSync(resolve("node_modules/.bin/tsc"), ["-p", app], { stdio: "inherit" })
run(process.execPath, ["imports.js"])

// With an empty home and no agent, it serves the local chat, which takes a working database.
const env = { HOME: app, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` }
const bridge = spawn("node_modules/.bin/untether", {
  cwd: app,
  env,
  stdio: ["ignore", "pipe", "inherit"],
  timeout: 60_000,
})
let address
for await (const text of bridge.stdout.iterator({ destroyOnReturn: false })) {
  address = /http:\S+/.exec(text)?.[0]
  if (address) break
}
assert.equal((await fetch(address)).status, 200)
bridge.kill("SIGTERM")
assert.deepEqual(await once(bridge, "exit"), [0, null])
console.log("The package installs and works.")
