import { hostname } from "node:os"
import { type Batch, TransportDown, type Unreachable } from "@untether/chat"
import { Clock, Effect, Either, Option, Schema } from "effect"
import { BotApi } from "./bot-api.ts"
import { type ApiError, BadToken, isBadToken } from "./errors.ts"
import { getMe } from "./lookups.ts"
import { patiently, request, unreadable } from "./request.ts"
import { translate } from "./translate.ts"
import { ALLOWED_UPDATES, Update } from "./update.ts"

/** Ten seconds inside the call's deadline, which is what replaces a hung poll. */
const POLL_SECONDS = 25
const FIRST_BACKOFF = 250
const LONGEST_BACKOFF = 10_000
/** Each new poll ends the other program's, so a quick retry would only split the messages faster. */
const CONFLICT_BACKOFF = 15_000
/** Two pollers take turns, so a conflict comes and goes. It counts as a new one only after this long without. */
const CONFLICT_OVER_AFTER = 3_600_000

const isConflict = (error: ApiError | Unreachable) => error._tag === "ApiError" && error.code === 409

const explain = (error: ApiError | Unreachable) => {
  if (!isConflict(error)) return `${error.message} Trying again.`
  return /webhook/i.test(error.message)
    ? "This bot has a webhook, so Telegram will not hand over its messages. Remove it with `deleteWebhook`, or use another bot."
    : "Another program is reading this bot's messages, and some will go to it. Stop it, or give each its own bot."
}

/** Passes on a conflict, once for as long as it lasts. */
const makeConflictWarning = (warn: (message: string) => Effect.Effect<void>) => {
  let lastAt = Number.NEGATIVE_INFINITY
  return Effect.fnUntraced(function* (error: ApiError | Unreachable) {
    if (!isConflict(error)) return
    const now = yield* Clock.currentTimeMillis
    const isNew = now - lastAt > CONFLICT_OVER_AFTER
    lastAt = now
    if (isNew) yield* warn(`${explain(error)} This message is from untether on \`${hostname()}\`.`)
  })
}

/** Tries until it works or the token is refused. A problem is logged when it starts and when it ends. */
const persist = Effect.fnUntraced(function* <A, R>(attempt: Effect.Effect<A, ApiError | Unreachable | BadToken, R>) {
  let told: string | undefined
  for (let backoff = FIRST_BACKOFF; ; backoff = Math.min(backoff * 2, LONGEST_BACKOFF)) {
    const outcome = yield* Effect.either(attempt)
    if (Either.isRight(outcome)) {
      if (told) yield* Effect.logInfo("Telegram is answering again.")
      return outcome.right
    }
    const error = outcome.left
    if (error._tag === "BadToken" || isBadToken(error))
      return yield* new TransportDown({ message: new BadToken().message, misconfigured: true })
    if (told !== explain(error)) yield* Effect.logWarning(explain(error))
    told = explain(error)
    yield* Effect.sleep(isConflict(error) ? CONFLICT_BACKOFF : backoff)
  }
})

export const connect = Effect.map(persist(getMe), (bot) => ({
  id: String(bot.id),
  name: bot.username,
  privateTopics: bot.has_topics_enabled,
}))

const hasId = Schema.is(Schema.Struct({ update_id: Schema.Int }))
const decodeUpdate = Schema.decodeUnknownOption(Update)

const poll = (offset: number | undefined) =>
  request(
    "getUpdates",
    // The list sticks from the last call, even another program's, so it is always sent.
    { offset, timeout: POLL_SECONDS, allowed_updates: ALLOWED_UPDATES },
    Schema.Array(Schema.Unknown),
  ).pipe(
    patiently,
    // With no id to move past, the same batch would come straight back.
    Effect.filterOrFail((updates) => updates.length === 0 || updates.some(hasId), unreadable),
    Effect.map((updates) => updates.filter(hasId)),
  )

/** Polls for ever. The next poll is what confirms a batch, and it waits for `store`. */
export const receive = Effect.fnUntraced(function* (
  cursor: string | undefined,
  store: (batch: Batch) => Effect.Effect<void>,
  warn: (message: string) => Effect.Effect<void> = () => Effect.void,
): Effect.fn.Return<never, TransportDown, BotApi> {
  const { botId } = yield* BotApi
  const warnOfConflict = makeConflictWarning(warn)
  // A negative offset would discard the backlog.
  let offset = /^\d+$/.test(cursor ?? "") ? Number(cursor) : undefined
  while (true) {
    const received = yield* persist(Effect.tapError(poll(offset), warnOfConflict))
    const updates: Array<Batch["updates"][number]> = []
    for (const each of received) {
      const update = decodeUpdate(each)
      if (Option.isNone(update)) yield* Effect.logWarning(`Skipped update ${each.update_id}: its form is unknown.`)
      const incoming = Option.isSome(update) && translate(update.value, botId)
      if (incoming) updates.push({ id: String(each.update_id), incoming })
      // Never a running maximum: after a quiet week Telegram starts again from a random id.
      offset = each.update_id + 1
    }
    if (received.length > 0) yield* store({ updates, cursor: String(offset) })
  }
})
