import { createHash } from "node:crypto"
import { mkdir, readFile } from "node:fs/promises"
import { join } from "node:path"
import { type EngineError, engineError, writeWhole } from "@untether/core"
import { Effect } from "effect"

/**
 * Puts a file of ours in an engine's own folder, named by its content, and returns its path. Whoever can write there can
 * already run code in that engine, unlike with a temporary folder. Call it just before each use: it undoes any change.
 */
export const installFile = (
  engineFolder: string,
  content: string,
  extension: `.${string}`,
  mode = 0o400,
): Effect.Effect<string, EngineError> => {
  const folder = join(engineFolder, "untether")
  const path = join(folder, `${createHash("sha256").update(content).digest("hex").slice(0, 12)}${extension}`)
  return Effect.tryPromise({
    try: async () => {
      if ((await readFile(path, "utf8").catch(() => undefined)) === content) return path
      await mkdir(folder, { recursive: true, mode: 0o700 })
      await writeWhole(path, content, { mode })
      return path
    },
    catch: (error) =>
      engineError(
        `A file that untether needs in order to control the engine could not be written (${error}). Make \`${folder}\` writable.`,
      ),
  })
}
