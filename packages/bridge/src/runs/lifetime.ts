import { addressKey } from "@untether/chat"
import { failureOf, type Lease, type RunEvent, type Tenant } from "@untether/core"
import { Cause, Effect, FiberSet, type Stream } from "effect"
import { Engines } from "../machines/engines.ts"
import type { Job } from "../routing/job.ts"
import { conclude } from "./conclude.ts"
import { conduct } from "./conduct.ts"
import { showProgress } from "./execute/progress.ts"
import { RunQueue } from "./queue.ts"
import { startAhead } from "./start-ahead.ts"
import { CANCELLED, type Result, type Run } from "./state/run.ts"
import { steerIn } from "./steer.ts"
import { endStrays } from "./strays.ts"
import { followUnprompted, unpromptedRun } from "./unprompted.ts"

/** Names a session's last user to the pool, so that `/cancel` and `/new` can find their idle sessions. */
export const tenantName = ({ place, owner = "" }: Pick<Job, "place" | "owner">) => `${addressKey(place.at)} ${owner}`

const failed = (cause: Cause.Cause<unknown>): Effect.Effect<Result> =>
  Effect.as(Cause.isDie(cause) ? Effect.logError(cause) : Effect.void, {
    outcome: "error",
    answer: "",
    failure: { ...failureOf(cause), kind: "other" },
  })

/** With no stored session to go on with, this person's next message needs a new one. */
const readyForNext = ({ job, unprompted }: Run) =>
  job.owner === undefined && job.trigger === undefined && !unprompted ? startAhead(job.place) : Effect.void

type Needs = Effect.Effect.Context<
  ReturnType<typeof conclude | typeof conduct | typeof showProgress | typeof steerIn | typeof followUnprompted>
>

/** Gives runs their fibers, which end with the scope. */
export const makeLifetimes = Effect.gen(function* () {
  const queue = yield* RunQueue
  const engines = yield* Engines
  const fork = yield* FiberSet.makeRuntime<Needs>()
  const background = (effect: Effect.Effect<unknown, never, Needs>) =>
    fork(Effect.interruptible(Effect.catchAllCause(effect, Effect.logError)))

  /**
   * However its work ends, a run gets its last message and leaves its lane; only a shutdown leaves that to the next
   * start. Work with no result has become part of another run.
   */
  const launch = <E>(run: Run, work: Effect.Effect<Result | undefined, E, Needs>) => {
    const end = (result: Result) => Effect.all([conclude(run, result), endStrays(run), readyForNext(run)])
    const life = Effect.catchAllCause(work, failed).pipe(
      Effect.flatMap((result) => (result ? end(result) : Effect.void)),
      Effect.catchAllCause(Effect.logError),
      Effect.zipRight(queue.leave(run)),
    )
    return Effect.map(queue.enter(run), () => background(life))
  }

  /** A turn that the engine started by itself takes the lane like any run, with progress and an answer of its own. */
  const adopt = Effect.fnUntraced(function* (earlier: Run, turn: Stream.Stream<RunEvent>, lease: Lease) {
    const run = unpromptedRun(earlier)
    const show = Effect.sync(() => background(showProgress(run, () => false)))
    yield* (yield* launch(run, followUnprompted(run, lease, turn, show))).await
  })

  /** Waits for the run's turn, or to be steered into the one ahead, and then takes it through its engine. */
  const serve = Effect.fnUntraced(function* (run: Run) {
    const known = (yield* engines.all).find(({ engine }) => engine.id === run.job.engine)
    const steerable = () => Boolean(known?.engine.capabilities.steering) && queue.active(run.lane) !== undefined
    const steered = Effect.gen(function* () {
      if (!run.status.wantsToSteer || run.status.phase !== "queued") return false
      run.update({ wantsToSteer: false })
      if (steerable()) return yield* steerIn(run)
      if (queue.active(run.lane)) run.update({ remark: `${run.job.engine} cannot be steered, so this waits its turn.` })
      return false
    })
    if (yield* steered) return undefined
    background(showProgress(run, steerable))
    while (run.status.phase === "queued" && !run.status.stop) {
      yield* run.until(({ phase, stop, wantsToSteer }) => phase !== "queued" || stop || wantsToSteer)
      if (yield* steered) return undefined
    }
    const tenant: Tenant = { name: tenantName(run.job), onTurn: (turn, lease) => adopt(run, turn, lease) }
    return run.status.stop ? CANCELLED : yield* conduct(run, tenant)
  })

  return {
    begin: (run: Run) => Effect.asVoid(launch(run, serve(run))),
    end: (run: Run, result: Result) => Effect.asVoid(Effect.suspend(() => background(conclude(run, result)).await)),
  }
})
