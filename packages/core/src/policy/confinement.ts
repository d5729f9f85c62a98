// The policy as lists of paths, for a sandbox to enforce.
import { readFile } from "node:fs/promises"
import { dirname, join, relative } from "node:path"
import { Effect, Either } from "effect"
import { entriesOf, existing, realLocation } from "../disk.ts"
import { foldersAbove, isInside } from "../paths.ts"
import { type Bounds, type Places, placesOf } from "./bounds.ts"
import { CONTROL_NAMES, controlLocations, ENGINE_FILES } from "./control-files.ts"
import { credentialsOf } from "./credentials.ts"
import { kindAt } from "./placeholders.ts"

/** Every path is a real location. */
export interface Confinement {
  readonly project: string
  readonly home: string
  /** Where else commands may write. */
  readonly writable: ReadonlyArray<string>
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

/** These take effect with no step of the user's. */
const MOST_DANGEROUS = [...ENGINE_FILES, ".git"]

const holdsHome = (folder: string) =>
  `commands may write in \`${folder}\`, which holds your home folder and all its settings`
const holdsHidden = (folder: string) => `commands may write in \`${folder}\`, which holds files that must stay private`

const isWorktree = (gitFile: string) =>
  Effect.promise(async () => /\/worktrees\/[^/]+\n?$/.test(await readFile(gitFile, "utf8").catch(() => "")))

/** The control files that exist in the project, nearest first, with the other worktrees in it as a whole. */
const controlFilesIn = Effect.fnUntraced(function* (project: string) {
  const found: Array<string> = []
  const folders = [project]
  let read = 0
  const nested = () => found.filter((path) => dirname(path) !== project).length
  for (const folder of folders) {
    if (read > MOST_ENTRIES_READ || nested() > MOST_NESTED) break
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

/** A folder above the project does not stand for what is in the project, which is opened again beneath it. */
const outermost = (paths: ReadonlyArray<string>, project: string) => {
  const covers = (other: string, path: string) =>
    other !== path && isInside(other, path) && isInside(project, other) === isInside(project, path)
  return [...new Set(paths)].filter((path) => !paths.some((other) => covers(other, path)))
}

/** The private paths that exist, and any repository around one, since its history can hold the config too. */
const hiddenPaths = Effect.fnUntraced(function* ({ privatePaths }: Places) {
  const secrets = yield* Effect.forEach(yield* existing(privatePaths), realLocation)
  const histories = yield* existing(secrets.flatMap(foldersAbove).map((folder) => join(folder, ".git/objects")))
  return [...secrets, ...(yield* Effect.forEach(histories.map(dirname), realLocation))]
})

/**
 * What a sandbox must hide and protect when commands may write in `folders` and the project. Where no lists would
 * do, it gives the reason, as the end of a sentence.
 */
export const confinementOf = Effect.fnUntraced(function* (
  bounds: Bounds,
  folders: ReadonlyArray<string>,
): Effect.fn.Return<Either.Either<Confinement, string>> {
  const places = yield* placesOf(bounds)
  const { project, home } = places
  if (isInside(project, home)) return Either.left(holdsHome(project))
  const writable = [...new Set(yield* Effect.forEach(folders, realLocation))]
  const roots = [project, ...writable]
  const names = bounds.level === "sandbox" ? CONTROL_NAMES : MOST_DANGEROUS
  const [secrets, credentials, located, named, kinds] = yield* Effect.all(
    [
      hiddenPaths(places),
      Effect.flatMap(credentialsOf(bounds, places), Effect.forEach(realLocation)),
      controlLocations(places, roots),
      controlFilesIn(project),
      Effect.forEach(names, (name) => kindAt(project, name)),
    ],
    { concurrency: "unbounded" },
  )
  if (secrets.some((secret) => isInside(project, secret))) return Either.left(holdsHidden(project))
  if (
    foldersAbove(project).some((folder) => secrets.includes(join(folder, ".git"))) &&
    !named.includes(join(project, ".git"))
  )
    return Either.left("the project's repository also holds untether's private files")
  if (credentials.includes(project)) return Either.left("the project is itself a folder that the sandbox hides")
  if (located.includes(project)) return Either.left("the project is itself a folder of settings or hooks")
  const link = names.find((name, at) => kinds[at] === "link" && MOST_DANGEROUS.includes(name))
  if (link) return Either.left(`\`${link}\` in the project is a link, which a command could replace`)

  const absent = names.filter((_, at) => kinds[at] !== "real" && kinds[at] !== "link")
  const readOnly = outermost([...named, ...located], project).filter(
    (path) => !absent.includes(relative(project, path)),
  )
  const between = readOnly.filter((path) => located.includes(path)).flatMap(foldersAbove)
  const pinned = [...new Set(between)].filter((folder) =>
    roots.some((root) => root !== folder && isInside(root, folder)),
  )
  const hidden = outermost([...secrets, ...credentials], project)
  return Either.right({ project, home, writable, hidden, readOnly, absent, pinned })
})

/** For a sandbox that can hide nothing in a folder where commands may write: why they must not write in this one. */
export const exposedIn = ({ home, hidden }: Confinement, folder: string): string | undefined =>
  isInside(folder, home)
    ? holdsHome(folder)
    : hidden.some((path) => isInside(folder, path))
      ? holdsHidden(folder)
      : undefined
