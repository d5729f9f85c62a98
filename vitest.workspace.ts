import { readdirSync } from "node:fs"

export default readdirSync(new URL("packages", import.meta.url)).map((name) => ({
  test: { name, include: [`packages/${name}/test/**/*.test.ts`], testTimeout: 30_000 },
}))
