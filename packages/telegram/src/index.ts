import { type Transport, TransportDown } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect, Layer } from "effect"
import { type BotApiOptions, layerBotApi } from "./http.ts"
import type { OutboxOptions } from "./outbox.ts"
import { layerTransport } from "./transport.ts"

export { BotApi } from "./bot-api.ts"
export { ApiError, BadToken, type CallError } from "./errors.ts"
export { BotInfo, ChatInfo, getChat, getMe } from "./lookups.ts"
export { type BotApiOptions, layerBotApi, layerTransport }

export interface TelegramOptions extends BotApiOptions, OutboxOptions {}

/** The Telegram transport. Building it makes no call, and fails only on a base URL or a proxy that is not a URL. */
export const layerTelegram = (options: TelegramOptions): Layer.Layer<Transport, TransportDown> =>
  Layer.provide(layerTransport(options), layerBotApi(options))

/** The Telegram transport that the config's `[transports.telegram]` describes. */
export const layerConfiguredTelegram: Layer.Layer<Transport, TransportDown, Configuration> = Layer.unwrapEffect(
  Effect.gen(function* () {
    const { path, current } = yield* Configuration
    const { telegram } = yield* current
    if (!telegram)
      return yield* new TransportDown({
        message: `${path} has no \`transports.telegram.bot_token\`. Add one.`,
        misconfigured: true,
      })
    const groupWritesPerSecond = Effect.map(current, ({ progress }) => progress.group_chat_rps)
    const { bot_token: token, api_base_url: apiBaseUrl, api_local: local } = telegram
    return layerTelegram({ token, apiBaseUrl, local, groupWritesPerSecond })
  }),
)
