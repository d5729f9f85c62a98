import { type PluginTransport, problem } from "@untether/bridge"
import { Configuration } from "@untether/config"
import { layerConfiguredTelegram } from "@untether/telegram"
import { Effect, Layer } from "effect"

/** The transport's layer, and what to tell the user once it is up. */
export const chooseTransport = Effect.fnUntraced(function* (
  configuration: Configuration["Type"],
  plugged: ReadonlyArray<PluginTransport>,
) {
  const { transport: id, transports } = yield* configuration.current
  if (id === "local") return yield* (yield* Effect.promise(() => import("./local-chat.ts"))).localChat(configuration)
  const layer =
    id === "telegram"
      ? Layer.provide(layerConfiguredTelegram, Layer.succeed(Configuration, configuration))
      : plugged.find((each) => each.id === id)?.layer(transports[id] ?? {})
  if (layer) return { layer, announce: Effect.void }
  const known = ["telegram", "local", ...plugged.map((each) => each.id)].join(", ")
  return yield* problem(`There is no transport \`${id}\`. Choose from: ${known}.`)
})
