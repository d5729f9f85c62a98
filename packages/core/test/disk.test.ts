import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { writeWhole } from "../src/disk.ts"

it("writes a file whole, even from two writers at once, and leaves no draft when it cannot", async () => {
  const folder = mkdtempSync(join(tmpdir(), "untether-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, "file")
  await Promise.all(["a", "b"].map((letter) => writeWhole(file, letter.repeat(2 ** 20), { mode: 0o400 })))
  expect([new Set(readFileSync(file)).size, statSync(file).mode & 0o777]).toEqual([1, 0o400])

  mkdirSync(join(folder, "taken"))
  await expect(writeWhole(join(folder, "taken"), "")).rejects.toThrow()
  expect(readdirSync(folder).sort()).toEqual(["file", "taken"])
})
