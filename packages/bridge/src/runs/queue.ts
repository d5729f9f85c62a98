import { Configuration } from "@untether/config"
import { Effect, FiberHandle } from "effect"
import { LiveSessions } from "../machines/live-sessions.ts"
import { memoryIsBelow } from "./memory.ts"
import type { Run } from "./state/run.ts"
import { turnOrder } from "./turn-order.ts"

const KEPT = "Kept for when the bridge is back."
const SHORT_OF_MEMORY = "Waiting for memory to be freed on that machine."

/** The runs that are queued or under way, and whose turn it is. */
export class RunQueue extends Effect.Service<RunQueue>()("untether/RunQueue", {
  scoped: Effect.gen(function* () {
    const configuration = yield* Configuration
    const live = yield* LiveSessions
    const recheck = yield* FiberHandle.make()
    const runs = new Map<string, Run>()
    const all = () => [...runs.values()]
    let shut = false

    const advance: Effect.Effect<void> = Effect.gen(function* () {
      if (!all().some(({ status }) => status.phase === "queued")) return
      const { watchdog } = yield* configuration.current
      const short = yield* memoryIsBelow(watchdog.prespawn_ram_block_mb)
      const closed = shut ? KEPT : short ? SHORT_OF_MEMORY : undefined
      for (const { run, starts, holdUp } of turnOrder(all(), { cap: watchdog.max_concurrent_engine_runs, closed })) {
        if (starts && !run.status.stop) run.update({ phase: "starting", holdUp: undefined })
        else if (holdUp !== run.status.holdUp) run.update({ holdUp })
      }
      if (!short) return
      const freeSome = Effect.zipRight(
        live.closeIdle(() => true),
        Effect.sleep("5 seconds"),
      )
      yield* FiberHandle.run(recheck, Effect.interruptible(Effect.zipRight(freeSome, advance)))
    })

    return {
      all: (): ReadonlyArray<Run> => all().filter(({ status }) => status.phase !== "finished"),
      get: (id: string) => runs.get(id),
      has: (run: Run) => runs.get(run.job.id) === run,
      /** The run that is under way in this lane. */
      active: (lane: string) =>
        all().find((run) => run.lane === lane && ["starting", "working"].includes(run.status.phase)),
      enter: (run: Run) =>
        Effect.zipRight(
          Effect.sync(() => runs.set(run.job.id, run)),
          advance,
        ),
      leave: (run: Run) =>
        Effect.suspend(() => {
          runs.delete(run.job.id)
          run.update()
          return advance
        }),
      /** Nothing more starts. Returns the runs that are still under way. */
      shut: Effect.suspend(() => {
        shut = true
        return Effect.as(
          advance,
          all().filter(({ status }) => status.phase !== "queued"),
        )
      }),
    }
  }),
}) {}
