import { cp, mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Array as Arr, Effect } from "effect"
import { onDisk, unlessAbsent } from "../error.ts"
import type { Fence } from "../files/guard.ts"
import { fields, type Git, gitIn, gitPath, line, terminated } from "../git.ts"
import { summarise, withPatch } from "./diff.ts"
import { LARGEST_FILE } from "./take.ts"

/** Settings that switch off the filters that the repository itself defines. The user's global ones, such as LFS, stay. */
const withoutLocalFilters = Effect.fnUntraced(function* (git: Git) {
  const found = yield* git(["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."], {
    accept: [1],
  })
  const local = Arr.chunksOf(fields(found), 2).filter(([scope]) => scope !== "global" && scope !== "system")
  const drivers = local.map(([, key = ""]) => key.slice(0, key.lastIndexOf(".")))
  return Object.fromEntries(
    drivers.flatMap((driver) => ["clean", "process", "required"].map((key) => [`${driver}.${key}`, ""])),
  )
})

/** Staged, unstaged and untracked work against `HEAD`, as git itself sees it, through a copy of the user's index. */
export const uncommitted = Effect.fnUntraced(function* ({ root, denyGlobs }: Omit<Fence, "sealed">) {
  const plain = gitIn(root)
  const original = yield* gitPath(plain, "index")
  const scratch = yield* Effect.acquireRelease(
    onDisk(tmpdir(), () => mkdtemp(join(tmpdir(), "untether-"))),
    (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true })),
  )
  const index = join(scratch, "index")
  // Git tells by the index's own time which files it cannot judge by theirs.
  yield* onDisk(original, () =>
    cp(original, index, { preserveTimestamps: true, dereference: true }).catch(unlessAbsent),
  )
  const git = gitIn(root, {
    // Allowing no protocol keeps a partial clone from fetching, which can run a configured command.
    env: { GIT_INDEX_FILE: index, GIT_ALLOW_PROTOCOL: "" },
    config: {
      ...(yield* withoutLocalFilters(plain)),
      "core.splitIndex": "false",
      "core.quotePath": "false",
      "core.bigFileThreshold": String(LARGEST_FILE),
      "diff.autoRefreshIndex": "true",
    },
  })
  const empty = (type: string) => Effect.map(git(["hash-object", "-t", type, "--stdin"]), line)
  const head = line(yield* git(["rev-parse", "--quiet", "--verify", "HEAD"], { accept: [1] }))
  const range = [head || (yield* empty("tree"))]

  // Placeholders make git read untracked files from the disk without storing them.
  const blob = yield* empty("blob")
  const untracked = fields(yield* git(["ls-files", "-z", "--others", "--exclude-standard", "--full-name"]))
  const placeholders = untracked.filter((path) => !path.endsWith("/")).map((path) => `100644 ${blob}\t${path}`)
  yield* git(["update-index", "-z", "--add", "--replace", "--index-info"], { input: terminated(placeholders) })
  return yield* withPatch(git, range, yield* summarise(git, range), denyGlobs)
}, Effect.scoped)
