import { isInside, realLocation, reap } from "@untether/core"
import { Clock, Effect } from "effect"
import { inspectProcesses, type ProcessFacts } from "./processes.ts"

/** A process's age is known only to a tick or two. */
const AGE_ROUNDING_MS = 30

/** Of the marked processes, those that a turn started in its directory and that no engine is the ancestor of any more. */
const straysAmong = (
  marked: ReadonlyArray<ProcessFacts>,
  directory: string,
  turnAgeMs: number,
): ReadonlyArray<number> => {
  const byPid = new Map(marked.map((each) => [each.pid, each]))
  const eldest = (each: ProcessFacts): ProcessFacts => {
    const parent = byPid.get(each.parent)
    return parent ? eldest(parent) : each
  }
  const isStray = ({ parent, ageMs, cwd }: ProcessFacts) =>
    parent !== process.pid && ageMs <= turnAgeMs && cwd !== "" && isInside(directory, cwd)
  return marked.filter((each) => isStray(eldest(each))).map(({ pid }) => pid)
}

export interface StoppedTurn {
  readonly mark: string
  readonly directory: string
  readonly startedAt: number
  /** The directories of the turns that are still under way. */
  readonly working: ReadonlyArray<string>
}

/**
 * An interrupted engine ends its tool, but not what the tool had detached. What earlier turns left running on purpose
 * is spared, and so is everything while another turn works in the same directory.
 */
export const endStrays = Effect.fnUntraced(function* ({ mark, directory: given, startedAt, working }: StoppedTurn) {
  const directory = yield* realLocation(given)
  const others = yield* Effect.forEach(working, realLocation)
  if (others.some((other) => isInside(other, directory) || isInside(directory, other))) return
  yield* reap(mark, (pids) =>
    Effect.zipWith(inspectProcesses(pids), Clock.currentTimeMillis, (marked, now) =>
      straysAmong(marked, directory, now - startedAt + AGE_ROUNDING_MS),
    ),
  )
})
