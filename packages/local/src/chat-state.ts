import type { Address, Attachment, Button, RichText } from "@untether/chat"

export interface ChatFile {
  readonly id: string
  readonly kind: Attachment["kind"]
  readonly name?: string | undefined
  readonly mimeType?: string | undefined
  readonly bytes: Uint8Array
}

export interface ChatMessage extends Address, RichText {
  readonly id: string
  /** Absent on the bot's own messages. */
  readonly sender?: string | undefined
  readonly fromBot: boolean
  readonly sentAt: number
  readonly buttons: ReadonlyArray<ReadonlyArray<Button>>
  readonly files: ReadonlyArray<ChatFile>
  readonly silent: boolean
  readonly replyTo?: string | undefined
  /** How often it has been edited. */
  readonly edits: number
}

export interface Topic {
  readonly chat: string
  readonly id: string
  readonly name: string
}

/** An acknowledged tap. Without `text`, only its spinner stopped. */
export interface Toast {
  readonly tapId: string
  readonly text?: string | undefined
}

/** Never changed in place, so whatever is still the same object has not changed. */
export interface ChatState {
  readonly messages: ReadonlyArray<ChatMessage>
  readonly topics: ReadonlyArray<Topic>
  readonly toasts: ReadonlyArray<Toast>
  readonly menu: ReadonlyArray<{ readonly name: string; readonly description: string }>
}

export const emptyChat: ChatState = { messages: [], topics: [], toasts: [], menu: [] }

export interface HistoryCap {
  readonly messages: number
  readonly fileBytes: number
}

/** The newest messages that fit. The very newest always stays. */
export const capped = (messages: ReadonlyArray<ChatMessage>, cap: HistoryCap): ReadonlyArray<ChatMessage> => {
  let bytes = 0
  const lastDropped = messages.findLastIndex(({ files }, index) => {
    for (const file of files) bytes += file.bytes.length
    const count = messages.length - index
    return count > 1 && (count > cap.messages || bytes > cap.fileBytes)
  })
  return messages.slice(lastDropped + 1)
}
