// Holds imports to one direction: between packages, by what each declares and exports, and between a package's folders.
import { readdirSync, readFileSync } from "node:fs"
import { dirname, join, sep } from "node:path"

const manifests = new Map(
  readdirSync("packages").map((name) => [name, JSON.parse(readFileSync(`packages/${name}/package.json`, "utf8"))]),
)
const faults = []
/** From each part to the parts that it imports, each with a file that does so. */
const graph = new Map()
const link = (from, to, file) => from !== to && graph.set(from, (graph.get(from) ?? new Map()).set(to, file))

/** A folder directly under `src` is one part, and so is each file there. */
const partOf = (name, path) => `${name}/${path.split(sep)[0]}`

for (const [name, { dependencies = {} }] of manifests) {
  const root = `packages/${name}/src`
  for (const path of readdirSync(root, { recursive: true }).filter((each) => each.endsWith(".ts"))) {
    const file = join(root, path)
    const text = readFileSync(file, "utf8")
    if (/\} = (Schema|Effect|Stream)$/m.test(text))
      faults.push(`${file}: destructuring an Effect module bundles all of it. Import the names from "effect/<module>".`)
    for (const [, specifier] of text.matchAll(/(?:from |import\()"([^"]+)"/g)) {
      const [, other, entry = ""] = /^@untether\/(\w+)(\/.+)?$/.exec(specifier) ?? []
      const target = join(dirname(path), specifier)
      if (other) {
        link(name, other, file)
        if (!(`@untether/${other}` in dependencies)) faults.push(`${file}: ${name} does not depend on ${other}.`)
        if (name === "features" && other === "bridge" && entry !== "/api")
          faults.push(`${file}: a feature imports only @untether/bridge/api.`)
      } else if (specifier.startsWith(".") && specifier.endsWith(".ts")) {
        if (target.startsWith("..")) faults.push(`${file}: import another package by its name, not by ${specifier}.`)
        else link(partOf(name, path), partOf(name, target), file)
      }
    }
  }
}

const cleared = new Set()
const visit = (part, trail) => {
  if (trail.includes(part)) {
    const cycle = [...trail.slice(trail.indexOf(part)), part]
    const steps = cycle.slice(1).map((to, at) => `\n  ${graph.get(cycle[at]).get(to)} imports ${to}`)
    faults.push(`These import each other:${steps.join("")}`)
  } else if (!cleared.has(part)) {
    for (const next of graph.get(part)?.keys() ?? []) visit(next, [...trail, part])
    cleared.add(part)
  }
}
for (const part of graph.keys()) visit(part, [])

if (faults.length > 0) {
  console.error(`${faults.join("\n")}\nImports run one way: see docs/architecture.md.`)
  process.exitCode = 1
}
