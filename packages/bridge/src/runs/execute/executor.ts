import { describeCause, makeFork, makeLocks } from "@untether/core"
import { Cause, Effect, FiberMap } from "effect"
import { Machines } from "../../machines/machines.ts"
import { makeMemoryCheck } from "../../machines/memory.ts"
import { RunQueue } from "../queue.ts"
import { startAhead } from "../start-ahead.ts"
import type { Run } from "../state/run.ts"
import { Input, type Task } from "../step/messages.ts"
import { type Executor, type LiveRun, report } from "../writer.ts"
import { keepCardShown, watchCardAhead } from "./ask.ts"
import { changeLevel } from "./change-level.ts"
import { finishRun } from "./finish.ts"
import { place } from "./place.ts"
import { prepare } from "./prepare.ts"
import { showProgress } from "./progress.ts"
import { openTurn } from "./send.ts"
import { aimSteer, awaitSteer, canSteer, steer } from "./steer.ts"
import { followTurn } from "./turn.ts"
import { applyWrite } from "./writes.ts"

/** With no stored session to go on with, this person's next message needs a new one. */
const readyForNext = ({ job, unprompted }: Run) =>
  job.owner === undefined && job.trigger === undefined && !unprompted ? startAhead(job.place) : Effect.void

/** These run beside a run's main task. Each of the others takes the place of the one before it. */
const SIDE_TASKS: ReadonlyArray<Task["_tag"]> = ["StopTurn", "ChangeLevel", "ShowCard", "Respond"]

/** These give a prompt to an engine, which must never happen unless a restart would know of it. */
const NEED_THE_STORE: ReadonlyArray<Task["_tag"]> = ["FollowTurn", "Steer"]

type Needs = Effect.Effect.Context<
  ReturnType<
    | typeof applyWrite
    | typeof place
    | typeof prepare
    | typeof openTurn
    | typeof followTurn
    | typeof aimSteer
    | typeof steer
    | typeof changeLevel
    | typeof keepCardShown
    | typeof finishRun
    | typeof showProgress
    | typeof startAhead
  >
>

/** Carries out what runs' steps ask for, in fibers that end with the scope. Their ending writes nothing. */
export const makeExecutor = Effect.gen(function* () {
  const services = yield* Effect.context<Needs>()
  const machines = yield* Machines
  const isShortOfMemory = yield* makeMemoryCheck
  const queue = yield* RunQueue
  const mainTasks = yield* FiberMap.make<LiveRun>()
  const forkMain = yield* FiberMap.runtime(mainTasks)<Needs>()
  const forkSide = yield* makeFork<Needs>()
  const oneAtATime = makeLocks()
  let suspended = false

  const perform = Effect.fnUntraced(function* (run: LiveRun, task: Task) {
    const { turn, steering } = run.view.status
    const machine = machines.on(run.view.job).patient.calls
    switch (task._tag) {
      case "Place":
        return yield* Effect.zipRight(place(run), queue.advance)
      case "AimSteer":
        return yield* Effect.zipRight(aimSteer(run), queue.advance)
      case "Steer":
        return steering && (yield* Effect.zipRight(steer(run, steering), queue.advance))
      case "Prepare":
        return yield* prepare(run, isShortOfMemory)
      case "OpenTurn":
        if (task.afterMillis > 0) yield* Effect.sleep(task.afterMillis)
        return turn && (yield* openTurn(run, turn))
      case "FollowTurn":
        return turn && (yield* followTurn(run, turn, task.resumed))
      case "Finish":
        yield* Effect.catchAllCause(Effect.zipRight(finishRun(run.view), readyForNext(run.view)), Effect.logError)
        return yield* queue.leave(run)
      case "StopTurn":
        return yield* machine.Stop({ turnId: task.turnId })
      case "ChangeLevel":
        return yield* oneAtATime(run.view.job.id)(changeLevel(run, task.chosen))
      case "ShowCard":
        return yield* keepCardShown(run, task.open)
      case "Respond": {
        const { id: requestId, reply, after } = task.open
        if (after !== undefined) yield* awaitSteer(after)
        if (!reply) return
        // If the turn has gone, its follower is told too.
        const respond = Effect.ignore(machine.Respond({ turnId: task.turnId, requestId, reply }))
        // A cancel takes back an approval that is still waiting for the link.
        const mayWait = reply._tag === "Approve" && run.view.job.machine !== undefined
        const stopped = run.view.until(({ stop }) => stop)
        return yield* mayWait ? Effect.raceFirst(stopped, respond) : respond
      }
    }
  })

  const fail = (run: LiveRun, cause: Cause.Cause<unknown>) =>
    Effect.zipRight(
      Cause.isDie(cause) ? Effect.logError(cause) : Effect.void,
      report(run, Input.Failed({ message: describeCause(cause) })),
    )

  const start: Executor["start"] = (run, task, failure) => {
    const { job, status } = run.view
    const isSide = SIDE_TASKS.includes(task._tag)
    // A task whose commit was slow must not displace the run's ending.
    if (task._tag !== "Finish" && !isSide && (suspended || status.phase === "finished")) return
    const unstored = failure !== undefined && NEED_THE_STORE.includes(task._tag)
    const work = (unstored ? Effect.die(failure) : perform(run, task)).pipe(
      Effect.withSpan(`run.${task._tag}`, {
        attributes: { run: job.id, engine: job.engine },
        captureStackTrace: false,
      }),
      Effect.catchAllCause((cause) => (Cause.isInterruptedOnly(cause) ? Effect.void : fail(run, cause))),
      Effect.interruptible,
    )
    if (isSide) forkSide(work)
    // It yields first, or a task that it asked for at once would be registered before it, and displaced by it.
    else forkMain(run, Effect.zipRight(Effect.yieldNow(), work))
  }

  return {
    start,
    write: (run, write) => Effect.provide(applyWrite(run, write), services),
    /** A prompt that goes straight into another run's turn never shows as queued, unless it must wait. */
    show: (run: LiveRun): void => {
      if (run.view.status.behindCard !== undefined) forkSide(watchCardAhead(run))
      forkSide(
        run.view
          .until(
            ({ job, wantsToSteer, messageId, phase }) =>
              !wantsToSteer || messageId || phase === "finished" || machines.isAway(job),
          )
          .pipe(
            Effect.zipRight(canSteer(run.view)),
            Effect.flatMap((steerable) => showProgress(run, steerable)),
            Effect.catchAllCause(Effect.logError),
          ),
      )
    },
    /** Leaves every run where it is, for the next bridge to take up. Those that are ending still end. */
    suspend: Effect.suspend(() => {
      suspended = true
      const unfinished = [...mainTasks].flatMap(([run]) => (run.view.status.phase === "finished" ? [] : [run]))
      return Effect.forEach(unfinished, (run) => FiberMap.remove(mainTasks, run), { discard: true })
    }),
  } satisfies Executor & Record<string, unknown>
})
