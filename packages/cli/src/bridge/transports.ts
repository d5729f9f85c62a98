import type { Configuration } from "@untether/bridge/config/configuration"
import type { PluginTransport } from "@untether/bridge/plugin"
import { problem } from "@untether/bridge/problem"
import { layerTelegram } from "@untether/telegram"
import { Effect } from "effect"

/** The transport's layer, what to tell the user once it is up, and what to leave for after a restart. */
export const chooseTransport = Effect.fnUntraced(function* (
  { current, folder }: Configuration["Type"],
  plugged: ReadonlyArray<PluginTransport>,
) {
  const { transport: id, telegram, transports } = yield* current
  if (id === "local") return yield* (yield* Effect.promise(() => import("./local-chat.ts"))).localChat(folder)
  const groupWritesPerSecond = Effect.map(current, ({ progress }) => progress.group_chat_rps)
  const layer =
    id === "telegram" && telegram
      ? layerTelegram({ token: telegram.bot_token, apiBaseUrl: telegram.api_base_url, groupWritesPerSecond })
      : plugged.find((each) => each.id === id)?.layer(transports[id] ?? {})
  if (layer) return { layer, announce: Effect.void, handOver: Effect.void }
  const known = ["telegram", "local", ...plugged.map((each) => each.id)].join(", ")
  return yield* problem(`There is no transport \`${id}\`. Choose from: ${known}.`)
})
