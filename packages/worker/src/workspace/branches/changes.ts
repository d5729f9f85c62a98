import { readFileSync } from "node:fs"
import { join, normalize, relative } from "node:path"
import { isInside } from "@untether/core"
import { type LeftOut, namesOf, type Suspect } from "@untether/machine"
import { Array as Arr, Effect } from "effect"
import { CREDENTIAL, namedLikeSecret } from "../credentials.ts"
import { ask, fields } from "../git.ts"
import { native } from "../names.ts"
import { isLinkedWorktree } from "../repository.ts"
import { DIFF, type RawChange } from "../snapshots/changes.ts"
import { LARGEST_FILE } from "../snapshots/listing.ts"
import { type PrivateState, sealedIn } from "../snapshots/private.ts"
import { type Status, statusOf } from "../snapshots/uncommitted.ts"
import { statsOf } from "../stats.ts"
import type { Checkout } from "./checkout.ts"

export const pathsIn = ({ changes, others, unknown }: Pick<Status, "changes" | "others" | "unknown">) => [
  ...changes.flatMap(namesOf),
  ...others.map(({ path }) => path),
  ...unknown,
]

/** Of these paths from the top, those outside the project's folder, as seen from there. */
export const outsideOf = ({ top, directory }: Checkout, paths: ReadonlyArray<string>) =>
  paths.map((path) => join(top, path)).flatMap((path) => (isInside(directory, path) ? [] : relative(directory, path)))

/** A branch's worktree is all its own, even beyond the project's folder. The rest of a main checkout is not. */
export const uncommittedOutside = (checkout: Checkout) =>
  checkout.top !== checkout.directory && isLinkedWorktree(checkout.top)
    ? Effect.map(Effect.scoped(statusOf(checkout.top)), (status) => outsideOf(checkout, pathsIn(status)))
    : Effect.succeed([])

/** Sorts what is uncommitted into what a commit may take, and what it never does. */
export const sortChanges = Effect.fnUntraced(function* (checkout: Checkout, privateState: PrivateState) {
  const { directory, folder, project } = checkout
  const status = yield* statusOf(directory)
  const sealed = yield* sealedIn(directory, privateState)
  const worktrees = project && isInside(directory, project.worktrees) && relative(directory, project.worktrees)
  const ours = [folder.outbox, worktrees].flatMap((path) => (path ? normalize(`${path}/`) : []))
  const isPrivate = (path: string) => sealed.covers(path) || ours.some((each) => path.startsWith(each))
  const [changes, hidden] = Arr.partition(status.changes, (change) => namesOf(change).some(isPrivate))
  const leftOut: ReadonlyArray<LeftOut> = [
    ...hidden.map(({ path }): LeftOut => ({ path, reason: "private" })),
    ...status.others.flatMap(({ path, change }): LeftOut | [] =>
      isPrivate(path) || isLinkedWorktree(join(directory, path))
        ? []
        : { path, reason: change === "staged" ? "staged" : "repository" },
    ),
    ...(yield* uncommittedOutside(checkout)).map((path): LeftOut => ({ path, reason: "outside" })),
  ]
  const uncertain = status.unknown.filter((path) => !isPrivate(path))
  const count = changes.length + uncertain.length + leftOut.length - hidden.length
  return { status, changes, uncertain, leftOut, count }
})

export const countUncommitted = (checkout: Checkout, privateState: PrivateState) =>
  Effect.map(Effect.scoped(sortChanges(checkout, privateState)), ({ count }) => count)

const holdsCredential = (directory: string, path: string) => {
  const stats = statsOf(directory, path)
  const readable = stats?.isFile() && stats.size <= LARGEST_FILE
  return readable && new RegExp(CREDENTIAL).test(readFileSync(native(join(directory, path)), "latin1"))
}

/** The changes that may put a secret into a commit. */
export const suspectsAmong = Effect.fnUntraced(function* (
  checkout: Checkout,
  { git, from, filters }: Status,
  changes: ReadonlyArray<RawChange>,
) {
  const touched = new Set(fields(yield* git([...DIFF, "--name-only", "-z", `-G${CREDENTIAL}`, from, "--"])))
  const defined = yield* ask(checkout.git, "config", "--name-only", "--get-regexp", "^filter\\..*\\.(clean|process)$")
  const isDefined = (filter: string) => defined.includes(`filter.${filter}.`)
  const named = namedLikeSecret(checkout.folder.denyGlobs)
  return changes.flatMap((change): Suspect | [] => {
    const { path, after } = change
    const filter = filters.get(path)
    if (!after) return []
    // Git passes over a filter that is not set up, and commits as plain text what it would have encrypted.
    if (filter !== undefined && !isDefined(filter)) return { path, reason: "no-filter" }
    // A file that is already kept through its filter is there on purpose, and usually encrypted.
    if (filter !== undefined && change.before) return []
    if (namesOf(change).some(named)) return { path, reason: "name" }
    return touched.has(path) && holdsCredential(checkout.directory, path) ? { path, reason: "content" } : []
  })
})
