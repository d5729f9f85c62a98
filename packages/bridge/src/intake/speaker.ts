import type { Message } from "@untether/chat"
import type { Config } from "@untether/config"

const LONGEST_NAME = 40

/**
 * Names who wrote a prompt, where it could have been someone else. People choose their own names, so only letters,
 * digits and spaces are kept, and the id says who it really is.
 */
export const speakerLine = ({ chat }: Config, { chatKind, sender, senderName = "" }: Message): string | undefined => {
  if (chatKind === "private" || (!chat.allow_any_user && chat.allowed_user_ids.length < 2)) return undefined
  const words = senderName.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  const name = [...words.join(" ")].slice(0, LONGEST_NAME).join("")
  return `[Sent by user ${sender}${name && `, named "${name}"`}]`
}
