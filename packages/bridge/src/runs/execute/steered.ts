import { Duration, Effect, Schema } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import { Job } from "../../routing/job.ts"
import { collection } from "../../store/collection.ts"
import { Database } from "../../store/database.ts"
import { History } from "../../store/history.ts"
import { ABOUT, Origin } from "../../store/origins.ts"
import { Offers } from "../offers.ts"
import type { Run } from "../state/run.ts"
import { RunStore } from "../state/store.ts"

const Steer = Schema.Struct({ job: Job, origin: Origin, messageId: Schema.optional(Schema.String) })
type Steer = typeof Steer.Type

/** By the run that they were put into. An engine holds a steer until its next step, and drops it if the turn stops. */
const steers = collection("steers", Schema.Array(Steer), Duration.days(7))

const offerAgain = Effect.fnUntraced(function* ({ job, origin, messageId }: Steer, runId: string) {
  const again = { label: "Send it again", job: { ...job, session: { _tag: "OfRun" as const, runId } } }
  const buttons = [yield* (yield* Offers).make(job.place.at.chat, [again])]
  const text = "↪️ The turn ended early, perhaps before the agent had read this."
  yield* (yield* Delivery).say(job.place.at, text, {
    ...{ replyTo: job.replyTo, edits: messageId, origin, buttons, silent: true },
  })
})

/** Ends a run whose prompt has become part of another, as a steer or as the answer to a request. */
export const finishSteered = Effect.fnUntraced(function* ({ job, status, origin: own }: Run) {
  const delivery = yield* Delivery
  const records = yield* steers
  const { transaction } = yield* Database
  const { chat } = job.place.at
  const runId = status.steering?.runId
  const origin = { ...own, runId: runId ?? job.id, about: ABOUT.progress }
  const steer = { job, origin, messageId: status.messageId }
  const say = (text: string) =>
    delivery.say(job.place.at, text, { replyTo: job.replyTo, edits: status.messageId, origin, silent: true })
  const change = (id: string, update: (all: ReadonlyArray<Steer>) => ReadonlyArray<Steer>) =>
    Effect.flatMap(records.get(chat, id), (all = []) => {
      const next = update(all)
      return next.length > 0 ? records.set(chat, id, next) : Effect.void
    })

  yield* Effect.gen(function* () {
    yield* (yield* RunStore).remove(job.id)
    if (runId === undefined) return yield* say("↪️ Sent as your answer to the request.")
    const ended = yield* (yield* History).get(runId)
    if (ended && ended.outcome !== "done") return yield* offerAgain(steer, runId)
    const arrived = yield* say("↪️ Added to the running turn.")
    if (ended) return
    yield* change(runId, (all) => [...all, steer])
    const noteId = ([messageId]: ReadonlyArray<string>) =>
      change(runId, (all) => all.map((each) => (each.job.id === job.id ? { ...each, messageId } : each)))
    if (status.messageId === undefined)
      yield* delivery.background(Effect.flatMap(arrived, (ids) => transaction(noteId(ids))))
  }).pipe(transaction)
})

/** Offers again what was steered into a run that did not come to its end. It belongs in the run's last transaction. */
export const settleSteers = Effect.fnUntraced(function* ({ job }: Run, done: boolean) {
  const taken = (yield* (yield* steers).take(job.place.at.chat, job.id)) ?? []
  if (!done) for (const steer of taken) yield* offerAgain(steer, job.id)
})
