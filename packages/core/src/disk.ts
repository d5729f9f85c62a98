// Single paths are looked up synchronously. The policy looks at hundreds before a turn or a call, and a trip through
// the thread pool costs many times what each lookup does.
import { randomUUID } from "node:crypto"
import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync, realpathSync, statSync } from "node:fs"
import { readdir, rename, rm, writeFile } from "node:fs/promises"
import { dirname, isAbsolute, join } from "node:path"
import { Effect, type Scope } from "effect"

const MAX_LINKS = 40

/** A path can be out of reach in many ways, and each gives nothing. */
const orNothing = <A>(lookUp: () => A): A | undefined => {
  try {
    return lookUp()
  } catch {
    return undefined
  }
}

/** Most of the paths are absent, and an error for each would be most of the cost. */
const MAY_BE_ABSENT = { throwIfNoEntry: false }

const targetOf = (path: string) =>
  orNothing(() => (lstatSync(path, MAY_BE_ABSENT)?.isSymbolicLink() ? readlinkSync(path) : undefined))

/**
 * Each name that a path goes by as its links are followed, ending with where it leads. The walk stops at `/proc`,
 * whose links mean something else to each process.
 */
export const followLinks = (path: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.sync(() => {
    const names: Array<string> = []
    let ahead = (isAbsolute(path) ? path : `${process.cwd()}/${path}`).split("/")
    let here = "/"
    for (let part = ahead.shift(); part !== undefined; part = ahead.shift()) {
      const next = join(here, part)
      if (next === "/proc") return [...names, [next, ...ahead].join("/")]
      const isName = next !== here && part !== ".." && names.length < MAX_LINKS
      const target = isName ? targetOf(next) : undefined
      if (target === undefined) here = next
      else {
        names.push(ahead.includes("..") ? next : join(next, ...ahead))
        here = isAbsolute(target) ? "/" : dirname(next)
        ahead = [...target.split("/"), ...ahead]
      }
    }
    return [...names, here]
  })

/** Where a path really leads, even when its last parts, or a link's target, do not exist yet. */
export const realLocation = (path: string): Effect.Effect<string> =>
  Effect.suspend(() => {
    const real = orNothing(() => statSync(path, MAY_BE_ABSENT) && realpathSync.native(path))
    return real ? Effect.succeed(real) : Effect.map(followLinks(path), (names) => names.at(-1) ?? path)
  })

/** A file's details, through any links, or nothing if it cannot be reached. */
export const statIfThere = (path: string) => Effect.sync(() => orNothing(() => statSync(path, MAY_BE_ABSENT)))

/** The same, but of a link itself. */
export const lstatIfThere = (path: string) => Effect.sync(() => orNothing(() => lstatSync(path, MAY_BE_ABSENT)))

/** Those of `paths` that lead to something. */
export const existing = (paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>> =>
  Effect.filter(new Set(paths), (path) => Effect.map(statIfThere(path), Boolean))

/** What a folder holds, or nothing if it cannot be read. */
export const entriesOf = (folder: string) =>
  Effect.flatMap(statIfThere(folder), (found) =>
    found?.isDirectory()
      ? Effect.promise(() => readdir(folder, { withFileTypes: true }).catch(() => []))
      : Effect.succeed([]),
  )

/** Makes or replaces a file, so that no reader sees part of it. With `flush`, neither does one after a power cut. */
export const writeWhole = async (
  path: string,
  content: string | Uint8Array,
  options?: { readonly mode?: number; readonly flush?: boolean },
): Promise<void> => {
  const draft = join(dirname(path), `.untether-${randomUUID()}.part`)
  try {
    await writeFile(draft, content, options)
    await rename(draft, path)
  } catch (error) {
    await rm(draft, { force: true })
    throw error
  }
}

/** A value that changes whenever one of these files or folders is written, made or removed. */
export const fingerprint = (paths: ReadonlyArray<string>): Effect.Effect<string> =>
  Effect.map(Effect.forEach(paths, statIfThere), (found) =>
    found.map((file) => (file ? `${file.mtimeMs}:${file.size}` : "absent")).join(),
  )

/**
 * Gives a check of whether the folder now at `path` has since been removed or replaced. The folder is held open for
 * the scope, so that a new one cannot be given its inode number.
 */
export const watchFolder = (path: string): Effect.Effect<Effect.Effect<boolean>, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.try(() => openSync(path, constants.O_DIRECTORY)),
    (descriptor) => Effect.sync(() => closeSync(descriptor)),
  ).pipe(
    Effect.map((descriptor) =>
      Effect.try(() => {
        const [held, current] = [fstatSync(descriptor), statSync(path)]
        return held.dev !== current.dev || held.ino !== current.ino
      }).pipe(Effect.orElseSucceed(() => true)),
    ),
    Effect.orElseSucceed(() => Effect.succeed(false)),
  )
