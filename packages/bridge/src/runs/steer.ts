import { Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Database } from "../store/database.ts"
import { JobStore } from "../store/jobs.ts"
import { reach } from "./follow.ts"
import { RunQueue } from "./queue.ts"
import type { Run } from "./run.ts"

/** Tries to put a queued run's prompt into the turn under way in its lane. If that works, the run is over. */
export const steerIn = Effect.fnUntraced(function* (run: Run) {
  const target = (yield* RunQueue).active(run.lane)
  if (!target || target === run) return false
  // A turn can be steered only once the engine has begun it.
  const begun = target.until(({ phase, session, sessionId }) => phase === "finished" || (session && sessionId))
  yield* Effect.raceFirst(
    begun,
    run.until(({ stop }) => stop),
  )
  const { session, stop } = target.status
  if (!session || stop || run.status.stop) return false

  yield* reach(run, { startedAt: yield* Clock.currentTimeMillis, sessionId: target.status.sessionId })
  if (!(yield* session.steer(run.job.prompt))) {
    yield* reach(run, { startedAt: undefined, sessionId: undefined })
    return false
  }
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
