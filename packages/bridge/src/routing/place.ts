import { Address, type Message } from "@untether/chat"
import type { Config } from "@untether/config"
import { Schema } from "effect"

/** Who is speaking, and where. Scheduled work has no sender. */
export const Place = Schema.Struct({
  at: Address,
  chatKind: Schema.Literal("private", "group"),
  sender: Schema.optional(Schema.String),
})
export type Place = typeof Place.Type

export const placeOf = ({ at, chatKind, sender }: Pick<Message, keyof Place>): Place => ({ at, chatKind, sender })

/** The lower-case alias of the project that this chat is dedicated to. */
export const projectOfChat = (config: Config, chat: string): string | undefined =>
  Object.keys(config.projects).find((alias) => config.projects[alias]?.chat_id === chat)

export const projectChats = (config: Config) => Object.values(config.projects).flatMap(({ chat_id }) => chat_id ?? [])

export const topicScope = (config: Config) => {
  const { scope } = config.chat.topics
  return scope !== "auto" ? scope : projectChats(config).length > 0 ? "projects" : "main"
}

/** The chats whose forum topics the bridge manages. */
export const topicChats = (config: Config): ReadonlyArray<string> => {
  if (!config.chat.topics.enabled) return []
  const scope = topicScope(config)
  return [...(scope === "projects" ? [] : [config.chat.chat_id]), ...(scope === "main" ? [] : projectChats(config))]
}

/** A private chat's topics need no setting up, so they always count. */
export const managesTopics = (config: Config, { at, chatKind }: Place) =>
  chatKind === "private" || topicChats(config).includes(at.chat)

/** Where choices are kept: the managed topic if the place is in one, otherwise the chat. */
export const scopeOf = (config: Config, place: Place): Address =>
  place.at.topic !== undefined && managesTopics(config, place) ? place.at : { chat: place.at.chat }

/** Whose stored session a plain message here continues, if anybody's. */
export const ownerOf = (config: Config, place: Place): string | undefined => {
  if (place.at.topic !== undefined) return managesTopics(config, place) ? `topic:${place.at.topic}` : undefined
  if (config.chat.session_mode !== "chat") return undefined
  return place.chatKind === "private" ? "chat" : `sender:${place.sender}`
}

export const configuredChats = (config: Config): ReadonlyArray<string> => [config.chat.chat_id, ...projectChats(config)]

export const triggerChats = ({ triggers: { crons, webhooks } }: Config): ReadonlyArray<string> =>
  [...crons, ...webhooks].flatMap(({ chat_id }) => chat_id ?? [])

/** For work that no person's message began. */
export const placeIn = (config: Config, at: Address): Place => ({
  at,
  chatKind: config.chat.allowed_user_ids.includes(at.chat) ? "private" : "group",
})
