/** `untether/telegram`: the Telegram transport. */
export { layerConfiguredTelegram, layerTelegram, type TelegramOptions } from "@untether/telegram"
