import { existsSync } from "node:fs"
import { join } from "node:path"
import { realLocation } from "@untether/core"
import { Diff, type DiffedFile, type DiffOptions, namesOf, type WorkspaceError } from "@untether/machine"
import { Array as Arr, Effect } from "effect"
import { denyingRule } from "../files/guard.ts"
import { fields, type Git, gitIn, gitPath, line, NO_FETCHING, pathInRow, terminated, withOptions } from "../git.ts"
import { prefixOf } from "../repository.ts"
import { copyIndex, scratchCopy } from "../scratch.ts"
import { statsOf } from "../stats.ts"
import { GITLINK, type RawChange, summarise } from "./changes.ts"
import { byPath, diffedFile } from "./diff.ts"
import { headOf } from "./head.ts"
import { LARGEST_FILE } from "./listing.ts"
import { filtersOf, patchOf, wantedInPatch } from "./patch.ts"
import { type PrivateState, sealedIn } from "./private.ts"

/** The filters that the repository itself defines, which an agent may have written. The user's global ones may run. */
const localFilters = Effect.fnUntraced(function* (git: Git) {
  const found = yield* git(["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."], {
    accept: [1],
  })
  const local = Arr.chunksOf(fields(found), 2).filter(([scope]) => scope !== "global" && scope !== "system")
  return new Set(local.map(([, key = ""]) => key.slice("filter.".length, key.lastIndexOf("."))))
})

/** Git on a copy of the user's index, running nothing that the repository names. */
const readOnlyGit = Effect.fnUntraced(function* (root: string) {
  const plain = gitIn(root)
  const [original, objects, disabled] = yield* Effect.all(
    [gitPath(plain, "index"), gitPath(plain, "objects"), localFilters(plain)],
    { concurrency: "unbounded" },
  )
  const { git, index } = yield* scratchCopy(plain, objects)
  yield* copyIndex(original, index)
  const off = [...disabled].flatMap((name) => ["clean", "process", "required"].map((key) => `filter.${name}.${key}`))
  const config = {
    ...Object.fromEntries(off.map((key) => [key, ""])),
    "core.quotePath": "false",
    "core.bigFileThreshold": String(LARGEST_FILE),
    "diff.autoRefreshIndex": "true",
  }
  return { git: withOptions(git, { env: NO_FETCHING, config }), disabled }
})

/** The paths that `git commit` would change now. */
export const stagedIn = Effect.fnUntraced(function* (git: Git, commit: string | undefined) {
  const names = commit ? ["diff-index", "--cached", "--name-only", "--relative", commit] : ["ls-files"]
  return fields(yield* git([...names, "-z", "--"]))
})

/**
 * All that `git status` would list, or all that differs from the commit `since`. Git would look into submodules by
 * itself, but would run their filters.
 */
export const statusOf = Effect.fnUntraced(function* (root: string, since?: string) {
  const { git, disabled } = yield* readOnlyGit(root)
  const empty = (type: string) => Effect.map(git(["hash-object", "-w", "-t", type, "--stdin"]), line)
  const commit = since ?? (yield* headOf(root)).commit
  const { untracked, tracked, staged, prefix, blob } = yield* Effect.all(
    {
      untracked: Effect.map(git(["ls-files", "-z", "--others", "--exclude-standard"]), fields),
      tracked: Effect.map(git(["ls-files", "-z", "--stage"]), fields),
      staged: stagedIn(git, commit),
      prefix: prefixOf(git),
      blob: empty("blob"),
    },
    { concurrency: "unbounded" },
  )
  const submodules = tracked.filter((row) => row.startsWith(GITLINK)).map(pathInRow)

  // Codex's sandbox may have its own empty files at the root just now, which `statsOf` passes over.
  const present = untracked.filter((path) => path.includes("/") || statsOf(root, path))
  const [loose, nested] = Arr.partition(present, (path) => path.endsWith("/"))
  // Placeholders make git read untracked files from the disk without storing them.
  const placeholders = loose.map((path) => `100644 ${blob}\t${prefix}${path}`)
  yield* git(["update-index", "-z", "--add", "--replace", "--index-info"], { input: terminated(placeholders) })
  const from = commit ?? (yield* empty("tree"))
  const all = yield* summarise(git, [from])
  const filters = yield* filtersOf(git, all.flatMap(namesOf))

  // Without its filter, a file that was merely touched would look changed.
  const needsFilter = ({ path, renamedFrom, before, after }: RawChange) =>
    !renamedFrom && before?.mode === after?.mode && disabled.has(filters.get(path) ?? "")
  const isStaged = new Set(staged)
  const [changes, unknown] = Arr.partition(all, (change) => needsFilter(change) && !isStaged.has(change.path))
  const listed = new Set(all.flatMap(namesOf))
  const dirty = yield* Effect.filter(submodules, (path) =>
    listed.has(path) ? Effect.succeed(false) : isDirty(join(root, path)),
  )
  const others = [
    ...staged.flatMap((path): DiffedFile | [] => (listed.has(path) ? [] : { path, change: "staged" })),
    ...[...nested, ...dirty.map((path) => `${path}/`)].map((path): DiffedFile => ({ path, change: "repository" })),
  ]
  return { git, from, prefix, changes, others, filters, submodules, unknown: unknown.map(({ path }) => path) }
})
export type Status = Effect.Effect.Success<ReturnType<typeof statusOf>>

/** A submodule that cannot be read counts as changed, so that it is named. */
const isDirty = (folder: string): Effect.Effect<boolean, WorkspaceError> =>
  existsSync(join(folder, ".git"))
    ? Effect.scoped(statusOf(folder)).pipe(
        Effect.map(({ changes, others, unknown }) => changes.length + others.length + unknown.length > 0),
        Effect.orElseSucceed(() => true),
      )
    : Effect.succeed(false)

/** Staged, unstaged and untracked work against `HEAD`, or against the commit `since`. */
export const uncommitted = Effect.fnUntraced(function* (
  root: string,
  options: DiffOptions,
  privateState: PrivateState,
  since?: string,
) {
  const { git, prefix, changes, others, filters, unknown } = yield* statusOf(root, since)
  const sealed = yield* sealedIn(yield* realLocation(root), privateState)
  const denied = denyingRule(options.denyGlobs)
  const isSecret = (path: string) => denied(path) !== undefined || sealed.covers(path) || filters.has(path)
  const [shown, hidden] = Arr.partition(changes, (change) => namesOf(change).some(isSecret))
  // A repository above may ignore the whole directory.
  const ignored = prefix !== "" && line(yield* git(["check-ignore", "--no-index", "."], { accept: [1] })) !== ""
  return Diff.make({
    files: [...changes.map(diffedFile), ...others].sort(byPath),
    ...(yield* patchOf(git, wantedInPatch(shown, options), { after: "disk", prefix })),
    withheld: hidden.map(({ path }) => path),
    uncompared: [...(ignored ? ["./"] : []), ...unknown].map((path) => ({ path, changed: false })),
  })
}, Effect.scoped)
