import * as Prompt from "@effect/cli/Prompt"
import { holdLock, problem } from "@untether/bridge"
import type { Message } from "@untether/chat"
import { valueAt } from "@untether/config"
import { BotApi, getMe, layerBotApi } from "@untether/telegram"
import { patiently, request } from "@untether/telegram/request"
import { translate } from "@untether/telegram/translate"
import { ALLOWED_UPDATES, Update } from "@untether/telegram/update"
import { Effect, Layer, Option, Redacted, Schema } from "effect"
import type { Survey } from "../installation.ts"
import { Shell } from "../shell.ts"

export const savedToken = (found: Survey) => found.setting("transports.telegram.bot_token")

export const allowedUsers = ({ table }: Survey): ReadonlyArray<string> => {
  const listed = valueAt(table, ["transports", "telegram", "allowed_user_ids"])
  return Array.isArray(listed) ? listed.map(String) : []
}

export const askForToken = Effect.map(Prompt.password({ message: "Bot token" }), (typed) =>
  Redacted.value(typed).trim(),
)

/** Checks a token with Telegram. The config's own bot is locked, as a second reader would take a bridge's messages. */
export const connectBot = Effect.fnUntraced(function* (found: Survey, token: string) {
  yield* (yield* Shell).conceal([token])
  const apiBaseUrl = found.setting("transports.telegram.api_base_url")
  const api = yield* Layer.build(layerBotApi({ token: Redacted.make(token), apiBaseUrl }))
  const { username } = yield* getMe.pipe(
    Effect.catchTag("BadToken", () => problem("Telegram refused that token. Copy it again from @BotFather.")),
    Effect.provide(api),
  )
  if (token === savedToken(found)) yield* holdLock(found.path, token)
  return { api, username, token }
})

const BATCH = 100
const Updates = Schema.Array(Schema.Struct({ update_id: Schema.Int }, { key: Schema.String, value: Schema.Unknown }))

const poll = (offset: number | undefined, timeout: number) =>
  patiently(request("getUpdates", { offset, timeout, allowed_updates: ALLOWED_UPDATES }, Updates)).pipe(
    Effect.retry({ while: ({ _tag }) => _tag === "Unreachable", times: 2 }),
    Effect.mapError(({ message }) =>
      problem(`The bot's messages cannot be read (${message}). Stop any other program that uses it, then try again.`),
    ),
  )

/**
 * Runs `invite`, then waits for a new message that is wanted. Updates are left unconfirmed, so that the bridge still
 * gets what was sent while it was down; only a full batch, which would hide newer ones, is passed over.
 */
export const awaitMessage = Effect.fnUntraced(function* <R>(
  invite: Effect.Effect<void, never, R>,
  wanted: (message: Message) => boolean,
) {
  const { botId } = yield* BotApi
  const earlier = new Set<number>()
  let offset: number | undefined
  let invited = false
  while (true) {
    const updates = yield* poll(offset, invited ? 25 : 0)
    for (const update of updates) {
      if (!invited) earlier.add(update.update_id)
      const decoded = earlier.has(update.update_id) ? Option.none() : Schema.decodeUnknownOption(Update)(update)
      const incoming = Option.isSome(decoded) ? translate(decoded.value, botId) : undefined
      if (incoming?._tag === "Message" && wanted(incoming)) return incoming
    }
    const last = updates[BATCH - 1]
    if (last) offset = last.update_id + 1
    else if (invited) yield* Effect.sleep("500 millis")
    else invited = yield* Effect.as(invite, true)
  }
})
