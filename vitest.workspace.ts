import { readdirSync } from "node:fs"
import { localPage } from "./scripts/local-page.mjs"

export default readdirSync(new URL("packages", import.meta.url)).map((name) => ({
  plugins: [localPage],
  test: { name, include: [`packages/${name}/test/**/*.test.ts`], testTimeout: 30_000 },
}))
