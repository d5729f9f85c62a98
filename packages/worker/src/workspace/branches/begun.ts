import { mkdir, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { codeOf } from "@untether/core"
import type { GitOutcome, WorkspaceError } from "@untether/machine"
import { Effect } from "effect"
import { onDisk } from "../error.ts"

/**
 * Notes a step in `folder` for as long as it runs. Git and its hooks outlive a worker that is killed, so the next
 * worker, finding the note, neither takes that step again nor says that nothing was done.
 */
export const unlessBegun = (folder: string, callId: string, step: Effect.Effect<GitOutcome, WorkspaceError>) => {
  const note = join(folder, encodeURIComponent(callId))
  const makeNote = onDisk(folder, async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    try {
      await writeFile(note, "", { flag: "wx" })
      return true
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error
      return false
    }
  })
  return Effect.acquireUseRelease(
    makeNote,
    (isNew) => (isNew ? step : Effect.succeed<GitOutcome>({ result: "interrupted", output: "" })),
    () => Effect.ignore(onDisk(note, () => rm(note))),
  )
}
