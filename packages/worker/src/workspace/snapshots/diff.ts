import { join } from "node:path"
import { Diff, type DiffedFile, type DiffOptions, namesOf, type TurnSnapshots, type Unseen } from "@untether/machine"
import { Effect } from "effect"
import { denyingRule } from "../files/guard.ts"
import { gitIn } from "../git.ts"
import { scratchCopy } from "../scratch.ts"
import { statsOf } from "../stats.ts"
import { halvesOf, type RawChange, summarise } from "./changes.ts"
import { type Comparison, compare } from "./compare.ts"
import { readManifests } from "./manifest.ts"
import { filtersOf, patchOf, wantedInPatch } from "./patch.ts"
import type { Sealed } from "./private.ts"
import type { Store } from "./store.ts"

export const byPath = (one: { readonly path: string }, other: { readonly path: string }) =>
  one.path < other.path ? -1 : 1

export const diffedFile = ({ path, renamedFrom, before, after, lines }: RawChange): DiffedFile =>
  renamedFrom === undefined
    ? { path, change: before ? (after ? "modified" : "deleted") : "added", lines }
    : { path, change: "renamed", renamedFrom, lines }

export const unseenIn = (
  { directory }: Store,
  turn: TurnSnapshots,
  { uncompared }: Comparison,
  sealed: Sealed,
): Unseen =>
  // A turn that ran no tool has one snapshot for both ends.
  turn.before.id === turn.after.id
    ? { uncompared: [] }
    : {
        uncompared: uncompared.toSorted((one, other) => +other.changed - +one.changed || byPath(one, other)),
        holdsPrivateState: sealed.paths.some((path) => statsOf(directory, path)) || undefined,
      }

export const changesOf = Effect.fnUntraced(function* (store: Store, turn: TurnSnapshots, sealed: Sealed) {
  const range = [turn.before.tree, turn.after.tree]
  const [manifests, summary] = yield* Effect.all(
    [readManifests(store, turn), Effect.either(summarise(store.git, range))],
    {
      concurrency: 2,
    },
  )
  const paired = yield* summary
  const comparison = compare(manifests, sealed)
  const isStored = (change: RawChange) => halvesOf(change).every((half) => comparison.judge(half) === "stored")
  // A file that only came into view, or went out of it, is no half of a rename, however alike the two are.
  const mispaired = new Set(paired.flatMap((each) => (each.renamedFrom && !isStored(each) ? namesOf(each) : [])))
  const unpaired = mispaired.size > 0 ? yield* summarise(store.git, ["--no-renames", ...range]) : []
  const changes = [
    ...paired.filter(({ path }) => !mispaired.has(path)),
    ...unpaired.filter(({ path }) => mispaired.has(path)),
  ]
  const stored = changes.filter(isStored)
  const unrecorded = new Set([
    ...comparison.unrecorded,
    ...changes.flatMap((each) => (!isStored(each) && comparison.judge(each) === "unrecorded" ? each.path : [])),
  ])
  const files = [
    ...stored.map(diffedFile),
    ...Array.from(unrecorded, (path): DiffedFile => ({ path, change: "unrecorded" })),
  ]
  return { stored, comparison, files: files.sort(byPath) }
})

export const diffOf = Effect.fnUntraced(function* (
  store: Store,
  turn: TurnSnapshots,
  sealed: Sealed,
  options: DiffOptions,
) {
  const { stored, comparison, files } = yield* changesOf(store, turn, sealed)
  const { git } = yield* scratchCopy(store.git, join(store.folder, "objects"))
  // A filter may be what encrypts a file for its commits. The turn may have changed which files have one.
  const names = stored.flatMap(namesOf)
  const filtersIn = (tree: string) => Effect.zipRight(git(["read-tree", tree]), filtersOf(git, names, "--cached"))
  const lookups = [filtersOf(gitIn(store.directory), names), filtersIn(turn.before.tree), filtersIn(turn.after.tree)]
  const filters = names.length > 0 ? yield* Effect.all(lookups) : []
  const denied = denyingRule(options.denyGlobs)
  const isSecret = (path: string) => denied(path) || comparison.isIgnored(path) || filters.some((one) => one.has(path))
  const hidden = new Set(stored.filter((change) => namesOf(change).some(isSecret)))
  const shown = stored.filter((change) => !hidden.has(change))
  return Diff.make({
    files,
    ...(yield* patchOf(git, wantedInPatch(shown, options), { after: "objects" })),
    withheld: Array.from(hidden, ({ path }) => path),
    ...unseenIn(store, turn, comparison, sealed),
  })
}, Effect.scoped)
