import { describeCause } from "@untether/core"
import { Cause, Clock, Effect } from "effect"
import { Configuration } from "../config/configuration.ts"
import { Delivery } from "../delivery/delivery.ts"
import type { Parcel } from "../delivery/parcel.ts"
import { Spool } from "../delivery/spool.ts"
import { Engines } from "../engines/engines.ts"
import { Extensions } from "../extension.ts"
import { Secrets } from "../secrets.ts"
import { Setup } from "../setup.ts"
import { Database } from "../store/database.ts"
import { History, type PastRun } from "../store/history.ts"
import { JobStore } from "../store/jobs.ts"
import { rich, sentence } from "../text/rich.ts"
import { Transport } from "../transport/transport.ts"
import { finalMessages } from "./final-view.ts"
import { header } from "./footer.ts"
import { nextSteps } from "./next-steps.ts"
import { Offers } from "./offers.ts"
import type { Result, Run } from "./run.ts"
import { stepLine } from "./step-view.ts"

/** An engine calls every halt `cancelled`; the bridge knows why it asked. An answer that got in first stands. */
const explained = ({ status, activity }: Run, result: Result): Result => {
  const usage = result.usage ?? activity.usage
  return status.stop && result.outcome !== "done"
    ? { answer: result.answer, usage, ...status.stop }
    : { ...result, usage }
}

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

const lastParcels = Effect.fnUntraced(function* (run: Run, result: Result, now: number) {
  const { job, status, origin } = run
  const engine = (yield* (yield* Engines).all).find((known) => known.engine.id === job.engine)?.engine
  const garnishes = yield* (yield* Extensions).each((hooks) => hooks.garnish?.(run, result))
  const offered = yield* (yield* Offers)
    .make(job.place.at.chat, nextSteps(status, result, engine?.capabilities))
    .pipe(Effect.catchAllDefect(() => Effect.succeed([])))
  const buttons = [offered, ...garnishes.flatMap((garnish) => garnish.buttons ?? [])].filter((row) => row.length > 0)
  const config = yield* (yield* Configuration).current
  const { messages, overflows } = finalMessages(run, result, {
    config,
    engine,
    now,
    garnishes,
    limits: (yield* Transport).limits,
  })

  // A person who cancelled needs no notification of it.
  const inPlace =
    !(yield* Setup).finalNotify || result.outcome === "interrupted" || (result.outcome === "cancelled" && !result.note)
  const envelope = { to: job.place.at, replyTo: job.replyTo, origin }
  const parcels = messages.map((body, index): Parcel => {
    const last = index === messages.length - 1
    return {
      ...envelope,
      body,
      silent: index > 0,
      buttons: last && buttons.length > 0 ? buttons : undefined,
      edits: inPlace && index === 0 ? status.messageId : undefined,
      replaces: !inPlace && last ? status.messageId : undefined,
    }
  })
  // An edit notifies nobody, and whoever waits for this run needs to know.
  if (result.outcome === "interrupted" && status.messageId !== undefined)
    parcels.push({
      ...envelope,
      replyTo: status.messageId,
      body: rich("⚠️ This run was cut off. Tap Resume on it to go on."),
    })
  if (!overflows) return parcels
  const whole = yield* Effect.match((yield* Spool).text("answer.md", result.answer), {
    onSuccess: (file) => ({ body: rich(""), file }),
    onFailure: () => ({ body: rich(result.answer) }),
  })
  return [...parcels, { ...envelope, ...whole, silent: true }]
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
  const record = Effect.all([
    delivery.post(...parcels),
    (yield* JobStore).remove(job.id),
    status.startedAt === undefined || (silent && !result.usage)
      ? Effect.void
      : (yield* History).add(pastRun(run, result, now)),
    silent && status.messageId !== undefined ? delivery.remove(at.chat, status.messageId) : Effect.void,
  ])
  yield* Effect.catchAllDefect((yield* Database).transaction(record), (defect) => {
    const warning = { to: at, body: sentence(`⚠️ ${describeCause(Cause.die(defect))}`) }
    const unstored = [...parcels, warning].map((parcel) => ({ ...parcel, fleeting: true }))
    return Effect.zipRight(Effect.logError(defect), delivery.post(...unstored))
  })
  yield* Effect.annotateLogs(Effect.logInfo(header(result.outcome, run, now)), { ...at, session: status.sessionId })
  yield* (yield* Extensions).each((hooks) => hooks.afterRun?.(run, result))
})
