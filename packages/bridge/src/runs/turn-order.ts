import type { Run } from "./state/run.ts"

export interface Room {
  /** Runs at once; 0 for no cap. */
  readonly cap: number
  /** Why nothing may start now, if that is so. */
  readonly closed: string | undefined
  /** Such a run cannot start, and takes up no room. */
  readonly isAway: (run: Run) => boolean
}

/** For each queued run, oldest first: that it may start, or that it waits, and why if that is more than its lane. */
export const turnOrder = (runs: ReadonlyArray<Run>, { cap, closed, isAway }: Room) => {
  const active = runs.filter(({ status }) => status.phase !== "queued")
  const taken = new Set(active.map(({ lane }) => lane))
  let running = active.filter((run) => !isAway(run)).length
  return runs
    .filter(({ status }) => status.phase === "queued")
    .map((run) => {
      const first = !taken.has(run.lane) && !run.job.unplaced && !isAway(run)
      taken.add(run.lane)
      const full = cap > 0 && running >= cap
      const starts = first && !full && closed === undefined && !run.status.steering
      if (starts) running++
      const crowded = first && full ? `Waiting for another run to end: the config allows ${cap} at once.` : undefined
      return { run, starts, holdUp: closed ?? crowded }
    })
}
