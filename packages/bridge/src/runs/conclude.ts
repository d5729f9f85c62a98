import { describeCause } from "@untether/core"
import { Cause, Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Extensions } from "../extension.ts"
import { Secrets } from "../secrets.ts"
import { Database } from "../store/database.ts"
import { History, type PastRun } from "../store/history.ts"
import { JobStore } from "../store/jobs.ts"
import { sentence } from "../text/rich.ts"
import { header } from "./footer.ts"
import { lastParcels } from "./last-parcels.ts"
import type { Result, Run } from "./run.ts"
import { stepLine } from "./step-view.ts"

/** An engine calls every halt `cancelled`; the bridge knows why it asked. An answer that got in first stands. */
const explained = ({ status: { stop, usage } }: Run, result: Result): Result =>
  stop && result.outcome !== "done" ? { answer: result.answer, usage, ...stop } : { ...result, usage }

const pastRun = ({ job, status, activity }: Run, result: Result, now: number): PastRun => ({
  id: job.id,
  at: job.place.at,
  engine: job.engine,
  directory: job.directory,
  sessionId: status.sessionId,
  model: status.model,
  trigger: job.trigger,
  prompt: job.prompt.text,
  outcome: result.outcome,
  answer: result.answer,
  error: result.failure?.message,
  steps: activity.count,
  actions: activity.first.map((step) => stepLine(step, job.directory).text),
  usage: result.usage,
  startedAt: status.startedAt ?? now,
  endedAt: now,
})

/** Ends a run: its last message, its history and its leaving the queue are stored as one. */
export const conclude = Effect.fnUntraced(function* (run: Run, raw: Result) {
  run.update({ phase: "finished" })
  const delivery = yield* Delivery
  const { job, status } = run
  const { at } = job.place
  const result = explained(run, { ...raw, answer: yield* (yield* Secrets).redact(raw.answer) })
  const now = yield* Clock.currentTimeMillis

  // A turn that only carried a late request has nothing to add.
  const silent = run.unprompted && result.outcome === "done" && result.answer === ""
  const parcels = silent ? [] : yield* lastParcels(run, result, now)
  const worthKeeping = status.startedAt !== undefined && (!silent || result.usage)
  const record = Effect.all([
    delivery.post(...parcels),
    (yield* JobStore).remove(job.id),
    worthKeeping ? (yield* History).add(pastRun(run, result, now)) : Effect.void,
    silent && status.messageId !== undefined ? delivery.remove(at.chat, status.messageId) : Effect.void,
  ])
  yield* Effect.catchAllDefect((yield* Database).transaction(record), (defect) => {
    const warning = { to: at, body: sentence(`⚠️ ${describeCause(Cause.die(defect))}`) }
    const unstored = [...parcels, warning].map((parcel) => ({ ...parcel, fleeting: true }))
    return Effect.zipRight(Effect.logError(defect), delivery.post(...unstored))
  })
  yield* Effect.annotateLogs(Effect.logInfo(header(result.outcome, run, now)), { ...at, session: status.sessionId })
  yield* (yield* Extensions).each((hooks) => hooks.afterRun?.(run, result), "5 minutes")
})
