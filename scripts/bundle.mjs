// What the CLI's bundle and the library's have in common.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { build } from "rolldown"
import { localPage } from "./local-page.mjs"

const notice = (folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
  return `${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : license}\n`
}

// A bundle is a copy of other people's code, and their licences go with it.
const licences = {
  name: "licences",
  generateBundle(_, chunks) {
    const modules = Object.values(chunks)
      .flatMap((chunk) => chunk.moduleIds ?? [])
      .flatMap((id) => this.getModuleInfo(id)?.meta.bundled ?? id)
    const folders = new Set(modules.flatMap((id) => /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []))
    const source = [...folders]
      .filter(existsSync)
      .map(notice)
      .sort()
      .join(`\n${"-".repeat(80)}\n\n`)
    this.emitFile({ type: "asset", fileName: "THIRD-PARTY-LICENCES.txt", source })
  },
}

// One other character would have V8 keep a file's whole source at two bytes a character.
const charset = "ascii"

export const bundle = async (folder, { minify, codeSplitting, ...options }) => {
  await rm(folder, { recursive: true, force: true })
  const plugins = [localPage, licences]
  await build({
    ...options,
    platform: "node",
    plugins,
    output: { dir: folder, format: "esm", minify, charset, codeSplitting },
  })
}

/** One file that needs only Node, to be sent to other machines. The CLI's bundle holds the same packages' licences. */
export const bundleRemoteWorker = (folder, input = "packages/cli/src/remote-worker/main.ts") =>
  build({
    input,
    platform: "node",
    output: { file: join(folder, "remote-worker.mjs"), format: "esm", minify: true, charset, codeSplitting: false },
  })
