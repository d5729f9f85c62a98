import { allowsLess, type Lease, type RunEvent } from "@untether/core"
import { Clock, Effect, type Stream } from "effect"
import { newId } from "../ids.ts"
import { sequel } from "../routing/job.ts"
import { Database } from "../store/database.ts"
import { bookkeeping, follow, reach } from "./follow.ts"
import { levelNow } from "./level.ts"
import { Run } from "./state/run.ts"
import { JobStore } from "./state/store.ts"

const LOWERED = "The agent began this by itself, and permissions were lowered since. Send a message to go on."

/** The run for a turn that the engine has begun by itself, in the session of an earlier run. */
export const unpromptedRun = ({ lane, job, status }: Run) => {
  const { sessionId, settings, permissions, strict, askEdits, model } = status
  const own = { ...sequel(job, sessionId ?? "", ""), id: newId() }
  return new Run(
    lane,
    { job: own, phase: "working", sessionId, heard: true, settings, permissions, strict, askEdits, model },
    true,
  )
}

/** `show` is run once the job is stored, so that a restart knows of its progress message. */
export const followUnprompted = Effect.fnUntraced(function* (
  run: Run,
  lease: Lease,
  turn: Stream.Stream<RunEvent>,
  show: Effect.Effect<unknown>,
) {
  const { job, status } = run
  run.update({ startedAt: yield* Clock.currentTimeMillis })
  // As one, or a restart could take it for a prompt that is still to be run.
  yield* bookkeeping((yield* Database).transaction(Effect.zipRight((yield* JobStore).add(job), reach(run, {}))))
  // The process is still at the level of its last prompt, and only a prompt can change that.
  const { allowance } = yield* levelNow(job, status.sessionId)
  if (status.permissions && allowsLess(allowance.permissions, status.permissions)) {
    run.stop({ outcome: "cancelled", note: LOWERED })
    yield* lease.discard
  }
  yield* show
  return yield* follow(run, lease, turn, ({ stop }) => stop)
})
