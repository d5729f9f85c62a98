import type { ChatMessage } from "./chat-state.ts"
import { isLive } from "./roles.ts"

export interface HistoryCap {
  readonly messages: number
  readonly fileBytes: number
  readonly characters?: number
}

export const HISTORY: HistoryCap = { messages: 5000, characters: 10_000_000, fileBytes: 256 * 2 ** 20 }

const withoutFiles = (message: ChatMessage): ChatMessage => ({
  ...message,
  files: [],
  droppedFiles: message.files.map(({ kind, name = kind }) => name),
})

/** The newest messages that fit, with the newest files that fit. The very newest stays whole, as does what is live. */
export const capped = (messages: ReadonlyArray<ChatMessage>, cap: HistoryCap): ReadonlyArray<ChatMessage> => {
  const { characters: mostCharacters = Number.POSITIVE_INFINITY } = cap
  const kept: Array<ChatMessage> = []
  let [characters, bytes] = [0, 0]
  for (const message of messages.toReversed()) {
    characters += message.text.length
    for (const file of message.files) bytes += file.size
    if (kept.length === 0 || isLive(message)) kept.push(message)
    else if (kept.length < cap.messages && characters <= mostCharacters)
      kept.push(bytes > cap.fileBytes && message.files.length > 0 ? withoutFiles(message) : message)
  }
  return kept.reverse()
}
