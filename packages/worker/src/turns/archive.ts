import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { codeOf, writeWhole } from "@untether/core"
import { JournalEntry, MachineError, SteerOutcome, TurnEnd, UnpromptedTurn } from "@untether/machine"
import type { WorkerFolder } from "@untether/machine/wire"
import { Effect, Schema } from "effect"

const EndedTurn = Schema.Struct({
  id: Schema.String,
  cwd: Schema.String,
  unprompted: Schema.optional(UnpromptedTurn),
  entries: Schema.Array(JournalEntry),
  /** By steer id. Without these, a prompt that the turn had taken would be run again. */
  steers: Schema.Record({ key: Schema.String, value: SteerOutcome }),
  end: Schema.optional(TurnEnd),
})
export type EndedTurn = typeof EndedTurn.Type

/** Turns that ended while no bridge was there to take their answers. They outlast the worker. */
export interface Archive {
  readonly save: (turn: EndedTurn) => Effect.Effect<void>
  readonly remove: (id: string) => Effect.Effect<void>
  /** Notes that a turn is about to be given its prompt. False if any worker has noted that before. */
  readonly take: (id: string) => Effect.Effect<boolean, MachineError>
  readonly untake: (id: string) => Effect.Effect<void>
  readonly load: Effect.Effect<ReadonlyArray<EndedTurn>>
}

/** For a worker in the bridge's own process, which ends with it. */
export const NO_ARCHIVE: Archive = {
  save: () => Effect.void,
  remove: () => Effect.void,
  take: () => Effect.succeed(true),
  untake: () => Effect.void,
  load: Effect.succeed([]),
}

const Json = Schema.parseJson(EndedTurn)

/** A file for each turn. One that cannot be written still has its journal in memory. */
export const archiveIn = ({ archive: folder, archived, taken }: WorkerFolder): Archive => {
  const fileOf = (id: string) => join(folder, `${encodeURIComponent(id)}.json`)
  const logged = (operation: () => Promise<unknown>) =>
    Effect.catchAll(Effect.asVoid(Effect.tryPromise(operation)), ({ cause }) =>
      Effect.logWarning(`${folder}: ${cause}`),
    )
  // Set aside, or every bridge would start a worker to read it.
  const setAside = (file: string) =>
    Effect.zipRight(
      Effect.logWarning(`${file} cannot be read by this version.`),
      logged(() => rename(file, `${file}.unread`)),
    )
  const read = (file: string) =>
    Effect.flatMap(
      Effect.tryPromise(() => readFile(file, "utf8")),
      (text) => Effect.tapError(Schema.decode(Json)(text), () => setAside(file)),
    )
  return {
    save: (turn) =>
      logged(async () => {
        await mkdir(folder, { recursive: true, mode: 0o700 })
        await writeWhole(fileOf(turn.id), Schema.encodeSync(Json)(turn), { mode: 0o600, flush: true })
      }),
    remove: (id) => logged(() => rm(fileOf(id), { force: true })),
    take: (id) =>
      Effect.tryPromise(async () => {
        await mkdir(taken, { recursive: true, mode: 0o700 })
        await writeFile(join(taken, encodeURIComponent(id)), "", { flag: "wx", flush: true })
        return true
      }).pipe(
        Effect.catchAll(({ cause }) =>
          codeOf(cause) === "EEXIST"
            ? Effect.succeed(false)
            : new MachineError({
                message: `${taken} cannot be written (${codeOf(cause)}). Free some space there, then try again.`,
              }),
        ),
      ),
    untake: (id) => logged(() => rm(join(taken, encodeURIComponent(id)), { force: true })),
    load: Effect.flatMap(archived, (names) =>
      Effect.allSuccesses(names.map((name) => read(join(folder, `${name}.json`)))),
    ),
  }
}
