import { markedProcesses } from "@untether/core"
import { Effect } from "effect"
import { inspectProcesses } from "../machines/processes.ts"

const SAMPLE_MS = 3000
/** An idle runtime's timers use a little. */
const IDLE_SHARE = 0.02

/**
 * Whether the marked processes use neither CPU nor network. Engines share processes between sessions, so all of
 * them are looked at: any doubt keeps a run alive.
 */
export const areIdle = Effect.fnUntraced(function* (mark: string) {
  const pids = yield* markedProcesses(mark)
  if (pids.length === 0) return true
  const [before, after] = yield* Effect.all([inspectProcesses(pids), Effect.delay(inspectProcesses(pids), SAMPLE_MS)])
  const cpu = (all: typeof before) => all.reduce((sum, { cpuMs }) => sum + cpuMs, 0)
  return (
    ![...before, ...after].some(({ connected }) => connected) &&
    Math.abs(cpu(after) - cpu(before)) < SAMPLE_MS * IDLE_SHARE
  )
})
