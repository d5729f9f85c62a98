import { projectChats, topicScope, topicsProblems } from "@untether/bridge"
import { type Config, type Environment, voiceModel } from "@untether/config"
import { BotApi, type BotInfo, getChat, getMe, layerBotApi } from "@untether/telegram"
import { checkTopics, getMember, getWebhookHost } from "@untether/telegram/lookups"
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

const webhook = Effect.match(getWebhookHost, {
  onSuccess: (host) =>
    host === undefined
      ? ok("webhook", "none")
      : error(
          "webhook",
          `The bot's messages go to ${host}. Remove that with the Bot API's \`deleteWebhook\`, or use another bot.`,
        ),
  onFailure: ({ message }) => warning("webhook", `not checked: ${message}`),
})

/** Under privacy mode, a bot sees a group's plain messages only if it is an admin there. */
const privacy = Effect.fnUntraced(function* (config: Config, bot: BotInfo) {
  const groups = [config.chat.chat_id, ...projectChats(config)].filter((id) => id.startsWith("-"))
  if (groups.length === 0) return []
  // A group that the bot cannot see at all is another check's finding.
  const isUnheard = (group: string) =>
    Effect.match(getMember(group, String(bot.id)), { onSuccess: ({ admin }) => !admin, onFailure: () => false })
  const unheard = bot.can_read_all_group_messages ? [] : yield* Effect.filter(groups, isUnheard, { concurrency: 4 })
  if (unheard.length === 0)
    return [ok("privacy mode", bot.can_read_all_group_messages ? "off" : "on, which admins are spared")]
  const remedy = "Make the bot an admin there, or turn it off with /setprivacy in BotFather and add the bot again."
  return [error("privacy mode", `Only commands and replies reach the bot in ${unheard.join(", ")}. ${remedy}`)]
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
    const bot = yield* getMe
    const checks = [webhook, chat(config), privacy(config, bot), topics(config, yield* BotApi)] as const
    return [ok("token", `@${bot.username}`), ...(yield* Effect.all(checks, { concurrency: "unbounded" })).flat()]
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
    ? ok("voice", `${voiceModel(chat)}, not tried`)
    : error("voice", "There is no key. Set `voice_transcription_api_key` or `OPENAI_API_KEY`.")
}
