import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { installFile } from "../src/install.ts"
import { scratch } from "./support.ts"

it.scopedLive("a file gets the extension asked for, and is put right when it has been changed", () =>
  Effect.gen(function* () {
    const install = installFile(yield* scratch, ".env\n", ".gitignore")
    const path = yield* install
    expect(path).toMatch(/\/untether\/\w+\.gitignore$/)
    rmSync(path)
    writeFileSync(path, "changed")
    expect(readFileSync(yield* install, "utf8")).toBe(".env\n")
  }),
)
