import { type Config, Configuration } from "@untether/config"
import { Effect, Layer, Record } from "effect"
import { Moves } from "../store/moves.ts"
import { configuredChats, triggerChats } from "./place.ts"

const withChatIds = (config: Config, current: (chat: string) => string): Config => {
  const follow = <A extends { readonly chat_id?: string | undefined }>(table: A): A =>
    table.chat_id === undefined ? table : { ...table, chat_id: current(table.chat_id) }
  const { chat, projects, triggers } = config
  return {
    ...config,
    chat: follow(chat),
    projects: Record.map(projects, follow),
    triggers: { ...triggers, crons: triggers.crons.map(follow), webhooks: triggers.webhooks.map(follow) },
  }
}

/** The config with each chat under the id that it has now, so that a group turned supergroup needs no edit. */
export const layerMovedChats = Layer.effect(
  Configuration,
  Effect.gen(function* () {
    const configuration = yield* Configuration
    const { current } = yield* Moves
    const hasMoved = (config: Config) =>
      [...configuredChats(config), ...triggerChats(config)].some((chat) => current(chat) !== chat)
    /** Readers take a new object for a new config, and configure every worker again. */
    const followed = new WeakMap<Config, Config>()
    const follow = (config: Config) => {
      const last = followed.get(config) ?? config
      if (!hasMoved(last)) return last
      const next = withChatIds(config, current)
      followed.set(config, next)
      return next
    }
    return { ...configuration, current: Effect.map(configuration.current, follow) }
  }),
)
