import { type Config, Configuration } from "@untether/config"
import { Effect, Layer, Record } from "effect"
import { Moves } from "../store/moves.ts"
import { configuredChats } from "./place.ts"

/** The config with each chat under the id that it has now, so that a group turned supergroup needs no edit. */
export const layerMovedChats = Layer.effect(
  Configuration,
  Effect.gen(function* () {
    const configuration = yield* Configuration
    const { current } = yield* Moves
    const follow = (config: Config): Config =>
      configuredChats(config).every((chat) => current(chat) === chat)
        ? config
        : {
            ...config,
            chat: { ...config.chat, chat_id: current(config.chat.chat_id) },
            projects: Record.map(config.projects, (project) => ({
              ...project,
              chat_id: project.chat_id && current(project.chat_id),
            })),
          }
    return { ...configuration, current: Effect.map(configuration.current, follow) }
  }),
)
