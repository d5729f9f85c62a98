import { Delivery, type Feature, Moves } from "@untether/bridge/api"
import { counted, dotted, duration, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Effect, Ref, Stream } from "effect"
import { servedWebhooks } from "./auth.ts"
import { makeCrons } from "./crons.ts"
import { makeFirings } from "./firings.ts"
import { triggersOf, triggersPage } from "./page.ts"
import { labelOf } from "./target.ts"

/** Crons and webhooks. */
export const triggers: Feature = Effect.gen(function* () {
  const { current, changes } = yield* Configuration
  const delivery = yield* Delivery
  const moves = yield* Moves
  const paused = yield* Ref.make(false)
  const firings = yield* makeFirings
  const crons = yield* makeCrons(firings, paused)
  const configs = Stream.mapEffect(Stream.merge(changes, Stream.void), () => current)

  const serve = Effect.gen(function* () {
    const { triggers, chat } = yield* current
    const { listen } = yield* Effect.promise(() => import("./server.ts"))
    yield* Effect.catchAll(listen(triggers.server, firings, paused), ({ message }) =>
      Effect.zipRight(
        Effect.logWarning(message),
        delivery.say({ chat: chat.chat_id }, sentence(`⚠️ ${message}`), { ephemeral: true }),
      ),
    )
    return yield* Effect.never
  }).pipe(Effect.scoped)

  const followConfig = configs.pipe(
    Stream.tap(() => crons.sync),
    Stream.map((config) => servedWebhooks(config.triggers).length > 0),
    Stream.changes,
    Stream.flatMap((wanted) => (wanted ? serve : Stream.empty), { switch: true }),
    Stream.runDrain,
  )

  return {
    commands: [triggersPage(paused)],
    // Switching triggers on takes a restart, so while they are off there is nothing to follow.
    chore: (yield* current).triggers.enabled ? Effect.zipRight(firings.recover, followConfig) : Effect.void,
    summary: Effect.fnUntraced(function* (chat) {
      const { crons, webhooks } = triggersOf(yield* current, moves, chat)
      if (crons.length + webhooks.length === 0) return undefined
      const counts = `${counted(crons.length, "cron")}, ${counted(webhooks.length, "webhook")}`
      return dotted(`Triggers: ${counts}`, (yield* paused) && "paused")
    }),
    scheduled: Effect.fnUntraced(function* (chat) {
      const now = yield* Clock.currentTimeMillis
      const isPaused = yield* paused
      const here = triggersOf(yield* current, moves, chat).crons
      const times = yield* Effect.forEach(here, crons.dueAt)
      return here.flatMap((cron, index) => {
        const due = times[index]
        if (due === undefined) return []
        return { at: { chat }, text: dotted(labelOf(cron), isPaused ? "paused" : `in ${duration(due - now)}`) }
      })
    }),
  }
})
