// Builds the subpath exports in src/, with their types. Our dependencies stay outside, to be shared with the importer.
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, parse, relative } from "node:path"
import { bundle } from "./bundle.mjs"

const folder = join(process.argv[2] ?? "dist", "lib")
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"))
const shared = Object.keys({ ...dependencies, ...peerDependencies })
const entries = readdirSync("src").map((file) => parse(file).name)

await bundle(folder, {
  input: Object.fromEntries(entries.map((name) => [name, `src/${name}.ts`])),
  external: (id) => shared.some((name) => id === name || id.startsWith(`${name}/`)),
})

// Only the declarations that the entries reach are shipped, with the workspace's package names turned into paths.
const emitted = mkdtempSync(join(tmpdir(), "untether-types-"))
const flags = ["--noEmit", "false", "--noCheck", "--emitDeclarationOnly", "--rootDir", ".", "--outDir", emitted]
execFileSync("node_modules/.bin/tsc", flags, { stdio: "inherit" })

const modules = new Set(entries.map((name) => `src/${name}`))
for (const module of modules) {
  const relink = (whole, lead, specifier) => {
    const [, name, file = "index"] = /^@untether\/(\w+)(?:\/(.+))?$/.exec(specifier) ?? []
    if (!name && !specifier.startsWith(".")) return whole
    const target = name ? `packages/${name}/src/${file}` : join(dirname(module), specifier.replace(/\.[jt]s$/, ""))
    modules.add(target)
    return `${lead}"./${relative(dirname(module), target)}.js"`
  }
  const text = readFileSync(join(emitted, `${module}.d.ts`), "utf8").replace(/(from |import\()"([^"]+)"/g, relink)
  mkdirSync(join(folder, "types", dirname(module)), { recursive: true })
  writeFileSync(join(folder, "types", `${module}.d.ts`), text)
}
rmSync(emitted, { recursive: true })
