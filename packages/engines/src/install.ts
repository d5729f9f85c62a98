import { createHash, randomUUID } from "node:crypto"
import { mkdir, readFile, rename, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { type EngineError, engineError } from "@untether/core"
import { Effect } from "effect"

/**
 * Puts a module of ours in an engine's own folder, and gives its path. Whoever can write there can already run code in
 * that engine, which is not so of a temporary folder. Call it just before each load: it also undoes any change.
 */
export const installModule = (engineFolder: string, source: string): Effect.Effect<string, EngineError> => {
  const folder = join(engineFolder, "untether")
  const path = join(folder, `${createHash("sha256").update(source).digest("hex").slice(0, 12)}.mjs`)
  return Effect.tryPromise({
    try: async () => {
      if ((await readFile(path, "utf8").catch(() => undefined)) === source) return path
      await mkdir(folder, { recursive: true, mode: 0o700 })
      const draft = `${path}.${randomUUID()}`
      await writeFile(draft, source, { mode: 0o400 })
      await rename(draft, path)
      return path
    },
    catch: (error) =>
      engineError(`The module that makes the engine ask could not be written (${error}). Make \`${folder}\` writable.`),
  })
}
