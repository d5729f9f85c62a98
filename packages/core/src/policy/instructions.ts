// Engines send instruction files to the model with no tool call, and any agent may edit those.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { Effect } from "effect"
import { existing, statIfThere } from "../disk.ts"
import { engineError } from "../failure.ts"
import { foldersAbove, isInside, pathFrom } from "../paths.ts"
import { type Bounds, namesOf, type Places, placesOf } from "./bounds.ts"
import { credentialsOf } from "./credentials.ts"
import { reachesPrivate } from "./private-paths.ts"

const INSTRUCTION_FILES = [
  ...["AGENTS.md", "AGENTS.MD", "AGENTS.override.md", "CONTEXT.md", "GEMINI.md"],
  ...["CLAUDE.md", "CLAUDE.MD", "CLAUDE.local.md", ".claude/CLAUDE.md"],
]
const LARGEST_FILE = 2 ** 20
const MOST_FILES = 200

const importsOf = (text: string) =>
  [...text.matchAll(/(?:^|\s)@((?:\\ |[^\s#])+)/g)].map(([, path = ""]) => path.replaceAll("\\ ", " "))

/** Each path under all its names, with every folder above it. */
const foldersOnTheWay = (paths: ReadonlyArray<string>) =>
  Effect.map(Effect.forEach(paths, namesOf), (names) => [
    ...new Set(names.flat().flatMap((name) => [name, ...foldersAbove(name)])),
  ])

/** Synchronous, because each turn and call waits for dozens of these, and nearly none exists. */
const instructionsIn = (folders: ReadonlyArray<string>) =>
  folders.filter(existsSync).flatMap((folder) => INSTRUCTION_FILES.map((name) => join(folder, name)).filter(existsSync))

/** The first of these files, or of those that they import, that links to a private path or imports one with `@path`. */
const firstLeak = Effect.fnUntraced(function* (files: ReadonlyArray<string>, places: Places) {
  const queue = files.map((path) => ({ path, from: path }))
  for (const { path, from } of queue) {
    if (yield* reachesPrivate(path, places)) return from
    const file = yield* statIfThere(path)
    if (!file?.isFile() || file.size > LARGEST_FILE || queue.length > MOST_FILES) continue
    const text = yield* Effect.promise(() => readFile(path, "utf8").catch(() => ""))
    for (const next of yield* existing(importsOf(text).map((given) => pathFrom(dirname(path), given, places.home))))
      if (!queue.some((seen) => seen.path === next)) queue.push({ path: next, from: path })
  }
})

/** Stops a run if the instructions that an engine loads at the start, from the project and above it, would leak. */
export const checkInstructions = Effect.fnUntraced(function* (bounds: Bounds) {
  if (bounds.guarded.length === 0 && bounds.level !== "sandbox") return
  const files = instructionsIn(yield* foldersOnTheWay([bounds.cwd]))
  if (files.length === 0) return
  const places = yield* placesOf(bounds)
  const kept = [
    ["untether's private files", places.privatePaths],
    ["files that the sandbox hides", yield* credentialsOf(bounds, places)],
  ] as const
  for (const [what, privatePaths] of kept) {
    const leak = privatePaths.length > 0 ? yield* firstLeak(files, { ...places, privatePaths }) : undefined
    if (leak === undefined) continue
    const message = `\`${leak}\` leads to ${what}, which the agent would send to its model. Remove that link or \`@\` import, then try again.`
    return yield* engineError(message)
  }
})

/** Engines load a subfolder's instructions when a tool first touches a path in it. Gives the file that would leak. */
export const leakOnTheWayTo = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, places: Places) {
  if (places.privatePaths.length === 0) return undefined
  const folders = (yield* foldersOnTheWay(paths)).filter((folder) => !isInside(folder, places.project))
  return yield* firstLeak(instructionsIn(folders), places)
})
