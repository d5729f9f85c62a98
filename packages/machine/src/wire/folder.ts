import { createHash, randomBytes } from "node:crypto"
import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { entriesOf } from "@untether/core"
import { Effect, Redacted } from "effect"
import { MachineError } from "../errors.ts"

const SECRET = /^[0-9a-f]{64}$/

const namesEnding = (folder: string, ending: string) =>
  Effect.map(entriesOf(folder), (entries) =>
    entries.flatMap(({ name }) => (name.endsWith(ending) ? name.slice(0, -ending.length) : [])),
  )

/** Makes the folder, closed to others, and its secret if it has none. Synchronous, so that no two are made. */
const secretIn = (folder: string) =>
  Effect.try({
    try: () => {
      const file = join(folder, "secret")
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      chmodSync(folder, 0o700)
      if (!existsSync(file) || !SECRET.test(readFileSync(file, "utf8"))) {
        writeFileSync(`${file}.part`, randomBytes(32).toString("hex"), { mode: 0o600 })
        renameSync(`${file}.part`, file)
      }
      return Redacted.make(readFileSync(file, "utf8"))
    },
    catch: (error) => new MachineError({ message: `${folder} cannot be used (${error}). Check that it is writable.` }),
  })

/**
 * The private folder where one bridge's workers are found. Each worker is an instance with a socket, and a lock that it
 * holds for as long as it lives.
 */
export const workerFolder = (path: string) => ({
  path,
  secret: secretIn(path),
  log: join(path, "worker.log"),
  archive: join(path, "ended"),
  /** Holds an empty file for each turn that came with its prompt. */
  taken: join(path, "taken"),
  socketOf: (instance: string) => join(path, `${instance}.sock`),
  lockOf: (instance: string) => join(path, `${instance}.lock`),
  /** It holds the folder's location, so that a copy of the folder is no claim on the original's processes. */
  markOf: (instance: string) =>
    `${createHash("sha256").update(realpathSync(path)).digest("hex").slice(0, 16)}-${instance}`,
  /** Those that are running, and those that died without tidying up. */
  instances: namesEnding(path, ".lock"),
  /** The names of the archive's files, one for each turn. */
  archived: namesEnding(join(path, "ended"), ".json"),
})
export type WorkerFolder = ReturnType<typeof workerFolder>
