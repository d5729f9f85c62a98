import { appendFile, mkdir, readFile } from "node:fs/promises"
import { dirname, relative } from "node:path"
import { isInside } from "@untether/core"
import { Effect } from "effect"
import { onDisk, unlessAbsent } from "./error.ts"
import { type Git, gitPath } from "./git.ts"
import { topLevel } from "./repository.ts"

/** Has git ignore a folder, in this clone alone and with no change to a tracked file. */
export const hideFromStatus = Effect.fnUntraced(function* (git: Git, location: string) {
  const top = yield* topLevel(git)
  if (!isInside(top, location)) return
  const rule = `/${relative(top, location).replace(/[\\*?[]/g, "\\$&")}/`
  const file = yield* gitPath(git, "info/exclude")
  yield* onDisk(file, async () => {
    const rules = (await readFile(file, "utf8").catch(unlessAbsent)) ?? ""
    if (rules.split("\n").includes(rule)) return
    await mkdir(dirname(file), { recursive: true })
    await appendFile(file, `${rules === "" || rules.endsWith("\n") ? "" : "\n"}${rule}\n`)
  })
})
