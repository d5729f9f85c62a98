import type { DiffOptions } from "@untether/machine"
import { Effect } from "effect"
import { changedPaths } from "../snapshots/changes.ts"
import type { PrivateState } from "../snapshots/private.ts"
import { uncommitted } from "../snapshots/uncommitted.ts"
import { baseOf, forkPoint } from "./base.ts"
import { outsideOf, uncommittedOutside } from "./changes.ts"
import { type Checkout, refuse } from "./checkout.ts"

/** On the base itself, that is all that its remote lacks. */
const startOf = Effect.fnUntraced(function* (checkout: Checkout) {
  const { git, head } = checkout
  const base = yield* baseOf(checkout)
  if (!base || !head.commit) return undefined
  const isOwn = base.isBranch && base.name === head.branch
  const { remote } = base
  const other = isOwn ? remote && { name: `${remote.name}/${base.name}`, commits: [remote.commit] } : base
  if (!other) return undefined
  const commit = yield* forkPoint(git, head.commit, other.commits)
  return commit
    ? { name: other.name, commit }
    : yield* refuse(`This branch shares no history with \`${other.name}\`. \`/diff all\` shows what is uncommitted.`)
})

export const branchDiff = Effect.fnUntraced(function* (
  checkout: Checkout,
  options: DiffOptions,
  privateState: PrivateState,
) {
  const { git, directory, top } = checkout
  const start = yield* startOf(checkout)
  const diff = yield* uncommitted(directory, options, privateState, start?.commit)
  // A merge takes the whole branch, whichever folder the project is.
  const committed = start && directory !== top ? yield* changedPaths(git, [start.commit, "HEAD"]) : []
  const outside = new Set([...outsideOf(checkout, committed), ...(yield* uncommittedOutside(checkout))])
  const uncompared = [...Array.from(outside, (path) => ({ path, changed: true })), ...diff.uncompared]
  return { ...diff, uncompared, since: start?.name }
})
