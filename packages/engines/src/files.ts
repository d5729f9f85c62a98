import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { entriesOf } from "@untether/core"
import { Effect } from "effect"

/** A file that is missing or unreadable counts as empty. If it is an engine's, the engine reports that itself. */
export const textIn = (file: string): Effect.Effect<string> =>
  Effect.promise(() => readFile(file, "utf8").catch(() => ""))

/** The paths in a folder that have this ending. A missing folder has none. */
export const filesIn = (folder: string, ending = ""): Effect.Effect<ReadonlyArray<string>> =>
  Effect.map(entriesOf(folder), (entries) =>
    entries.flatMap(({ name }) => (name.endsWith(ending) ? join(folder, name) : [])),
  )
