import { readFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { Effect } from "effect"
import { existing, statIfThere } from "../disk.ts"
import { EngineError } from "../failure.ts"
import { pathFrom } from "../paths.ts"
import { type Bounds, placesOf } from "./bounds.ts"
import { reachesPrivate } from "./private-paths.ts"

const INSTRUCTION_FILES = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"]
const LARGEST_FILE = 2 ** 20
const MOST_FILES = 200

const importsOf = (text: string) =>
  [...text.matchAll(/(?:^|\s)@((?:\\ |[^\s#])+)/g)].map(([, path = ""]) => path.replaceAll("\\ ", " "))

/**
 * Engines send a project's instruction files to the model with no tool call, and any agent may edit those. So one that
 * links to a private path, or pulls one in with `@path`, must stop the run.
 */
export const checkInstructions = Effect.fnUntraced(function* (bounds: Omit<Bounds, "level">) {
  if (bounds.guarded.length === 0) return
  const queue = (yield* existing(INSTRUCTION_FILES.map((name) => join(bounds.cwd, name)))).map((path) => ({
    path,
    from: path,
  }))
  if (queue.length === 0) return
  const places = yield* placesOf(bounds)
  for (const { path, from } of queue) {
    if (yield* reachesPrivate(path, places)) {
      const message = `\`${from}\` leads to untether's private files, which the agent would send to its model. Remove that link or \`@\` import, then try again.`
      return yield* new EngineError({ kind: "other", message })
    }
    const file = yield* statIfThere(path)
    if (!file?.isFile() || file.size > LARGEST_FILE || queue.length > MOST_FILES) continue
    const text = yield* Effect.promise(() => readFile(path, "utf8").catch(() => ""))
    for (const next of yield* existing(importsOf(text).map((given) => pathFrom(dirname(path), given, places.home))))
      if (!queue.some((seen) => seen.path === next)) queue.push({ path: next, from: path })
  }
})
