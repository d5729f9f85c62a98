import { Effect, Schema } from "effect"
import { workspaceError } from "../error.ts"
import { denyingRule } from "../files/guard.ts"
import { fields, type Git } from "../git.ts"
import { recall, Snapshot, type Store } from "./store.ts"

const LONGEST_PATCH = 5 * 2 ** 20
/** They are named on a command line, which has a limit. */
const MOST_WITHHELD = 2000

export const Turn = Schema.Struct({ before: Snapshot, after: Snapshot })
export type Turn = typeof Turn.Type

export const FileChange = Schema.Struct({
  path: Schema.String,
  /** `unrecorded`: one snapshot lacks it, because it was then ignored, too large or in a nested repository. */
  change: Schema.Literal("added", "modified", "deleted", "renamed", "unrecorded"),
  renamedFrom: Schema.optional(Schema.String),
  /** Counts of lines; absent for binary and unrecorded files. */
  lines: Schema.optional(Schema.Struct({ added: Schema.Number, removed: Schema.Number })),
})
export type FileChange = typeof FileChange.Type

export const Diff = Schema.Struct({
  files: Schema.Array(FileChange),
  patch: Schema.String,
  /** The patch stops early, at 5 MB. */
  truncated: Schema.Boolean,
  /** Changed files that the patch leaves out, being denied or unrecorded. */
  withheld: Schema.Array(Schema.String),
})
export type Diff = typeof Diff.Type

/** One side of a change, as git stores it. */
export interface Version {
  readonly mode: string
  readonly hash: string
}

export interface RawChange {
  readonly path: string
  readonly renamedFrom?: string | undefined
  readonly before: Version | undefined
  readonly after: Version | undefined
}

const version = (mode = "", hash = "") => (mode === "000000" ? undefined : { mode, hash })

/** Reads `--raw -z` records, then the `--numstat` ones that follow them, if any. */
export const parseChanges = (output: Buffer) => {
  const rest = fields(output).reverse()
  const next = () => rest.pop() ?? ""
  const changes: Array<RawChange> = []
  while (rest.at(-1)?.startsWith(":")) {
    const [oldMode, newMode, oldHash, newHash, status] = next().slice(1).split(" ")
    const renamedFrom = status?.startsWith("R") ? next() : undefined
    changes.push({ path: next(), renamedFrom, before: version(oldMode, oldHash), after: version(newMode, newHash) })
  }
  const counts = new Map<string, FileChange["lines"]>()
  while (rest.length > 0) {
    const [added, removed, ...name] = next().split("\t")
    const path = name.join("\t") || (next() && next())
    if (added !== "-") counts.set(path, { added: Number(added), removed: Number(removed) })
  }
  return { changes, counts }
}

/** `git diff` with nothing left to the user's settings, and no program run but git. */
const DIFF = [
  ...["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--relative"],
  ...["--submodule=short", "--ignore-submodules=dirty", "--src-prefix=a/", "--dst-prefix=b/"],
]

export const summarise = Effect.fnUntraced(function* (git: Git, range: ReadonlyArray<string>) {
  const { changes, counts } = parseChanges(yield* git([...DIFF, "--raw", "--numstat", "-z", ...range, "--"]))
  return changes.map(({ path, renamedFrom, before, after }): FileChange => {
    const lines = counts.get(path)
    if (renamedFrom !== undefined) return { path, change: "renamed", renamedFrom, lines }
    return { path, change: before ? (after ? "modified" : "deleted") : "added", lines }
  })
})

export const withPatch = Effect.fnUntraced(function* (
  git: Git,
  range: ReadonlyArray<string>,
  files: ReadonlyArray<FileChange>,
  denyGlobs: ReadonlyArray<string>,
) {
  const denied = denyingRule(denyGlobs)
  const names = ({ path, renamedFrom }: FileChange) => (renamedFrom === undefined ? [path] : [path, renamedFrom])
  const hidden = files.filter((file) => file.change === "unrecorded" || names(file).some(denied))
  if (hidden.length > MOST_WITHHELD)
    return yield* workspaceError("too-large", "Too many files changed to show here. Use `git diff` in a terminal.")
  const excluded = hidden.flatMap(names).map((path) => `:(exclude,literal)${path}`)
  const patch = yield* git([...DIFF, ...range, "--", ...excluded], { mostBytes: LONGEST_PATCH })
  const truncated = patch.length > LONGEST_PATCH
  return Diff.make({
    files,
    patch: patch.toString("utf8", 0, truncated ? patch.lastIndexOf("\n", LONGEST_PATCH) + 1 : patch.length),
    truncated,
    withheld: hidden.map(({ path }) => path),
  })
})

export const changesOf = Effect.fnUntraced(function* (store: Store, { before, after }: Turn) {
  if (before.tree === after.tree) return []
  const [first, last] = yield* Effect.all([recall(store, before), recall(store, after)])
  const isUnrecorded = ({ path, change, renamedFrom }: FileChange) => {
    if (renamedFrom !== undefined) return last.missed(renamedFrom) || first.missed(path)
    return change === "deleted" ? last.missed(path) : change === "added" && first.missed(path)
  }
  const paired = yield* summarise(store.git, [before.tree, after.tree])
  // A file that only came into view, or went out of it, is no half of a rename, however alike the two are.
  const mispaired = paired.some((file) => file.change === "renamed" && isUnrecorded(file))
  const files = mispaired ? yield* summarise(store.git, ["--no-renames", before.tree, after.tree]) : paired
  return files.map((file): FileChange => (isUnrecorded(file) ? { path: file.path, change: "unrecorded" } : file))
})

export const diffOf = Effect.fnUntraced(function* (store: Store, turn: Turn, denyGlobs: ReadonlyArray<string>) {
  const files = yield* changesOf(store, turn)
  if (files.length === 0) return Diff.make({ files, patch: "", truncated: false, withheld: [] })
  return yield* withPatch(store.git, [turn.before.tree, turn.after.tree], files, denyGlobs)
})
