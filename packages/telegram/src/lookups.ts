import { type TopicsProblem, Unreachable } from "@untether/chat"
import { Effect, Schema } from "effect"
import { BotApi } from "./bot-api.ts"
import { asTransportError, BadToken, isBadToken } from "./errors.ts"
import { patiently, request } from "./request.ts"

const flag = Schema.optionalWith(Schema.Boolean, { default: () => false })

export const BotInfo = Schema.Struct({
  id: Schema.Number,
  username: Schema.String,
  has_topics_enabled: flag,
  /** False under privacy mode. */
  can_read_all_group_messages: flag,
})
export type BotInfo = typeof BotInfo.Type

export const ChatInfo = Schema.Struct({
  id: Schema.Number,
  type: Schema.String,
  title: Schema.optional(Schema.String),
  first_name: Schema.optional(Schema.String),
  username: Schema.optional(Schema.String),
  is_forum: flag,
})
export type ChatInfo = typeof ChatInfo.Type

const Member = Schema.Struct({ status: Schema.String, can_manage_topics: flag })

export const getMe: Effect.Effect<BotInfo, BadToken | Unreachable, BotApi> = patiently(
  request("getMe", undefined, BotInfo),
).pipe(Effect.mapError((error) => (isBadToken(error) ? new BadToken() : new Unreachable({ message: error.message }))))

export const getChat = (chat: string) =>
  Effect.mapError(patiently(request("getChat", { chat_id: chat }, ChatInfo)), asTransportError)

export const getMember = (chat: string, user: string) =>
  patiently(request("getChatMember", { chat_id: chat, user_id: Number(user) }, Member)).pipe(
    Effect.mapBoth({
      onFailure: asTransportError,
      onSuccess: (member) => ({ ...member, admin: member.status === "creator" || member.status === "administrator" }),
    }),
  )

/** Where the bot's webhook points, if it has one. The rest of the address may be a secret. */
export const getWebhookHost = patiently(
  request("getWebhookInfo", undefined, Schema.Struct({ url: Schema.String })),
).pipe(
  Effect.mapBoth({
    onFailure: asTransportError,
    onSuccess: ({ url }) => (url === "" ? undefined : URL.canParse(url) ? new URL(url).host : "an unknown host"),
  }),
)

const error = (message: string): TopicsProblem => ({ severity: "error", message })

export const checkTopics = (chat: string): Effect.Effect<TopicsProblem | undefined, Unreachable, BotApi> =>
  Effect.gen(function* () {
    const { type, is_forum } = yield* getChat(chat)
    if (type === "private") {
      const bot = yield* Effect.catchTag(getMe, "BadToken", ({ message }) => new Unreachable({ message }))
      if (bot.has_topics_enabled) return undefined
      return error(`Chat \`${chat}\` is private, and the bot has no topics there. Turn on threaded mode in @BotFather.`)
    }
    if (type !== "supergroup")
      return error(`Chat \`${chat}\` is not a supergroup. Turn on Topics in its settings, then use its new id.`)
    if (!is_forum) return error(`Chat \`${chat}\` has no topics. Turn on Topics in its settings.`)
    const self = yield* getMember(chat, (yield* BotApi).botId)
    if (!self.admin) return error(`The bot is not an admin of chat \`${chat}\`. Make it one, with Manage Topics.`)
    if (self.can_manage_topics) return undefined
    const message = `The bot cannot create or rename topics in chat \`${chat}\`. Give it the Manage Topics right.`
    return { severity: "warning" as const, message }
  }).pipe(
    Effect.catchTag("Refused", ({ message }) =>
      Effect.succeed(error(`The bot cannot see chat \`${chat}\` (${message}). Check the id, and add the bot to it.`)),
    ),
  )
