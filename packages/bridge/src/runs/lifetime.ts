import { failureOf, type Lease, type RunEvent, type Tenant } from "@untether/core"
import { Cause, Clock, Effect, FiberSet, type Stream } from "effect"
import { Engines } from "../engines/engines.ts"
import { newId } from "../ids.ts"
import { addressKey } from "../routing/place.ts"
import { JobStore } from "../store/jobs.ts"
import { conclude } from "./conclude.ts"
import { conduct } from "./conduct.ts"
import { follow, reach } from "./follow.ts"
import { type Job, sequel } from "./job.ts"
import { showProgress } from "./progress.ts"
import { RunQueue } from "./queue.ts"
import { CANCELLED, type Result, Run } from "./run.ts"
import { startAhead } from "./start-ahead.ts"
import { steerIn } from "./steer.ts"
import { endStrays } from "./strays.ts"

/** Names a session's last user to the pool, so that `/cancel` and `/new` can find their idle sessions. */
export const tenantName = ({ place, owner = "" }: Pick<Job, "place" | "owner">) => `${addressKey(place.at)} ${owner}`

/** However the work ends, the run gets its last message. Only a shutdown leaves that to the next start. */
const concluding = <E, R>(run: Run, work: Effect.Effect<Result, E, R>) =>
  work.pipe(
    Effect.catchAllCause((cause) =>
      Effect.as(Cause.isDie(cause) ? Effect.logError(cause) : Effect.void, {
        outcome: "error",
        answer: "",
        failure: { ...failureOf(cause), kind: "other" },
      } satisfies Result),
    ),
    Effect.flatMap((result) => conclude(run, result)),
    Effect.zipRight(endStrays(run)),
  )

type Needs = Effect.Effect.Context<ReturnType<typeof conclude | typeof conduct | typeof showProgress | typeof steerIn>>

/** Gives runs their fibers, which end with the scope. */
export const makeLifetimes = Effect.gen(function* () {
  const queue = yield* RunQueue
  const engines = yield* Engines
  const jobs = yield* JobStore
  const fork = yield* FiberSet.makeRuntime<Needs>()
  const background = (effect: Effect.Effect<unknown, never, Needs>) =>
    fork(Effect.interruptible(Effect.catchAllDefect(effect, Effect.logError)))

  const leaving = (run: Run, life: Effect.Effect<unknown, never, Needs>) =>
    background(Effect.zipRight(Effect.catchAllDefect(life, Effect.logError), queue.leave(run)))

  /** A turn that the engine started by itself takes the lane like any run, with progress and an answer of its own. */
  const adopt = (earlier: Run) =>
    Effect.fnUntraced(function* (turn: Stream.Stream<RunEvent>, lease: Lease) {
      const { sessionId = "", settings, permissions, model } = earlier.status
      const job = { ...sequel(earlier.job, sessionId, ""), id: newId() }
      const run = new Run(earlier.lane, { job, phase: "working", settings, permissions, model }, true)
      const work = Effect.gen(function* () {
        yield* jobs.save(job)
        yield* reach(run, {
          startedAt: yield* Clock.currentTimeMillis,
          sessionId: earlier.status.sessionId,
          heard: true,
        })
        background(showProgress(run, () => false))
        return yield* follow(run, lease, turn, ({ stop }) => stop)
      })
      yield* queue.enter(run)
      yield* leaving(run, concluding(run, work)).await
    })

  const live = Effect.fnUntraced(function* (run: Run) {
    const known = (yield* engines.all).find(({ engine }) => engine.id === run.job.engine)
    const steerable = () => Boolean(known?.engine.capabilities.steering) && queue.active(run.lane) !== undefined
    const steered = Effect.gen(function* () {
      if (!run.status.wantsToSteer || run.status.phase !== "queued") return false
      run.update({ wantsToSteer: false })
      if (steerable()) return yield* steerIn(run)
      if (queue.active(run.lane)) run.update({ remark: `${run.job.engine} cannot be steered, so this waits its turn.` })
      return false
    })
    if (yield* steered) return
    background(showProgress(run, steerable))
    while (run.status.phase === "queued" && !run.status.stop) {
      yield* run.until(({ phase, stop, wantsToSteer }) => phase !== "queued" || stop || wantsToSteer)
      if (yield* steered) return
    }
    const tenant: Tenant = { name: tenantName(run.job), onTurn: adopt(run) }
    yield* concluding(run, run.status.stop ? Effect.succeed(CANCELLED) : conduct(run, tenant))
    // With no stored session to go on with, this person's next message needs a new one.
    if (run.job.owner === undefined && run.job.trigger === undefined)
      yield* startAhead(run.job.place, { worktreeExists: run.job.branch !== undefined })
  })

  return {
    begin: (run: Run) => Effect.map(queue.enter(run), () => void leaving(run, live(run))),
    end: (run: Run, result: Result) => Effect.asVoid(Effect.suspend(() => background(conclude(run, result)).await)),
  }
})
