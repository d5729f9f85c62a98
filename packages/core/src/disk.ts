import { closeSync, constants, fstatSync, openSync, statSync } from "node:fs"
import { readlink, realpath, stat } from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import { Effect, type Scope } from "effect"

const MOST_LINKS = 40

const locate = (path: string, linksLeft: number): Promise<string> =>
  realpath(path).catch(async () => {
    if (dirname(path) === path) return path
    const folder = await locate(dirname(path), linksLeft)
    const here = join(folder, basename(path))
    const target = linksLeft > 0 ? await readlink(here).catch(() => undefined) : undefined
    return target === undefined ? here : locate(resolve(folder, target), linksLeft - 1)
  })

/** Where a path really leads, even when its last parts, or a link's target, do not exist yet. */
export const realLocation = (path: string): Effect.Effect<string> => Effect.promise(() => locate(path, MOST_LINKS))

/** A value that changes whenever one of these files or folders is written, made or removed. */
export const fingerprint = (paths: ReadonlyArray<string>): Effect.Effect<string> => {
  const mark = (path: string) =>
    stat(path).then(
      ({ mtimeMs, size }) => `${mtimeMs}:${size}`,
      () => "absent",
    )
  return Effect.promise(async () => (await Promise.all(paths.map(mark))).join())
}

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
