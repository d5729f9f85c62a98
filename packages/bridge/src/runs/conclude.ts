import { sentence } from "@untether/chat"
import { describeCause } from "@untether/core"
import { Cause, Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import type { OutgoingMessage } from "../delivery/outgoing.ts"
import type { Job } from "../routing/job.ts"
import { Secrets } from "../secrets.ts"
import { Database } from "../store/database.ts"
import { History, type PastRun } from "../store/history.ts"
import { PendingWrites } from "../store/pending-writes.ts"
import { lastMessages } from "./execute/last-messages.ts"
import { Extensions } from "./hooks/extensions.ts"
import { answeredMarker } from "./state/answered-marker.ts"
import type { Result, Run } from "./state/run.ts"
import { JobStore } from "./state/store.ts"
import { header } from "./view/footer.ts"
import { stepLine } from "./view/steps.ts"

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

/** The store has failed, so the last message goes without it. Once that has arrived, no restart may report the run. */
const sendUnstored = Effect.fnUntraced(function* (
  job: Job,
  messages: ReadonlyArray<OutgoingMessage>,
  record: Effect.Effect<unknown>,
  defect: unknown,
) {
  const delivery = yield* Delivery
  const marker = yield* answeredMarker(job)
  const recordLater = (yield* PendingWrites).add(Effect.zipRight(record, marker.clear))
  yield* Effect.logError(defect)
  const warning = { to: job.place.at, body: sentence(`⚠️ ${describeCause(Cause.die(defect))}`) }
  const arrived = yield* delivery.post(...messages.map((outgoing) => ({ ...outgoing, ephemeral: true })))
  yield* delivery.background(Effect.all([arrived, marker.set, recordLater]))
  yield* delivery.post({ ...warning, ephemeral: true })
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
  const messages = silent ? [] : yield* lastMessages(run, result, now)
  const worthKeeping = status.startedAt !== undefined && (!silent || result.usage)
  const { transaction } = yield* Database
  const record = Effect.all([
    (yield* JobStore).remove(job.id),
    worthKeeping ? (yield* History).add(pastRun(run, result, now)) : Effect.void,
    silent && status.messageId !== undefined ? delivery.remove(at.chat, status.messageId) : Effect.void,
  ])
  yield* Effect.catchAllDefect(transaction(Effect.zipRight(delivery.post(...messages), record)), (defect) =>
    sendUnstored(job, messages, transaction(record), defect),
  )
  yield* Effect.annotateLogs(Effect.logInfo(header(result.outcome, run, now)), { ...at, session: status.sessionId })
  yield* (yield* Extensions).each((hooks) => hooks.afterRun?.(run, result), "5 minutes")
})
