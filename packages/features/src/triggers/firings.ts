import {
  collection,
  Database,
  Machines,
  machineOfContext,
  makeLanes,
  NO_CHAT,
  newId,
  Runs,
  type Services,
} from "@untether/bridge/api"
import { inline, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { describeCause } from "@untether/core"
import { Cause, Clock, Effect, Schema } from "effect"
import { makeBodies } from "./bodies.ts"
import { cronAction } from "./cron-action.ts"
import type { Posted } from "./payload.ts"
import { triggerFirings } from "./records.ts"
import { isCron, labelOf, nameOf, type Trigger } from "./target.ts"
import { planNote, webhookAction } from "./webhook-action.ts"

/** It holds the trigger's name only, so that no secret of the config is stored. */
const Firing = Schema.Struct({ name: Schema.String, contentType: Schema.optional(Schema.String) })

const wantsFailures = (trigger: Trigger) =>
  isCron(trigger) || trigger.notify_on_failure || ["agent_run", "notify_only"].includes(trigger.action)

/** Firings, stored from their acceptance until their work is done: in order for each trigger, and after a crash. */
export const makeFirings = Effect.gen(function* () {
  const services = yield* Effect.context<Services>()
  const { transaction, afterCommit } = yield* Database
  const configuration = yield* Configuration
  const owed = yield* collection("trigger-work", Firing)
  const lastFired = yield* triggerFirings
  const bodies = yield* makeBodies
  const lanes = yield* makeLanes
  const machines = yield* Machines
  const runs = yield* Runs

  const work = Effect.fnUntraced(function* (id: string) {
    const firing = yield* owed.get(NO_CHAT, id)
    if (!firing) return
    const finish = <E>(step: Effect.Effect<void, E>) => transaction(Effect.zipRight(owed.remove(NO_CHAT, id), step))
    const { crons, webhooks } = (yield* configuration.current).triggers
    const trigger = [...crons, ...webhooks].find((each) => nameOf(each) === firing.name)
    if (!trigger) return yield* finish(Effect.logWarning(`${firing.name} left the config before its work was done.`))

    const act = Effect.gen(function* () {
      if (isCron(trigger)) return yield* finish(yield* cronAction(trigger))
      const posted = { contentType: firing.contentType ?? "", body: yield* bodies.read(id) }
      yield* finish(yield* webhookAction(trigger, posted))
    })
    const report = Effect.fnUntraced(function* (why: string) {
      yield* Effect.logWarning(`${firing.name} failed: ${why}`)
      yield* finish(wantsFailures(trigger) ? yield* planNote(trigger, inline("⚠️ ", sentence(why))) : Effect.void)
    })
    yield* Effect.catchAllCause(act, (cause) =>
      Cause.isInterruptedOnly(cause) ? Effect.interrupt : report(describeCause(cause)),
    )
  })
  const begin = (name: string, id: string) => {
    const whole = Effect.zipRight(work(id), bodies.discard(id))
    return lanes.push(name, Effect.provide(Effect.catchAllDefect(whole, Effect.logError), services))
  }

  const store = Effect.fnUntraced(function* (id: string, trigger: Trigger, contentType: string | undefined) {
    const name = nameOf(trigger)
    yield* owed.set(NO_CHAT, id, { name, contentType })
    yield* lastFired.set(NO_CHAT, trigger.id, yield* Clock.currentTimeMillis)
    yield* afterCommit(begin(name, id))
  }, transaction)

  return {
    /** Whether an earlier firing has yet to begin, because its machine is away. */
    awaitsMachine: Effect.fnUntraced(function* (trigger: Trigger) {
      if (!machines.isAway({ machine: machineOfContext(yield* configuration.current, trigger) })) return false
      const isQueued = runs
        .all()
        .some(({ job, status }) => job.trigger === labelOf(trigger) && status.startedAt === undefined)
      return isQueued || (yield* owed.list()).some(({ value }) => value.name === nameOf(trigger))
    }),
    accept: Effect.fnUntraced(function* (trigger: Trigger, posted?: Posted) {
      const id = newId()
      if (posted) yield* bodies.keep(id, posted.body)
      yield* store(id, trigger, posted?.contentType)
    }),
    /** Must end before any request is accepted. */
    recover: Effect.gen(function* () {
      const left = yield* owed.list()
      yield* bodies.keepOnly(new Set(left.map(({ key }) => key)))
      for (const { key, value } of left) yield* begin(value.name, key)
    }),
  }
})
export type Firings = Effect.Effect.Success<typeof makeFirings>
