import { parse } from "node:path"
import { setImmediate } from "node:timers/promises"
import type { SkipReason, TurnSnapshots } from "@untether/machine"
import { Array as Arr, Effect } from "effect"
import { statsOf } from "../stats.ts"
import { halvesOf, parseChanges } from "./changes.ts"
import { compare } from "./compare.ts"
import { folderSteps } from "./folders.ts"
import { type Entry, readManifests } from "./manifest.ts"
import type { Sealed } from "./private.ts"
import { type Finding, inspect, type Step } from "./put-back.ts"
import type { Store } from "./store.ts"

export type Way = "undo" | "redo"

export type Outcome = readonly [Step, Finding | SkipReason]

export const ready = (outcomes: ReadonlyArray<Outcome>) =>
  outcomes.flatMap(([step, outcome]) => (outcome === "ready" ? [step] : []))

const FILES_AT_ONCE = 8

/** One file's trouble must not stop the rest. Other work runs between files. */
export const each = <S extends Step>(steps: ReadonlyArray<S>, act: (step: S) => Finding | Promise<Finding>) =>
  Effect.forEach(
    steps,
    (step) =>
      Effect.tryPromise(() => setImmediate(step).then(act)).pipe(
        Effect.tapError((error) => Effect.logWarning(`Could not restore ${step.path}`, error.cause)),
        Effect.orElseSucceed(() => "failed" as const),
        Effect.map((outcome): Outcome => [step, outcome]),
      ),
    { concurrency: FILES_AT_ONCE },
  )

const isOpenDatabase = (directory: string, path: string) => {
  const database = path.replace(/-(wal|shm|journal)$/, "")
  return statsOf(directory, `${database}-wal`) || statsOf(directory, `${database}-journal`)?.size
}

/** Whether a new file could be one of these, moved and then rewritten: it has the name, or the type and about the size. */
const resemblesOneOf = (lost: ReadonlyArray<Entry>) => {
  const magnitude = (size = 0) => Math.round(Math.log2(size + 1))
  const names = new Set(lost.map(({ path }) => parse(path).name))
  // Builds replace their output with files of the same type and size all the time.
  const shapes = new Set(
    lost.filter(({ kind }) => kind !== "output").map(({ path, size }) => `${parse(path).ext} ${magnitude(size)}`),
  )
  return (path: string, size: number) => {
    const { name, ext } = parse(path)
    return names.has(name) || [-1, 0, 1].some((off) => shapes.has(`${ext} ${magnitude(size) + off}`))
  }
}

/** Each path's way back, or forward again, apart from what is on the disk in its place. */
const stepsOf = Effect.fnUntraced(function* (store: Store, turn: TurnSnapshots, sealed: Sealed, way: Way) {
  const manifests = yield* readManifests(store, turn)
  const comparison = compare(manifests, sealed)
  const changes = parseChanges(yield* store.git(["diff-tree", "-r", "-z", "-M", turn.before.tree, turn.after.tree]))
  const isReal = (change: (typeof changes)[number]) => comparison.judge(change) !== "none"
  const renames = changes.flatMap((change) =>
    change.renamedFrom !== undefined && halvesOf(change).every(isReal)
      ? [[change.renamedFrom, change.path] as const]
      : [],
  )
  /** From the name that goes to the name that comes. */
  const moves = new Map(renames.map(([old, now]) => (way === "undo" ? [now, old] : [old, now])))
  const earlier = new Set(changes.map(({ before }) => before?.hash))
  const cameIntoView = new Set(changes.map(({ path }) => path))
  const resemblesLost = resemblesOneOf(comparison.lost.filter(({ path }) => !cameIntoView.has(path)))

  const objection = ({ path, from, to }: Step): SkipReason | undefined => {
    if (isOpenDatabase(store.directory, path)) return "in-use"
    if (way === "redo" || to || moves.has(path) || earlier.has(from?.hash)) return undefined
    const stats = statsOf(store.directory, path)
    // A file system that keeps no time of birth gives 0.
    const older = stats?.birthtimeMs && stats.birthtimeMs < manifests.before.takenAt
    return stats && (older || resemblesLost(path, stats.size)) ? "only-copy" : undefined
  }
  const refused = new Map(
    comparison.unrecorded.map((path): [string, Outcome] => [
      path,
      [{ path, from: undefined, to: undefined }, "unrecorded"],
    ]),
  )
  const allowed: Array<Step> = []
  for (const change of changes.flatMap(halvesOf).filter(isReal)) {
    const { path, before, after } = change
    const step = way === "undo" ? { path, from: after, to: before } : { path, from: before, to: after }
    const reason = comparison.judge(change) === "unrecorded" ? "unrecorded" : objection(step)
    if (reason) refused.set(path, [step, reason])
    else allowed.push(step)
  }
  const [removals, writes] = Arr.partition(allowed, ({ to }) => to !== undefined)
  return { manifests, comparison, refused: [...refused.values()], removals, writes, renames: moves }
})

/** What would become of each path that the turn changed. One that is not `chosen` is never ready. */
export const decide = Effect.fnUntraced(function* (
  store: Store,
  turn: TurnSnapshots,
  sealed: Sealed,
  way: Way,
  chosen: (path: string) => boolean,
) {
  const { refused, removals, writes, renames, manifests, comparison } = yield* stepsOf(store, turn, sealed, way)
  const side = (name: "before" | "after") => ({ snapshot: turn[name], manifest: manifests[name] })
  const [start, end] = way === "undo" ? [side("after"), side("before")] : [side("before"), side("after")]
  const folders = yield* folderSteps(store, start, end, sealed)
  // A redo reverses only what the undo did, which may have been half of a rename.
  const moves = [...renames].filter(([, to]) => way === "undo" || chosen(to))
  const settle = Effect.fnUntraced(function* (allowed: (path: string) => boolean) {
    const look = (steps: ReadonlyArray<Step>, going?: ReadonlySet<string>) =>
      each(steps, (step) => {
        const finding = inspect(store.directory, step, going)
        return finding === "ready" && !allowed(step.path) ? "changed-since" : finding
      })
    let removed = yield* look(removals)
    while (true) {
      const going = new Set([...ready(removed).map(({ path }) => path), ...folders.going])
      const written = yield* look(writes, going)
      const arriving = new Set(
        written.flatMap(([{ path }, found]) => (found === "ready" || found === "done" ? [path] : [])),
      )
      // A renamed file stays where it is unless it gets its other name back. That can block more, so look again.
      const stranded = new Set(moves.flatMap(([from, to]) => (going.has(from) && !arriving.has(to) ? [from] : [])))
      if (stranded.size === 0) return [...refused, ...removed, ...written]
      removed = removed.map(([step, outcome]) => [step, stranded.has(step.path) ? "only-copy" : outcome])
    }
  })
  const outcomes = yield* settle(() => true)
  // A file that was left out when the plan was shown may have become ready since.
  return {
    comparison,
    folders,
    outcomes: ready(outcomes).every(({ path }) => chosen(path)) ? outcomes : yield* settle(chosen),
  }
})
