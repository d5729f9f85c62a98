import { Configuration } from "@untether/config"
import { isInside, realLocation, reap } from "@untether/core"
import { Clock, Effect } from "effect"
import { ProcessOwner } from "../machines/process-owner.ts"
import { inspectProcesses, type ProcessFacts } from "../machines/processes.ts"
import { overlaps } from "./neighbours.ts"
import { RunQueue } from "./queue.ts"
import type { Run } from "./state/run.ts"

/** A process's age is known only to a tick or two. */
const AGE_ROUNDING_MS = 30

/** Of the marked processes, those that a turn started in its directory and that no engine is the ancestor of any more. */
const straysAmong = (
  marked: ReadonlyArray<ProcessFacts>,
  turn: { readonly directory: string; readonly ageMs: number; readonly bridge: number },
): ReadonlyArray<number> => {
  const byPid = new Map(marked.map((each) => [each.pid, each]))
  const eldest = (each: ProcessFacts): ProcessFacts => {
    const parent = byPid.get(each.parent)
    return parent ? eldest(parent) : each
  }
  const isStray = ({ parent, ageMs, cwd }: ProcessFacts) =>
    parent !== turn.bridge && ageMs <= turn.ageMs && cwd !== "" && isInside(turn.directory, cwd)
  return marked.filter((each) => isStray(eldest(each))).map(({ pid }) => pid)
}

/**
 * An interrupted engine ends its tool, but not what the tool had detached. What earlier turns left running on purpose
 * is spared, and so is everything while another run works in the same directory.
 */
export const endStrays = Effect.fnUntraced(function* ({ job, status: { stop, startedAt } }: Run) {
  if (!stop || startedAt === undefined || !(yield* (yield* Configuration).current).watchdog.reap_orphans) return
  const working = (yield* RunQueue)
    .all()
    .flatMap((other) => (other.status.phase === "working" ? other.job.directory : []))
  if (yield* overlaps(job.directory, working)) return
  const directory = yield* realLocation(job.directory)
  yield* reap((yield* ProcessOwner).mark, (pids) =>
    Effect.zipWith(inspectProcesses(pids), Clock.currentTimeMillis, (marked, now) =>
      straysAmong(marked, { directory, ageMs: now - startedAt + AGE_ROUNDING_MS, bridge: process.pid }),
    ),
  )
})
