import { readdirSync } from "node:fs"
import { localPage } from "./scripts/local-page.mjs"

const project = (name: string, folder: string) => ({
  plugins: [localPage],
  test: { name, include: [`${folder}/**/*.test.ts`], testTimeout: 30_000 },
})

export default [
  ...readdirSync(new URL("packages", import.meta.url)).map((name) => project(name, `packages/${name}/test`)),
  project("library", "test"),
]
