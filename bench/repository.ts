import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { runToEnd, type Stage } from "@untether/testkit/live/index"
import { Array as Arr, Effect } from "effect"

const FILES_IN_FOLDER = 100

export const shell = (script: string, place: Stage["place"]) => runToEnd("sh", ["-ec", script], place)

/** Writes files that all differ, each of this many lines, below a folder. */
export const writeFiles = (folder: string, count: number, lines: number) =>
  Effect.sync(() => {
    for (let index = 0; index < count; index++) {
      const path = join(folder, `part-${Math.floor(index / FILES_IN_FOLDER)}`, `file-${index}.ts`)
      if (index % FILES_IN_FOLDER === 0) mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, Arr.makeBy(lines, (line) => `export const value${line} = ${index}\n`).join(""))
    }
  })

/** Commits this many files in `src`. Git packs them before it returns, and not while something is being timed. */
export const fillRepository = Effect.fnUntraced(function* (place: Stage["place"], count: number) {
  yield* writeFiles(join(place.cwd, "src"), count, 1)
  const script = `git config user.name test; git config user.email test@example.com; git config gc.autoDetach false
git add -A; git commit -q --allow-empty -m files`
  yield* shell(script, place)
})
