import { type Job, problem, Runs, workspaceFor } from "@untether/bridge/api"
import { type DiffedFile, namesOf, type Restoration, type Snapshot } from "@untether/machine"
import { Array as Arr, Effect, Either } from "effect"
import type { TurnFiles, TurnRecord } from "./records.ts"
import { isUndone, mayHaveChanges, requestFor, whyNoSnapshots } from "./turns.ts"

export const isEmpty = ({ files, skipped }: Restoration) => files.length + skipped.length === 0

/** What undoing a turn would do now, or why it cannot be undone. */
export const planUndo = Effect.fnUntraced(function* (turn: TurnRecord) {
  const { before, after, unsafeReason } = turn
  if (!before || !after) return Either.left(whyNoSnapshots(turn))
  const found = yield* Effect.either((yield* workspaceFor(turn)).planUndo({ before, after }))
  if (Either.isLeft(found)) return found.left.reason === "failed" ? yield* found.left : Either.left(found.left.message)
  return unsafeReason && !isEmpty(found.right)
    ? Either.left(`${unsafeReason}, so undoing it could cost other work. Ask the agent to take its changes back.`)
    : Either.right(found.right)
})

/** Refuses while a run, other than those in `except`, could change these files. */
export const requireQuiet = Effect.fnUntraced(function* (
  { machine, directory }: Pick<Job, "machine" | "directory">,
  paths: ReadonlyArray<string>,
  except: ReadonlyArray<string> = [],
) {
  const working = (yield* Runs).all().filter(({ job, state }) => state !== "queued" && !except.includes(job.id))
  const others = working.flatMap(({ job }) => (job.machine === machine ? job.directory : []))
  if ((yield* (yield* workspaceFor({ machine })).withinReach({ directory, paths, others })).length > 0)
    return yield* problem("A run is working in that directory now. Wait for it or `/cancel` it, then try again.")
})

const byPath = <A extends { readonly path: string }>(items: ReadonlyArray<A>) => [
  ...new Map(items.map((item) => [item.path, item])).values(),
]

/** All that several undos leave alone, as one account. They are given in the order that they run. */
export const leftByAll = (parts: ReadonlyArray<Restoration>): Restoration => ({
  files: [],
  skipped: byPath(parts.flatMap(({ skipped }) => skipped)),
  uncompared: byPath(parts.flatMap(({ uncompared }) => uncompared)),
  holdsPrivateState: parts.some(({ holdsPrivateState }) => holdsPrivateState),
  head: parts.at(-1)?.head,
  staged: [...new Set(parts.flatMap(({ staged }) => staged))],
})

export interface PlannedTurn {
  readonly turnId: string
  /** By the disk as it is now, where the later turns have not been undone yet. */
  readonly plan: Restoration
  readonly changes: ReadonlyArray<DiffedFile>
  /** What something else changed between this turn and the next. */
  readonly changedAfter: ReadonlyArray<string>
}

/**
 * What undoing these turns one by one, newest first, will do. A file that a later turn changed too is undone only if
 * that turn found it as this one left it.
 */
export const foresee = (newestFirst: ReadonlyArray<PlannedTurn>) => {
  /** For each file that has been put back so far: whether it is there now, and whether it then will be. */
  const restored = new Map<string, { is: boolean; willBe: boolean }>()
  const disturbed = new Set<string>()
  const steps: Array<TurnFiles> = []
  const parts: Array<Restoration> = []
  for (const { turnId, plan, changes, changedAfter } of newestFirst) {
    for (const path of changedAfter) if (restored.has(path)) disturbed.add(path)
    const ready = new Map(plan.files.map(({ path, action }) => [path, action]))
    const skipped = new Map(plan.skipped.map(({ path, reason }) => [path, reason]))
    const added = new Set(changes.flatMap(({ path, change }) => (["added", "renamed"].includes(change) ? path : [])))
    const paths: Array<string> = []
    for (const path of new Set([...ready.keys(), ...changes.flatMap(namesOf)])) {
      const later = restored.get(path)
      const action = ready.get(path)
      if (disturbed.has(path)) skipped.set(path, "changed-since")
      else if (later ? (skipped.get(path) ?? "changed-since") === "changed-since" : action) {
        skipped.delete(path)
        restored.set(path, {
          is: later?.is ?? action !== "recreate",
          willBe: action ? action !== "remove" : !added.has(path),
        })
        paths.push(path)
        continue
      }
      if (later) disturbed.add(path)
    }
    if (paths.length > 0) steps.unshift({ turnId, paths })
    parts.push({ ...plan, skipped: Array.from(skipped, ([path, reason]) => ({ path, reason })) })
  }
  const files = [...restored]
    .filter(([, { is, willBe }]) => is || willBe)
    .map(([path, { is, willBe }]) => ({ path, action: willBe ? (is ? "revert" : "recreate") : "remove" }) as const)
    .sort((one, other) => (one.path < other.path ? -1 : 1))
  return { steps, plan: { ...leftByAll(parts), files } satisfies Restoration }
}

/** Plans the undo of several turns of one directory, given oldest first. `stuck` holds those that cannot be undone. */
export const planUndoOfAll = Effect.fnUntraced(function* (turns: ReadonlyArray<TurnRecord>) {
  const planned: Array<PlannedTurn> = []
  const stuck: Array<{ readonly title: string; readonly why: string }> = []
  let next: Snapshot | undefined
  for (const turn of Arr.reverse(turns).filter((each) => mayHaveChanges(each) && !isUndone(each))) {
    const plan = yield* planUndo(turn)
    if (Either.isLeft(plan)) stuck.unshift({ title: turn.title, why: plan.left })
    if (Either.isLeft(plan) || turn.unsafeReason) continue
    const workspace = yield* workspaceFor(turn)
    const snapshots = yield* requestFor(turn)
    const between = next ? yield* workspace.changes({ before: snapshots.after, after: next }) : []
    const changes = yield* workspace.changes(snapshots)
    planned.push({ turnId: turn.id, plan: plan.right, changes, changedAfter: between.flatMap(namesOf) })
    next = snapshots.before
  }
  return { ...foresee(planned), stuck }
})
export type UndoOfAll = Effect.Effect.Success<ReturnType<typeof planUndoOfAll>>
