// Places where git can write without touching the user's repository.
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect } from "effect"
import { onDisk, unlessAbsent } from "./error.ts"
import { type Git, withOptions } from "./git.ts"

/** It goes with the scope. */
export const temporaryFolder = (prefix: string) =>
  Effect.acquireRelease(
    onDisk(tmpdir(), () => mkdtemp(join(tmpdir(), prefix))),
    (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true })),
  )

/** The copy keeps the index's own time, by which git tells which files it cannot judge by theirs. */
export const copyIndex = (index: string, copy: string) =>
  onDisk(index, () => cp(index, copy, { preserveTimestamps: true, dereference: true }).catch(unlessAbsent))

/** The same repository with an empty index of its own. What it writes goes with the scope. */
export const scratchCopy = Effect.fnUntraced(function* (git: Git, objects: string) {
  const scratch = yield* temporaryFolder("untether-")
  const index = join(scratch, "index")
  yield* onDisk(scratch, async () => {
    await mkdir(join(scratch, "objects", "info"), { recursive: true })
    await writeFile(join(scratch, "objects", "info", "alternates"), `${objects}\n`)
  })
  const env = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(scratch, "objects") }
  return { git: withOptions(git, { env, config: { "core.splitIndex": "false" } }), index }
})
