import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { entriesOf } from "@untether/core"
import { JournalEntry, UnpromptedTurn } from "@untether/machine"
import { Effect, Schema } from "effect"

export const EndedTurn = Schema.Struct({
  id: Schema.String,
  cwd: Schema.String,
  unprompted: Schema.optional(UnpromptedTurn),
  entries: Schema.Array(JournalEntry),
})
export type EndedTurn = typeof EndedTurn.Type

/** Turns that ended while no bridge was there to take their answers. They outlast the worker. */
export interface Archive {
  readonly save: (turn: EndedTurn) => Effect.Effect<void>
  readonly remove: (id: string) => Effect.Effect<void>
  readonly load: Effect.Effect<ReadonlyArray<EndedTurn>>
}

/** For a worker in the bridge's own process, which ends with it. */
export const NO_ARCHIVE: Archive = { save: () => Effect.void, remove: () => Effect.void, load: Effect.succeed([]) }

const Json = Schema.parseJson(EndedTurn)

/** A file for each turn. One that cannot be written still has its journal in memory. */
export const archiveIn = (folder: string): Archive => {
  const fileOf = (id: string) => join(folder, `${encodeURIComponent(id)}.json`)
  const logged = (operation: () => Promise<unknown>) =>
    Effect.catchAll(Effect.asVoid(Effect.tryPromise(operation)), ({ cause }) =>
      Effect.logWarning(`${folder}: ${cause}`),
    )
  const read = (name: string) =>
    Effect.flatMap(
      Effect.tryPromise(() => readFile(join(folder, name), "utf8")),
      Schema.decode(Json),
    )
  return {
    save: (turn) =>
      logged(async () => {
        const draft = `${fileOf(turn.id)}.part`
        await mkdir(folder, { recursive: true, mode: 0o700 })
        await writeFile(draft, Schema.encodeSync(Json)(turn), { mode: 0o600, flush: true })
        await rename(draft, fileOf(turn.id))
      }),
    remove: (id) => logged(() => rm(fileOf(id), { force: true })),
    load: Effect.flatMap(entriesOf(folder), (entries) =>
      Effect.allSuccesses(entries.flatMap(({ name }) => (name.endsWith(".json") ? [read(name)] : []))),
    ),
  }
}
