import type { Incoming, Message } from "@untether/chat"
import type { Config } from "@untether/config"
import { slashName } from "../routing/directives.ts"
import { configuredChats, triggerChats } from "../routing/place.ts"

export const isAllowedUser = ({ chat }: Config, sender: string): boolean =>
  chat.allow_any_user || chat.allowed_user_ids.includes(sender)

/** Whether it comes from an allowed user in a chat that is heard. Anything else gets no response at all. */
export const isAdmitted = (config: Config, incoming: Incoming): boolean => {
  if (incoming._tag === "ChatMoved")
    return [...configuredChats(config), ...triggerChats(config)].includes(incoming.from)
  const { at, chatKind, sender } = incoming
  if (!isAllowedUser(config, sender)) return false
  if (configuredChats(config).includes(at.chat)) return true
  // A trigger may report to any chat, and its runs ask for approval there.
  if (incoming._tag === "Tap" && triggerChats(config).includes(at.chat)) return true
  return chatKind === "private" && config.chat.allowed_user_ids.includes(sender)
}

const firstWord = (text: string) => /^\s*(\S+)/.exec(text)?.[1] ?? ""

/** `/name args`, unless it is addressed to another bot. */
export const leadingCommand = (text: string, botName: string) => {
  const word = firstWord(text)
  const name = slashName(word, botName)
  return name === undefined ? undefined : { name, args: text.trimStart().slice(word.length).trim() }
}

export const isForAnotherBot = (text: string, botName: string) =>
  /^\/\w+@\w+bot$/i.test(firstWord(text)) && leadingCommand(text, botName) === undefined

/** The `new` of `.new`, a typo that a phone's keyboard invites. */
export const dottedName = (text: string) => /^\.(\w+)$/.exec(firstWord(text))?.[1]?.toLowerCase()

const mentionOf = (botName: string) => `@${botName.replace(/\W/g, "\\$&")}(?!\\w)`

/** The text without a mention of the bot at its start or its end. */
export const withoutMention = (text: string, botName: string) =>
  text.replace(new RegExp(`^\\s*${mentionOf(botName)}[,:]?\\s*|\\s${mentionOf(botName)}$`, "gi"), "")

/** What the `mentions` listen mode lets through. */
export const isAddressed = (
  { text, replyTo, forwardedFrom }: Message,
  botName: string,
  directives: ReadonlyArray<string>,
) => {
  if (forwardedFrom !== undefined) return false
  const mentioned = new RegExp(mentionOf(botName), "i").test(text)
  return mentioned || replyTo?.fromBot === true || directives.includes(leadingCommand(text, botName)?.name ?? "")
}
