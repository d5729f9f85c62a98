import { sentence } from "@untether/chat"
import { answerOf, describeCause, joinMessages, yieldToIo } from "@untether/core"
import { Cause, Clock, Effect } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import type { OutgoingMessage } from "../../delivery/outgoing.ts"
import { EngineCommands } from "../../machines/engine-commands.ts"
import { machineFor } from "../../machines/machines.ts"
import type { Job } from "../../routing/job.ts"
import { Secrets } from "../../secrets.ts"
import { Database } from "../../store/database.ts"
import { History, type PastRun } from "../../store/history.ts"
import { PendingWrites } from "../../store/pending-writes.ts"
import { Extensions } from "../hooks/extensions.ts"
import type { Offers } from "../offers.ts"
import { answeredMarker } from "../state/answered-marker.ts"
import type { Run } from "../state/run.ts"
import { saidStore } from "../state/said-store.ts"
import { heldIds, type Result } from "../state/state.ts"
import { RunStore } from "../state/store.ts"
import { header } from "../view/footer.ts"
import { stepLine } from "../view/steps.ts"
import { lastMessages } from "./last-messages.ts"
import { finishSteered, settleSteers } from "./steered.ts"

const pastRun = (
  { job, status, activity }: Run,
  result: Result,
  plans: ReadonlyArray<string>,
  now: number,
): PastRun => ({
  id: job.id,
  at: job.place.at,
  machine: job.machine,
  engine: job.engine,
  project: job.project,
  branch: job.branch,
  directory: job.directory,
  sessionId: status.sessionId,
  model: status.model,
  trigger: job.trigger,
  predecessor: job.predecessor?.runId,
  atDesk: status.atDesk,
  prompt: job.prompt.text,
  outcome: result.outcome,
  plans: plans.length > 0 ? plans : undefined,
  answer: joinMessages(result.messages ?? []),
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
  const arrived = yield* delivery.post(...messages.map((message) => ({ ...message, ephemeral: true })))
  yield* delivery.background(Effect.all([arrived, marker.set, recordLater]))
  yield* delivery.post({ ...warning, ephemeral: true })
})

/** Its last message, its history and its leaving the store are committed as one. */
const tellOutcome = Effect.fnUntraced(function* (run: Run, raw: Result) {
  const delivery = yield* Delivery
  const secrets = yield* Secrets
  const { job, status } = run
  const { at } = job.place
  // A run that an earlier version finished has only an answer.
  const said = yield* secrets.redactAll(raw.messages ?? (raw.answer ? [{ text: raw.answer }] : []))
  const result = { ...raw, answer: answerOf(said), messages: said }
  const plans = yield* Effect.forEach(run.activity.plans.values(), (plan) => secrets.redact(plan))
  const now = yield* Clock.currentTimeMillis

  // A turn that only carried a late request has nothing to add.
  const silent = run.unprompted && result.outcome === "done" && result.answer === ""
  const messages = silent ? [] : yield* lastMessages(run, result, now)
  const worthKeeping = status.startedAt !== undefined && (!silent || result.usage)
  const { transaction } = yield* Database
  const record = Effect.all([
    (yield* RunStore).remove(job.id),
    (yield* saidStore).remove(heldIds(status)),
    Effect.provide(
      settleSteers(run, result.outcome === "done" && !status.cutShort),
      yield* Effect.context<Database | Delivery | Offers>(),
    ),
    worthKeeping ? (yield* History).add(pastRun(run, result, plans, now)) : Effect.void,
    silent && status.messageId !== undefined ? delivery.remove(at.chat, status.messageId) : Effect.void,
  ])
  yield* Effect.catchAllDefect(transaction(Effect.zipRight(delivery.post(...messages), record)), (defect) =>
    sendUnstored(job, messages, transaction(record), defect),
  )
  return result
})

/** Ends a run. Only once its outcome is stored may the worker forget its turns. */
export const finishRun = Effect.fnUntraced(function* (run: Run) {
  const machine = (yield* machineFor(run.job)).patient.calls
  const { job, status } = run
  const result = status.result
    ? yield* tellOutcome(run, status.result)
    : yield* Effect.as(finishSteered(run), undefined)
  // The answer goes out ahead of the tidying up.
  yield* yieldToIo
  if (result) {
    const line = header(result.outcome, run, yield* Clock.currentTimeMillis)
    yield* Effect.annotateLogs(Effect.logInfo(line), { ...job.place.at, session: status.sessionId })
  }
  if (status.startedAt !== undefined)
    yield* (yield* EngineCommands).learn(job, machine.Commands({ engine: job.engine }))
  const ids = heldIds(status)
  if (ids.length > 0) yield* Effect.ignore(machine.Forget({ ids }))
  if (!result) return
  // Kept, its session could start turns of its own in a chat that has moved on.
  if (status.detached && status.turn && status.sessionId !== undefined)
    yield* Effect.ignore(machine.CloseIdle({ sessionId: status.sessionId }))
  yield* (yield* Extensions).each((hooks) => hooks.afterRun?.(run, result))
})
