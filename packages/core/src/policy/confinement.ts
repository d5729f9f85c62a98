// The policy as lists of paths, for a sandbox to enforce.
import { lstat, readFile } from "node:fs/promises"
import { dirname, join, relative } from "node:path"
import { Effect, Either } from "effect"
import { entriesOf, existing, realLocation } from "../disk.ts"
import { foldersAbove, isInside } from "../paths.ts"
import { type Bounds, type Places, placesOf } from "./bounds.ts"
import { CONTROL_NAMES, controlLocations, ENGINE_FILES } from "./control-files.ts"
import { isPlaceholder } from "./placeholders.ts"

export interface Confinement {
  /** What must not be seen at all. */
  readonly hidden: ReadonlyArray<string>
  /** What must not be written, though it lies in a folder that may be. */
  readonly readOnly: ReadonlyArray<string>
  /** The control files that the project does not have, by name. They must not be made. */
  readonly absent: ReadonlyArray<string>
  /** Folders that may be written but not moved, or another could take the place of one that holds a hook. */
  readonly pinned: ReadonlyArray<string>
}

const MOST_ENTRIES_READ = 5000
/** A sandbox takes longer to start with each path. */
const MOST_NESTED = 40

const isWorktree = (gitFile: string) =>
  Effect.promise(async () => /\/worktrees\/[^/]+\n?$/.test(await readFile(gitFile, "utf8").catch(() => "")))

/** The control files that exist in the project, nearest first, with the other worktrees in it as a whole. */
const controlFilesIn = Effect.fnUntraced(function* (project: string) {
  const found: Array<string> = []
  const folders = [project]
  let read = 0
  for (const folder of folders) {
    if (read > MOST_ENTRIES_READ || found.length > MOST_NESTED) break
    const entries = (yield* entriesOf(folder)).filter((entry) => !entry.isSymbolicLink())
    read += entries.length
    if (folder !== project && entries.some(({ name }) => name === ".git") && (yield* isWorktree(join(folder, ".git"))))
      found.push(folder)
    else
      for (const entry of entries)
        if (CONTROL_NAMES.includes(entry.name)) found.push(join(folder, entry.name))
        else if (entry.isDirectory() && entry.name !== "node_modules") folders.push(join(folder, entry.name))
  }
  return found
})

const outermost = (paths: ReadonlyArray<string>) =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isInside(other, path)))

/** The private paths that exist, and any repository around one, since its history can hold the config too. */
const hiddenPaths = Effect.fnUntraced(function* ({ privatePaths }: Places) {
  const secrets = yield* Effect.forEach(yield* existing(privatePaths), realLocation)
  const histories = yield* existing(secrets.flatMap(foldersAbove).map((folder) => join(folder, ".git/objects")))
  return [...secrets, ...(yield* Effect.forEach(histories.map(dirname), realLocation))]
})

/**
 * What a sandbox must hide and protect when commands may write in `writable` and the project. Where no lists would
 * do, it gives the reason, as the end of a sentence.
 */
export const confinementOf = Effect.fnUntraced(function* (
  bounds: Bounds,
  writable: ReadonlyArray<string>,
): Effect.fn.Return<Either.Either<Confinement, string>> {
  const places = yield* placesOf(bounds)
  const { project, home } = places
  const roots = [project, ...(yield* Effect.forEach(writable, realLocation))]
  const open = roots.find((root) => isInside(root, home))
  if (open) return Either.left(`commands may write in \`${open}\`, which holds your home folder and all its settings`)
  const [hidden, located, named] = yield* Effect.all(
    [hiddenPaths(places), controlLocations(places, roots), controlFilesIn(project)],
    { concurrency: "unbounded" },
  )
  const exposed = roots.find((root) => hidden.some((secret) => isInside(root, secret)))
  if (exposed) return Either.left(`commands may write in \`${exposed}\`, which holds untether's private files`)
  if (
    foldersAbove(project).some((folder) => hidden.includes(join(folder, ".git"))) &&
    !named.includes(join(project, ".git"))
  )
    return Either.left("the project's repository also holds untether's private files")
  if (located.includes(project)) return Either.left("the project is itself a folder of settings or hooks")

  const absent: Array<string> = []
  for (const name of [...ENGINE_FILES, ".git"]) {
    const file = yield* Effect.promise(() => lstat(join(project, name)).catch(() => undefined))
    if (file?.isSymbolicLink())
      return Either.left(`\`${name}\` in the project is a link, which a command could replace`)
    if (!file || isPlaceholder(name, file)) absent.push(name)
  }
  const readOnly = outermost([...named, ...located]).filter((path) => !absent.includes(relative(project, path)))
  const between = readOnly.filter((path) => located.includes(path)).flatMap(foldersAbove)
  const pinned = [...new Set(between)].filter((folder) =>
    roots.some((root) => root !== folder && isInside(root, folder)),
  )
  return Either.right({ hidden: outermost(hidden), readOnly, absent, pinned })
})
