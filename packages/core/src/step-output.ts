import type { ActionDetail } from "./actions.ts"

/** In characters: what is kept of one command's output, of its text, and of all a run's commands. */
export const STEP_OUTPUT = { head: 2000, tail: 6000, command: 500, run: 100_000 } as const

/** So that many short outputs count for what they cost to keep. */
const OVERHEAD = 50

/** Stands in for an output that was dropped, so that whoever reads the step later knows. */
const NOT_KEPT = "[not kept]"

export const withoutOutput = <D extends ActionDetail>(detail: D): D => ({ ...detail, output: NOT_KEPT })

/** Keeps count of the steps that hold a command's output. Past a run's cap, the earliest give theirs up. */
export class OutputBudget<Step> {
  /** Some step has given its output up. */
  overflowed = false
  private readonly sizes = new Map<Step, number>()
  private total = 0

  get steps(): ReadonlyArray<Step> {
    return [...this.sizes.keys()]
  }

  /** Takes a step as it now stands, and gives those that must drop their output. */
  note(step: Step, detail: ActionDetail): ReadonlyArray<Step> {
    if (detail.kind !== "command") return []
    this.remove(step)
    this.overflowed ||= detail.output === NOT_KEPT
    if (!detail.output || detail.output === NOT_KEPT) return []
    const size = detail.output.length + Math.min(detail.command.length, STEP_OUTPUT.command) + OVERHEAD
    this.sizes.set(step, size)
    this.total += size
    const dropped: Array<Step> = []
    for (const earliest of this.sizes.keys()) {
      if (this.total <= STEP_OUTPUT.run) break
      this.remove(earliest)
      dropped.push(earliest)
      this.overflowed = true
    }
    return dropped
  }

  private remove(step: Step): void {
    this.total -= this.sizes.get(step) ?? 0
    this.sizes.delete(step)
  }
}
