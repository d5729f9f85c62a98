import { constants, type Stats } from "node:fs"
import { lstat, open, realpath, stat } from "node:fs/promises"
import { basename } from "node:path"
import { fileSize } from "@untether/core/text"
import { Entry, type WorkspaceError, workspaceError } from "@untether/machine"
import { Effect, Option, Stream } from "effect"
import { onDisk } from "../error.ts"
import type { Admitted, Guard } from "./guard.ts"

const CHUNK = 2 ** 18

export const tooLarge = (path: string, mostBytes: number) =>
  workspaceError("too-large", `\`${path}\` is over the limit of ${fileSize(mostBytes)}. Send it in smaller parts.`)

const notOrdinary = (path: string) => workspaceError("refused", `\`${path || "."}\` is not an ordinary file.`)

/** Fails before passing on the chunk that goes over the limit. */
export const capped = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>, path: string, mostBytes: number) =>
  Stream.mapAccumEffect(bytes, 0, (sent, chunk) =>
    sent + chunk.length > mostBytes ? tooLarge(path, mostBytes) : Effect.succeed([sent + chunk.length, chunk] as const),
  )

export const entryAt = Effect.fnUntraced(function* ({ path, real }: Admitted) {
  const found = yield* onDisk(path, () => stat(real))
  const name = basename(path || real)
  if (found.isDirectory()) return Entry.make({ path, name, kind: "directory", size: 0 })
  return found.isFile() ? Entry.make({ path, name, kind: "file", size: found.size }) : yield* notOrdinary(path)
})

const isSameFile = (one: Stats, other: Stats) => one.dev === other.dev && one.ino === other.ino

/** Checks the open file, not just its name, which an agent could point elsewhere meanwhile. */
const openChecked = Effect.fnUntraced(function* ({ path, real }: Admitted, mostBytes: number) {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
  const file = yield* Effect.acquireRelease(
    onDisk(path, () => open(real, flags)),
    (file) => Effect.promise(() => file.close()),
  )
  const opened = yield* onDisk(path, () => file.stat())
  if (!opened.isFile()) return yield* notOrdinary(path)
  if (!(yield* onDisk(path, async () => (await realpath(real)) === real && isSameFile(opened, await lstat(real)))))
    return yield* workspaceError("refused", `\`${path}\` moved while it was being opened. Try again.`)
  return opened.size > mostBytes ? yield* tooLarge(path, mostBytes) : file
})

export const readFile = (
  guard: Guard,
  path: string,
  mostBytes = Number.POSITIVE_INFINITY,
): Stream.Stream<Uint8Array, WorkspaceError> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const file = yield* openChecked(yield* guard.admit(path), mostBytes)
      const next = onDisk(path, () => file.read(Buffer.allocUnsafe(CHUNK))).pipe(
        Effect.asSomeError,
        Effect.filterOrFail(({ bytesRead }) => bytesRead > 0, Option.none),
        Effect.map(({ buffer, bytesRead }) => buffer.subarray(0, bytesRead)),
      )
      return capped(Stream.repeatEffectOption(next), path, mostBytes)
    }),
  )
