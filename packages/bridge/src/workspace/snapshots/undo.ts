import { join } from "node:path"
import { Array as Arr, Effect, Schema } from "effect"
import { workspaceError } from "../error.ts"
import { parseChanges, Turn } from "./diff.ts"
import { privateModes } from "./modes.ts"
import { type Finding, inspect, type Loaded, remove, type Step, statsAt, write } from "./put-back.ts"
import { recall, type Store } from "./store.ts"

const FILES_IN_MEMORY = 20

export const SkipReason = Schema.Literal(
  /** Somebody has changed it since. */
  "changed-since",
  /** Other files are where it, or a folder above it, would go. */
  "blocked",
  /** One snapshot lacks it, because it was then ignored, too large or in a nested repository. */
  "unrecorded",
  /** The turn moved it here from a place that it cannot go back to, so it may be the only copy. */
  "only-copy",
  /** The disk refused. */
  "failed",
)
export type SkipReason = typeof SkipReason.Type

/** What would be done, or what was. A file that is already as wanted is in neither list. */
export const Restoration = Schema.Struct({
  files: Schema.Array(Schema.Struct({ path: Schema.String, action: Schema.Literal("revert", "remove", "recreate") })),
  skipped: Schema.Array(Schema.Struct({ path: Schema.String, reason: SkipReason })),
})
export type Restoration = typeof Restoration.Type

/** Only `paths` are touched: those of the plan that was shown, or of the undo that is being reversed. */
export const Restore = Schema.Struct({ ...Turn.fields, paths: Schema.Array(Schema.String) })
export type Restore = typeof Restore.Type

export type Way = "undo" | "redo"

type Outcome = readonly [Step, Finding | SkipReason]

const ready = (outcomes: ReadonlyArray<Outcome>) =>
  outcomes.flatMap(([step, outcome]) => (outcome === "ready" ? [step] : []))

const report = (outcomes: ReadonlyArray<Outcome>): Restoration => {
  const sorted = outcomes.toSorted(([one], [other]) => (one.path < other.path ? -1 : 1))
  return {
    files: ready(sorted).map(({ path, from, to }) => ({
      path,
      action: to ? (from ? "revert" : "recreate") : "remove",
    })),
    skipped: sorted.flatMap(([{ path }, reason]) =>
      reason === "ready" || reason === "done" ? [] : [{ path, reason }],
    ),
  }
}

/** One file's trouble must not stop the rest. */
const each = <S extends Step>(steps: ReadonlyArray<S>, act: (step: S) => Promise<Finding>) =>
  Effect.forEach(steps, (step) =>
    Effect.tryPromise(() => act(step)).pipe(
      Effect.tapError((error) => Effect.logWarning(`Could not restore ${step.path}`, error.cause)),
      Effect.orElseSucceed(() => "failed" as const),
      Effect.map((outcome): Outcome => [step, outcome]),
    ),
  )

const stepsOf = Effect.fnUntraced(function* (store: Store, turn: Turn, way: Way) {
  const [start, end] = way === "undo" ? [turn.after, turn.before] : [turn.before, turn.after]
  const [first, last] = yield* Effect.all([recall(store, start), recall(store, end)])
  const { changes } = parseChanges(yield* store.git(["diff-tree", "-r", "-z", "-M", start.tree, end.tree]))
  const moves = new Map(changes.flatMap(({ path, renamedFrom }) => (renamedFrom ? [[renamedFrom, path]] : [])))
  const stored = new Set(changes.map(({ after }) => after?.hash))
  const steps = changes.flatMap(({ path, renamedFrom, before: from, after: to }): Array<Step> => {
    if (renamedFrom === undefined) return [{ path, from, to }]
    return [
      { path: renamedFrom, from, to: undefined },
      { path, from: undefined, to },
    ]
  })

  const objection = async ({ path, from, to }: Step): Promise<SkipReason | undefined> => {
    if ((!from && first.missed(path)) || (!to && last.missed(path))) return "unrecorded"
    if (way === "redo" || to || moves.has(path) || stored.has(from?.hash)) return undefined
    const stats = await statsAt(join(store.directory, path)).catch(() => undefined)
    // A file system that keeps no time of birth gives 0.
    return stats?.birthtimeMs && stats.birthtimeMs < last.takenAt ? "only-copy" : undefined
  }
  const refused: Array<Outcome> = []
  const allowed: Array<Step> = []
  for (const step of steps) {
    const reason = yield* Effect.promise(() => objection(step))
    if (reason) refused.push([step, reason])
    else allowed.push(step)
  }
  const [removals, writes] = Arr.partition(allowed, ({ to }) => to !== undefined)
  return { refused, removals, writes, moves }
})

const decide = Effect.fnUntraced(function* (store: Store, turn: Turn, way: Way, chosen: (step: Step) => boolean) {
  const { refused, removals, writes, moves } = yield* stepsOf(store, turn, way)
  const settled = refused.filter(([step]) => chosen(step))
  let removed = yield* each(removals.filter(chosen), (step) => inspect(store.directory, step))
  while (true) {
    const going = new Set(ready(removed).map(({ path }) => path))
    const inspected = yield* each(writes, (step) => inspect(store.directory, step, going))
    const written = inspected.filter(([step, outcome]) => chosen(step) || outcome === "done")
    const arriving = new Set(
      written.flatMap(([{ path }, found]) => (found === "ready" || found === "done" ? [path] : [])),
    )
    // A renamed file stays where it is unless it gets its other name back. That can block more, so look again.
    const stranded = new Set([...moves].flatMap(([from, to]) => (going.has(from) && !arriving.has(to) ? [from] : [])))
    if (stranded.size === 0) return [...settled, ...removed, ...written]
    removed = removed.map(([step, outcome]) => [step, stranded.has(step.path) ? "only-copy" : outcome])
  }
})

export const planUndo = (store: Store, turn: Turn) =>
  Effect.map(
    decide(store, turn, "undo", () => true),
    report,
  )

const load = Effect.fnUntraced(function* (
  { git }: Store,
  steps: ReadonlyArray<Step>,
  modes: ReadonlyMap<string, number>,
) {
  let rest = yield* git(["cat-file", "--batch=%(objectsize)"], {
    input: steps.map(({ to }) => `${to?.hash}\n`).join(""),
  })
  const loaded: Array<Loaded> = []
  for (const step of steps) {
    const start = rest.indexOf("\n") + 1
    const end = start + Number(rest.toString("utf8", 0, start))
    if (!(end < rest.length))
      return yield* workspaceError("failed", `The snapshot of \`${step.path}\` is damaged, so it was left as it is.`)
    loaded.push({ ...step, bytes: rest.subarray(start, end), privateMode: modes.get(step.path) })
    rest = rest.subarray(end + 1)
  }
  return loaded
})

/** Replaces a file only while it is exactly as one snapshot has it, so whatever is overwritten can be brought back. */
export const restore = Effect.fnUntraced(function* (store: Store, request: Restore, way: Way) {
  const paths = new Set(request.paths)
  const plan = yield* decide(store, request, way, ({ path }) => paths.has(path))
  const [removals, writes] = Arr.partition(ready(plan), ({ to }) => to !== undefined)
  const modes = yield* privateModes(store)
  // Removals go first: they make room where a file became a directory, or the reverse.
  const outcomes = [
    plan.filter(([, outcome]) => outcome !== "ready"),
    yield* each(removals, (step) => remove(store.directory, step)),
  ]
  for (const batch of Arr.chunksOf(writes, FILES_IN_MEMORY))
    outcomes.push(yield* each(yield* load(store, batch, modes), (step) => write(store.directory, step)))
  return report(outcomes.flat())
}, Effect.uninterruptible)
