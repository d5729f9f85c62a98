import type { Stats } from "node:fs"
import { lstat, readdir } from "node:fs/promises"
import { basename, join, relative } from "node:path"
import { PassThrough, Readable } from "node:stream"
import { WorkspaceError, workspaceError } from "@untether/machine"
import { Effect, Stream } from "effect"
import { diskError, onDisk, unlessAbsent } from "../error.ts"
import type { Admitted, Guard } from "./guard.ts"
import { capped, readFile, tooLarge } from "./read.ts"

const MOST_ENTRIES = 10_000
/** What could not fit even if it shrank this many times is refused unread. */
const BEST_COMPRESSION = 20

export interface Member extends Pick<Admitted, "path" | "real"> {
  readonly stats: Stats
}

/** The files that an archive of this directory holds: no links, and nothing denied by either of its names. */
export const membersOf = Effect.fnUntraced(function* (guard: Guard, top: Admitted) {
  const members: Array<Member> = []
  const folders = [top]
  let seen = 0
  for (const folder of folders) {
    const names = yield* onDisk(folder.path, () => readdir(folder.real))
    seen += names.length
    if (seen > MOST_ENTRIES)
      return yield* workspaceError(
        "too-large",
        `\`${top.path || "."}\` holds more than ${MOST_ENTRIES} entries. Ask for a smaller directory.`,
      )
    // An unzipper takes a backslash for a separator.
    for (const name of names.filter((name) => !name.includes("\\")).sort()) {
      const path = join(folder.path, name)
      const stats = yield* onDisk(path, () => lstat(join(folder.real, name)).catch(unlessAbsent))
      if (!stats?.isFile() && !stats?.isDirectory()) continue
      const admitted = yield* Effect.orElseSucceed(guard.admit(path), () => undefined)
      if (admitted && stats.isDirectory()) folders.push(admitted)
      else if (admitted) members.push({ ...admitted, stats })
    }
  }
  return members
})

/** The archive unpacks into one folder, named like the directory. */
export const zipDirectory = (guard: Guard, top: Admitted, mostBytes: number) =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const name = basename(top.path || top.real).replace(/[\\:]/g, "_")
      const members = yield* membersOf(guard, top)
      if (members.length === 0) return yield* workspaceError("missing", `\`${name}\` has no files that can be sent.`)
      if (members.reduce((sum, { stats }) => sum + stats.size, 0) > mostBytes * BEST_COMPRESSION)
        return yield* tooLarge(`${name}.zip`, mostBytes)

      const { ZipFile } = yield* Effect.promise(() => import("yazl"))
      const zip = new ZipFile()
      const output = zip.outputStream.pipe(new PassThrough())
      const fail = (error: Error) => output.destroy(error)
      zip.on("error", fail)
      output.on("error", () => {})
      let reading: Readable | undefined
      yield* Effect.addFinalizer(() => Effect.sync(() => [output.destroy(), reading?.destroy()]))
      for (const { path, stats } of members) {
        const details = { mtime: stats.mtime, mode: stats.mode }
        zip.addReadStreamLazy(join(name, relative(top.path, path)), details, (give) => {
          if (output.destroyed) return
          reading = Readable.from(Stream.toAsyncIterable(readFile(guard, path)), { objectMode: false })
          give(null, reading.on("error", fail))
        })
      }
      zip.end()
      const bytes = Stream.fromAsyncIterable<Uint8Array, WorkspaceError>(output, (error) =>
        error instanceof WorkspaceError ? error : diskError(name)(error),
      )
      return capped(bytes, `${name}.zip`, mostBytes)
    }),
  )
