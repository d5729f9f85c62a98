import { execFile } from "node:child_process"
import { existsSync } from "node:fs"
import { mkdir, readdir, writeFile } from "node:fs/promises"
import { devNull } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { type EngineError, engineError } from "@untether/core"
import { Effect } from "effect"

export const SOURCE = "median.mjs"
export const TEST = "median.test.mjs"
export const BUG = "  const sorted = [...numbers].sort()"

const FILES = {
  "README.md": "# median\n\nA scratch project for untether's demo. Run its test with `node --test`.\n",
  [SOURCE]: `export function median(numbers) {
${BUG}
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
}
`,
  [TEST]: `import assert from "node:assert/strict"
import test from "node:test"
import { median } from "./${SOURCE}"

test("finds the middle number", () => assert.equal(median([10, 2, 9]), 9))
`,
}

/** Inside `.git`, where no clone or checkout can put it. */
const markOf = (folder: string) => join(folder, ".git", "untether-demo")

export const isDemoRepository = (folder: string) => Effect.sync(() => existsSync(markOf(folder)))

const create = async (folder: string) => {
  await mkdir(folder, { recursive: true })
  if ((await readdir(folder)).length > 0) throw new Error("it is not empty")
  // The user's hooks, signing key and GIT_DIR have no part in this commit.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" }
  const git = (...args: Array<string>) => promisify(execFile)("git", args, { cwd: folder, env })
  await git("init", "--initial-branch=main")
  for (const [name, text] of Object.entries(FILES)) await writeFile(join(folder, name), text)
  await git("add", ".")
  await git("-c", "user.name=untether", "-c", "user.email=demo@untether.invalid", "commit", "-m", "Add median")
  await writeFile(markOf(folder), "")
}

/** Makes a tiny git project with one bug, in a new or empty folder. One made earlier is left as it is. */
export const makeDemoRepository = (folder: string): Effect.Effect<void, EngineError> =>
  Effect.tryPromise({
    try: () => create(folder),
    catch: (error) =>
      engineError(
        `The demo project could not be made in \`${folder}\` (${error}). It needs \`git\` and an empty folder.`,
      ),
  }).pipe(Effect.unlessEffect(isDemoRepository(folder)), Effect.asVoid)
