import { Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Database } from "../store/database.ts"
import { reach } from "./follow.ts"
import { RunQueue } from "./queue.ts"
import { type Run, unlessStopped } from "./state/run.ts"
import { JobStore } from "./state/store.ts"

const UNCONFIRMED = "The engine never said whether it took this message. Nothing has been run again."

/** Tries to put a queued run's prompt into the turn under way in its lane. If that works, the run is over. */
export const steerIn = Effect.fnUntraced(function* (run: Run) {
  const target = (yield* RunQueue).active(run.lane)
  if (!target || target === run) return false
  // A turn can be steered only once the engine has begun it.
  yield* unlessStopped(run)(
    target.until(({ phase, session, sessionId }) => phase === "finished" || (session && sessionId)),
  )
  const { session, stop } = target.status
  if (!session || stop || run.status.stop) return false

  yield* reach(run, { startedAt: yield* Clock.currentTimeMillis, sessionId: target.status.sessionId })
  const givenUp = target
    .until(({ phase }) => phase === "finished")
    .pipe(
      Effect.zipRight(Effect.sleep("10 seconds")),
      Effect.map(() => run.stop({ outcome: "interrupted", note: UNCONFIRMED })),
    )
  // What is forwarded from now on could not go with it.
  run.update({ openUntil: undefined })
  const taken = yield* unlessStopped(run)(Effect.raceFirst(session.steer(run.job.prompt), givenUp))
  if (taken === false) yield* reach(run, { startedAt: undefined, sessionId: undefined })
  if (!taken) return false
  run.update({ phase: "finished" })
  const { job, status } = run
  const told = (yield* Delivery).say(job.place.at, "↪️ Added to the running turn.", {
    replyTo: job.replyTo,
    edits: status.messageId,
    origin: target.origin,
    silent: true,
  })
  yield* (yield* Database).transaction(Effect.zipRight((yield* JobStore).remove(job.id), told))
  return true
})
