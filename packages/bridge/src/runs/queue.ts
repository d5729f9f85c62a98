import { Configuration } from "@untether/config"
import { Waitable } from "@untether/core"
import { Effect } from "effect"
import { Input } from "./step/messages.ts"
import { turnOrder } from "./turn-order.ts"
import { type LiveRun, report } from "./writer.ts"

const KEPT = "Kept for when the bridge is back."

/** The runs that are queued or under way, and whose turn it is. */
export class RunQueue extends Effect.Service<RunQueue>()("untether/RunQueue", {
  effect: Effect.map(Configuration, ({ current }) => {
    const runs = new Waitable(new Map<string, LiveRun>())
    const all = () => [...runs.value.values()]
    let closed: string | undefined

    // Each input is decided just before it is given, since giving one can let other fibers in. It is not
    // interruptible, because admitting a run ends that run's own task, which may be the one that is advancing.
    const advance: Effect.Effect<void> = Effect.gen(function* () {
      const cap = (yield* current).watchdog.max_concurrent_engine_runs
      for (;;) {
        const order = turnOrder(
          all().map(({ view }) => view),
          { cap, closed },
        )
        const next = order.find(({ run, starts, holdUp }) => starts || holdUp !== run.status.holdUp)
        const run = next && runs.value.get(next.run.job.id)
        if (!run) return
        yield* report(run, next.starts ? Input.Admitted() : Input.HeldUp({ why: next.holdUp }))
      }
    }).pipe(Effect.uninterruptible)

    return {
      advance,
      /** Those that have not finished. */
      all: (): ReadonlyArray<LiveRun> => all().filter(({ view }) => view.status.phase !== "finished"),
      get: (id: string) => runs.value.get(id),
      /** The run that is under way in this lane. */
      active: (lane: string) =>
        all().find(({ view }) => view.lane === lane && ["starting", "working"].includes(view.status.phase)),
      add: (run: LiveRun) => runs.set(runs.value.set(run.view.job.id, run)),
      leave: (run: LiveRun) =>
        Effect.suspend(() => {
          runs.value.delete(run.view.job.id)
          runs.touch()
          return advance
        }),
      untilLeft: (run: LiveRun) => Effect.asVoid(runs.until((now) => !now.has(run.view.job.id))),
      /** Nothing more starts. Returns the runs that are still under way, or ending. */
      close: Effect.suspend(() => {
        closed = KEPT
        return Effect.as(
          advance,
          all().filter(({ view }) => view.status.phase !== "queued"),
        )
      }),
    }
  }),
}) {}
