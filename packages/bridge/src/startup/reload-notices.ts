import { sentence } from "@untether/chat"
import { ConfigChange, Configuration } from "@untether/config"
import { Effect, Stream } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { projectChats } from "../routing/place.ts"
import { Runs } from "../runs/runs.ts"

const KEYS_NAMED = 12

const keys = (title: string, all: ReadonlyArray<string>) => {
  const more = all.length > KEYS_NAMED ? ` and ${all.length - KEYS_NAMED} more` : ""
  return all.length > 0
    ? [
        `${title}: ${all
          .slice(0, KEYS_NAMED)
          .map((key) => `\`${key}\``)
          .join(", ")}${more}`,
      ]
    : []
}

const describeChange = ConfigChange.$match({
  Rejected: ({ message }) => `⚠️ The config was not reloaded, so the earlier settings stay. ${message}`,
  Applied: ({ applied, awaitingRestart, warnings }) =>
    [
      "🔧 The config changed.",
      ...keys("In force now", applied),
      ...keys("After a /restart", awaitingRestart),
      ...warnings.map((warning) => `⚠️ ${warning}`),
    ].join("\n"),
})

/** A level that the config lowers or raises reaches the turns that are under way. */
export const followReloads = Effect.gen(function* () {
  const runs = yield* Runs
  yield* Stream.runForEach((yield* Configuration).changes, () =>
    Effect.forEach(runs.all(), (run) => runs.followLevel(run)),
  )
})

/** Tells the project chats and the allowed users, or else the main chat, what an edit of the config did. */
export const announceReloads = Effect.gen(function* () {
  const configuration = yield* Configuration
  const delivery = yield* Delivery
  const news = Stream.filter(configuration.changes, (change) => !(change._tag === "Applied" && change.requested))
  yield* Stream.runForEach(news, (change) =>
    Effect.flatMap(configuration.current, (config) => {
      const chats = new Set([...projectChats(config), ...config.chat.allowed_user_ids])
      const tell = (chat: string) =>
        delivery.say({ chat }, sentence(describeChange(change)), { silent: change._tag === "Applied", ephemeral: true })
      return Effect.forEach(chats.size > 0 ? chats : [config.chat.chat_id], tell)
    }),
  )
})
