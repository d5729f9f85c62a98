import { describeCause } from "@untether/core"
import { Cause, Clock, Effect, Schema } from "effect"
import { Configuration } from "../../config/configuration.ts"
import { newId } from "../../ids.ts"
import { makeLanes } from "../../lanes.ts"
import type { Services } from "../../services.ts"
import { collection, NO_CHAT } from "../../store/collection.ts"
import { Database } from "../../store/database.ts"
import { inline, sentence } from "../../text/rich.ts"
import { cronAction } from "./cron-action.ts"
import { Posted } from "./payload.ts"
import { triggerFirings } from "./records.ts"
import { nameOf, type Trigger } from "./target.ts"
import { planNote, webhookAction } from "./webhook-action.ts"

/** It holds the trigger's name only, so that no secret of the config is stored. */
const Firing = Schema.Struct({ name: Schema.String, posted: Schema.optional(Posted) })

const NOTHING_POSTED: Posted = { contentType: "", body: new Uint8Array() }

const wantsFailures = (trigger: Trigger) =>
  "schedule" in trigger || trigger.notify_on_failure || ["agent_run", "notify_only"].includes(trigger.action)

/** Firings, stored from their acceptance until their work is done: in order for each trigger, and after a crash. */
export const makeFirings = Effect.gen(function* () {
  const services = yield* Effect.context<Services>()
  const { transaction, afterCommit } = yield* Database
  const configuration = yield* Configuration
  const owed = yield* collection("trigger-work", Firing)
  const lastFired = yield* triggerFirings
  const lanes = yield* makeLanes

  const work = Effect.fnUntraced(function* (id: string) {
    const firing = yield* owed.get(NO_CHAT, id)
    if (!firing) return
    const finish = <E>(step: Effect.Effect<void, E>) => transaction(Effect.zipRight(owed.remove(NO_CHAT, id), step))
    const { crons, webhooks } = (yield* configuration.current).triggers
    const trigger = [...crons, ...webhooks].find((each) => nameOf(each) === firing.name)
    if (!trigger) return yield* finish(Effect.logWarning(`${firing.name} left the config before its work was done.`))

    const act = Effect.gen(function* () {
      const { posted = NOTHING_POSTED } = firing
      yield* finish("schedule" in trigger ? yield* cronAction(trigger) : yield* webhookAction(trigger, posted))
    })
    const report = Effect.fnUntraced(function* (why: string) {
      yield* Effect.logWarning(`${firing.name} failed: ${why}`)
      yield* finish(wantsFailures(trigger) ? yield* planNote(trigger, inline("⚠️ ", sentence(why))) : Effect.void)
    })
    yield* Effect.catchAllCause(act, (cause) =>
      Cause.isInterruptedOnly(cause) ? Effect.interrupt : report(describeCause(cause)),
    )
  })
  const begin = (name: string, id: string) =>
    lanes.push(name, Effect.provide(Effect.catchAllDefect(work(id), Effect.logError), services))

  return {
    accept: Effect.fnUntraced(function* (trigger: Trigger, posted?: Posted) {
      const [name, id] = [nameOf(trigger), newId()]
      yield* owed.set(NO_CHAT, id, { name, posted })
      yield* lastFired.set(NO_CHAT, trigger.id, yield* Clock.currentTimeMillis)
      yield* afterCommit(begin(name, id))
    }, transaction),
    recover: Effect.flatMap(owed.list(), (left) => Effect.forEach(left, ({ key, value }) => begin(value.name, key))),
  }
})
export type Firings = Effect.Effect.Success<typeof makeFirings>
