import { type Head, Restoration, type TurnSnapshots, workspaceError } from "@untether/machine"
import { Array as Arr, Effect } from "effect"
import { gitIn, line } from "../git.ts"
import type { Comparison } from "./compare.ts"
import { byPath, unseenIn } from "./diff.ts"
import { headOf } from "./head.ts"
import { privateModes } from "./modes.ts"
import { decide, each, type Outcome, ready, type Way } from "./plan.ts"
import type { Sealed } from "./private.ts"
import { remove, type Step, write } from "./put-back.ts"
import { pin, readObjects, type Store } from "./store.ts"
import { stagedIn } from "./uncommitted.ts"

const BYTES_IN_MEMORY = 16 * 2 ** 20

const touched = (outcomes: ReadonlyArray<Outcome>): Pick<Restoration, "files" | "skipped"> => {
  const sorted = outcomes.toSorted(([one], [other]) => byPath(one, other))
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

const reportUndo = Effect.fnUntraced(function* (
  store: Store,
  turn: TurnSnapshots,
  sealed: Sealed,
  { outcomes, comparison }: { readonly outcomes: ReadonlyArray<Outcome>; readonly comparison: Comparison },
) {
  const { files, skipped } = touched(outcomes)
  const was = turn.before.head
  // The files can be put back even if the user's repository has gone.
  const is = yield* Effect.orElseSucceed(headOf(store.directory), (): Head => ({}))
  const staged = new Set(yield* Effect.orElseSucceed(stagedIn(gitIn(store.directory), is.commit), () => []))
  return Restoration.make({
    files,
    skipped,
    ...unseenIn(store, turn, comparison, sealed),
    head: was && (was.commit !== is.commit || was.branch !== is.branch) ? { was, is } : undefined,
    staged: files.flatMap(({ path }) => (staged.has(path) ? path : [])),
  })
})

export const planUndo = Effect.fnUntraced(function* (store: Store, turn: TurnSnapshots, sealed: Sealed) {
  return yield* reportUndo(store, turn, sealed, yield* decide(store, turn, sealed, "undo", () => true))
})

const damaged = () => workspaceError("failed", "That turn's snapshots are damaged, so its files are left as they are.")

/** What is about to be replaced must be there to bring back, as must what replaces it. Gives their sizes. */
const requireVersions = Effect.fnUntraced(function* ({ git }: Store, steps: ReadonlyArray<Step>) {
  const input = steps.flatMap(({ from, to }) => [from, to].map((version) => (version ? `${version.hash}\n` : "")))
  const rows = line(yield* git(["cat-file", "--batch-check"], { input: input.join("") }))
  if (/ missing$/m.test(rows)) return yield* damaged()
  return new Map(Array.from(rows.matchAll(/^(\w+) \w+ (\d+)$/gm), ([, hash, size]) => [hash, Number(size)]))
})

/** Each batch costs a git process. */
const inBatches = (steps: ReadonlyArray<Step>, sizeOf: (step: Step) => number) => {
  const batches: Array<Array<Step>> = []
  let room = 0
  for (const step of steps) {
    if (room <= 0) {
      batches.push([])
      room = BYTES_IN_MEMORY
    }
    batches.at(-1)?.push(step)
    room -= sizeOf(step)
  }
  return batches
}

const writeAll = Effect.fnUntraced(function* (store: Store, batches: ReadonlyArray<ReadonlyArray<Step>>) {
  const modes = yield* privateModes(store)
  const outcomes: Array<Outcome> = []
  for (const batch of batches) {
    const contents = yield* readObjects(
      store,
      batch.map(({ to }) => to?.hash ?? ""),
    )
    const loaded = Arr.zipWith(batch, contents, (step, bytes) => ({
      ...step,
      bytes,
      privateMode: modes.get(step.path),
    }))
    const put = ({ bytes, ...step }: (typeof loaded)[number]) =>
      bytes ? write(store.directory, { ...step, bytes }) : Promise.reject(damaged())
    outcomes.push(...(yield* each(loaded, put)))
  }
  return outcomes
})

/** Replaces a file only while it is exactly as one snapshot has it, so whatever is overwritten can be brought back. */
export const restore = Effect.fnUntraced(function* (
  store: Store,
  turn: TurnSnapshots,
  sealed: Sealed,
  way: Way,
  paths: ReadonlyArray<string>,
) {
  const chosen = new Set(paths)
  const { outcomes: plan, folders, comparison } = yield* decide(store, turn, sealed, way, (path) => chosen.has(path))
  const [removals, writes] = Arr.partition(ready(plan), ({ to }) => to !== undefined)
  const sizes = yield* requireVersions(store, ready(plan))
  yield* pin(store, turn)

  // Removals go first: they make room where a file became a directory, or the reverse.
  const removed = yield* each(removals, (step) => remove(store.directory, step))
  yield* folders.remove
  yield* folders.make
  const written = yield* writeAll(
    store,
    inBatches(writes, ({ to }) => sizes.get(to?.hash) ?? 0),
  )
  const outcomes = [...plan.filter(([, outcome]) => outcome !== "ready"), ...removed, ...written]
  if (way === "undo") return yield* reportUndo(store, turn, sealed, { outcomes, comparison })
  return Restoration.make({ ...touched(outcomes.filter(([{ path }]) => chosen.has(path))), uncompared: [], staged: [] })
}, Effect.uninterruptible)
