import { isInside, realLocation, reap } from "@untether/core"
import { Effect } from "effect"
import { type ProcessFacts, START_ROUNDING_MS } from "./facts.ts"
import { inspectProcesses } from "./processes.ts"

/** Of the marked processes, those that a turn started in its directory and that no engine is the ancestor of any more. */
const straysAmong = (
  marked: ReadonlyArray<ProcessFacts>,
  directory: string,
  since: number,
  kept: ReadonlySet<number>,
): ReadonlyArray<number> => {
  const byPid = new Map(marked.map((each) => [each.pid, each]))
  const eldest = (each: ProcessFacts): ProcessFacts => {
    const parent = byPid.get(each.parent)
    return parent ? eldest(parent) : each
  }
  const isStray = ({ pid, parent, startedAt, cwd }: ProcessFacts) =>
    !kept.has(pid) && parent !== process.pid && startedAt >= since && cwd !== "" && isInside(directory, cwd)
  return marked.filter((each) => isStray(eldest(each))).map(({ pid }) => pid)
}

export interface StoppedTurn {
  readonly mark: string
  readonly directory: string
  readonly startedAt: number
  /** The directories of the turns that are still under way. */
  readonly working: ReadonlyArray<string>
  /** The processes that a person has asked to keep. */
  readonly kept: Effect.Effect<ReadonlySet<number>>
}

/**
 * An interrupted engine ends its tool, but not what the tool had detached. What earlier turns left running on purpose
 * is spared, and so is everything while another turn works in the same directory.
 */
export const endStrays = Effect.fnUntraced(function* (turn: StoppedTurn) {
  const { mark, directory: given, startedAt, working } = turn
  const directory = yield* realLocation(given)
  const others = yield* Effect.forEach(working, realLocation)
  if (others.some((other) => isInside(other, directory) || isInside(directory, other))) return
  const kept = yield* turn.kept
  yield* reap(mark, (pids) =>
    Effect.map(inspectProcesses(pids), (marked) => straysAmong(marked, directory, startedAt - START_ROUNDING_MS, kept)),
  )
})
