import { projectChats, topicScope, topicsProblems } from "@untether/bridge"
import type { Config, Environment } from "@untether/config"
import { BotApi, getChat, getMe, layerBotApi } from "@untether/telegram"
import { checkTopics } from "@untether/telegram/lookups"
import { Effect } from "effect"
import { error, type Finding, ok, warning } from "./finding.ts"

const chat = (config: Config) =>
  Effect.match(getChat(config.chat.chat_id), {
    onSuccess: ({ type, id }) => ok("chat", `${type} ${id}`),
    // With project chats, the main one may be a placeholder.
    onFailure: ({ message }) =>
      (projectChats(config).length > 0 ? warning : error)(
        "chat",
        `${message}. Check \`chat_id\` with \`untether chat-id\`.`,
      ),
  })

const topics = (config: Config, api: BotApi["Type"]) =>
  Effect.match(
    topicsProblems(config, (chat) => Effect.provideService(checkTopics(chat), BotApi, api)),
    {
      onSuccess: (problems): ReadonlyArray<Finding> =>
        problems.length > 0
          ? problems.map(({ severity, message }) => ({ check: "topics", status: severity, detail: message }))
          : [ok("topics", config.chat.topics.enabled ? `scope ${topicScope(config)}` : "off")],
      onFailure: ({ message }) => [error("topics", message)],
    },
  )

export const telegramFindings = (config: Config): Effect.Effect<ReadonlyArray<Finding>> => {
  if (config.transport !== "telegram" || !config.telegram) return Effect.succeed([ok("transport", config.transport)])
  return Effect.gen(function* () {
    const { username } = yield* getMe
    return [ok("token", `@${username}`), yield* chat(config), ...(yield* topics(config, yield* BotApi))]
  }).pipe(
    Effect.provide(layerBotApi({ token: config.telegram.bot_token, apiBaseUrl: config.telegram.api_base_url })),
    Effect.catchAll(({ message }) =>
      Effect.succeed([error("token", message), warning("chat", "not checked"), warning("topics", "not checked")]),
    ),
  )
}

export const filesFinding = ({ chat: { files } }: Config): Finding => {
  const who = files.allowed_user_ids.length > 0 ? "for the users listed" : "for private chats and group admins"
  return ok("file transfer", files.enabled ? `on, ${who}` : "off")
}

export const voiceFinding = ({ chat }: Config, env: Environment): Finding => {
  if (!chat.voice_transcription) return ok("voice", "off")
  return chat.voice_transcription_api_key || env.OPENAI_API_KEY || chat.voice_transcription_base_url
    ? ok("voice", `${chat.voice_transcription_model}, not tried`)
    : error("voice", "There is no key. Set `voice_transcription_api_key` or `OPENAI_API_KEY`.")
}
