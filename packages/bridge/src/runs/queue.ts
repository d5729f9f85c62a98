import { Configuration } from "@untether/config"
import { Waitable } from "@untether/core"
import { Array as Arr, Effect } from "effect"
import { Machines } from "../machines/machines.ts"
import { type Job, laneOf } from "../routing/job.ts"
import { machineOf } from "../store/keys.ts"
import type { Run } from "./state/run.ts"
import { Input } from "./step/messages.ts"
import { turnOrder } from "./turn-order.ts"
import { type LiveRun, report } from "./writer.ts"

const KEPT = "Kept for when the bridge is back."

/** The runs that are queued or under way, and whose turn it is. */
export class RunQueue extends Effect.Service<RunQueue>()("untether/RunQueue", {
  effect: Effect.map(Effect.all([Configuration, Machines]), ([{ current }, machines]) => {
    const runs = new Waitable(new Map<string, LiveRun>())
    const all = () => [...runs.value.values()]
    let closed: string | undefined
    /** The other machines whose leftover turns have been let go. A run that started sooner could be given one. */
    const recovered = new Set<string>()
    const isAway = ({ job }: Run) =>
      machines.isAway(job) || (machines.linkOf(job) !== undefined && !recovered.has(machineOf(job)))

    /** The runs on a job's machine that came before it. */
    const before = (job: Job) =>
      Arr.takeWhile(all(), ({ view }) => view.job.id !== job.id).filter(
        ({ view }) => view.status.phase !== "finished" && machineOf(view.job) === machineOf(job),
      )

    /** A message for a session that is at work, or that has no id yet, waits behind the run that has it. */
    const laneFor = (job: Job) => {
      const { session } = job
      const ahead = before(job).findLast(({ view: { job: other, status } }) =>
        session._tag === "OfRun"
          ? other.id === session.runId
          : session._tag === "Given" &&
            other.engine === job.engine &&
            (status.sessionId ?? status.resumes) === session.sessionId,
      )
      return ahead?.view.lane ?? laneOf(job)
    }

    // Each input is decided just before it is given, since giving one can let other fibers in. It is not
    // interruptible, because admitting a run ends that run's own task, which may be the one that is advancing.
    const advance: Effect.Effect<void> = Effect.gen(function* () {
      const cap = (yield* current).watchdog.max_concurrent_engine_runs
      for (;;) {
        const order = turnOrder(
          all().map(({ view }) => view),
          { cap, closed, isAway },
        )
        const next = order.find(({ run, starts, holdUp }) => starts || holdUp !== run.status.holdUp)
        const run = next && runs.value.get(next.run.job.id)
        if (!run) return
        yield* report(run, next.starts ? Input.Admitted() : Input.HeldUp({ why: next.holdUp }))
      }
    }).pipe(Effect.uninterruptible)

    return {
      advance,
      laneFor,
      /** The runs ahead of a job, in its project, that have yet to be given their folder. */
      unplacedBefore: (job: Job) =>
        before(job).filter(({ view }) => view.job.unplaced && view.job.project === job.project),
      /** Lets runs start on another machine. */
      open: (machine: string) => Effect.suspend(() => recovered.add(machine) && advance),
      /** With those that have finished, and are still being tidied up. */
      withFinished: all,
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
