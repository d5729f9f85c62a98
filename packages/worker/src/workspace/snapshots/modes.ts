import { constants } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { writeWhole } from "@untether/core"
import { Effect, Schema } from "effect"
import { onDisk, unlessAbsent } from "../error.ts"
import type { Measured } from "./listing.ts"
import type { Store } from "./store.ts"

// Git records only whether a file is executable, so a private file would come back readable by everyone.

const Modes = Schema.parseJson(Schema.Map({ key: Schema.String, value: Schema.Number }))

const fileOf = ({ folder }: Store) => join(folder, "private-modes")

const isPrivateFile = (mode: number) => (mode & constants.S_IFMT) === constants.S_IFREG && (mode & 0o044) !== 0o044

/** The permissions of each path that has been private in any snapshot, as they last were then. */
export const privateModes = (store: Store) =>
  onDisk(store.folder, async () =>
    Schema.decodeSync(Modes)((await readFile(fileOf(store), "utf8").catch(unlessAbsent)) ?? "[]"),
  )

export const notePrivate = Effect.fnUntraced(function* (store: Store, files: ReadonlyMap<string, Measured>) {
  const found = new Map<string, number>()
  for (const [path, { mode }] of files) if (isPrivateFile(mode)) found.set(path, mode & 0o777)
  if (found.size === 0) return
  const known = yield* privateModes(store)
  if ([...found].every(([path, mode]) => known.get(path) === mode)) return
  const text = Schema.encodeSync(Modes)(new Map([...known, ...found]))
  yield* onDisk(store.folder, () => writeWhole(fileOf(store), text, { flush: true }))
})
