import type { SteerOutcome } from "@untether/machine"
import { Effect } from "effect"
import { Engines } from "../../machines/engines.ts"
import { machineFor } from "../../machines/machines.ts"
import { signedPrompt } from "../../routing/job.ts"
import { History } from "../../store/history.ts"
import { RunQueue } from "../queue.ts"
import type { Run } from "../state/run.ts"
import type { Steering } from "../state/state.ts"
import { Input } from "../step/messages.ts"
import { type LiveRun, report } from "../writer.ts"

/** Whether this run's prompt could go into the turn that is under way in its lane. */
export const canSteer = Effect.fnUntraced(function* (run: Run) {
  const queue = yield* RunQueue
  const engine = yield* (yield* Engines).find(run.job.engine)
  return () => !run.job.unplaced && Boolean(engine?.capabilities.steering) && queue.active(run.lane) !== undefined
})

/** Finds the turn that a queued run's prompt is to go into. */
export const aimSteer = Effect.fnUntraced(function* (run: LiveRun) {
  const { job, lane } = run.view
  const steerable = yield* canSteer(run.view)
  const target = (yield* RunQueue).active(lane)?.view
  if (!target || !steerable()) {
    const remark = target && `${job.engine} cannot be steered, so this waits its turn.`
    return yield* report(run, Input.SteerGivenUp({ remark }))
  }
  yield* target.until(({ phase, turn, sessionId }) => phase === "finished" || (turn?.sent !== undefined && sessionId))
  const { phase, turn, stop, sessionId } = target.status
  const open = turn && phase !== "finished" && !stop
  yield* report(
    run,
    open ? Input.SteerAimed({ runId: target.job.id, turnId: turn.id, sessionId }) : Input.SteerGivenUp({}),
  )
})

export const steer = Effect.fnUntraced(function* (run: LiveRun, { id: steerId, runId, turnId }: Steering) {
  const history = yield* History
  // The worker knows neither the steer nor its turn. If that turn came to its end, the steer never got there.
  const byTargetsEnd = Effect.map(
    history.get(runId),
    (target): SteerOutcome => (target && target.outcome !== "interrupted" ? "refused" : "unconfirmed"),
  )
  const outcome = yield* Effect.orElse(
    (yield* machineFor(run.view.job)).patient.calls.Steer({ turnId, steerId, prompt: signedPrompt(run.view.job) }),
    () => byTargetsEnd,
  )
  yield* report(run, Input.SteerEnded({ outcome }))
})

/** A prompt that goes with a reply has to be with the engine first, or the model would go on without it. */
export const awaitSteer = Effect.fnUntraced(function* (runId: string) {
  const steered = (yield* RunQueue)
    .get(runId)
    ?.view.until(({ phase, wantsToSteer }) => phase !== "queued" || !wantsToSteer)
  if (steered) yield* Effect.timeoutOption(steered, "5 seconds")
})
