import { Refused, type TransportError, Unreachable } from "@untether/chat"
import { Data } from "effect"

/** The Bot API's own refusal of a call. */
export class ApiError extends Data.TaggedError("ApiError")<{
  readonly code: number
  readonly message: string
  /** Seconds to wait, with a 429. */
  readonly retryAfter?: number | undefined
  readonly movedTo?: number | undefined
}> {}

export type CallError = ApiError | Unreachable

export class BadToken extends Data.TaggedError("BadToken") {
  override get message() {
    return "Telegram refused the bot token. Copy it again from @BotFather into `transports.telegram.bot_token`."
  }
}

/** A malformed token gives a 404. */
export const isBadToken = (error: CallError) => error._tag === "ApiError" && (error.code === 401 || error.code === 404)

export const says = (pattern: RegExp) => (error: CallError) => error._tag === "ApiError" && pattern.test(error.message)

/** How many milliseconds a flood limit asks us to wait, if that is what this is. */
export const floodWait = (error: CallError): number | undefined =>
  error._tag === "ApiError" && error.code === 429 ? Math.max(1, error.retryAfter ?? 5) * 1000 : undefined

const REASONS: ReadonlyArray<readonly [Refused["reason"], RegExp]> = [
  ["message-gone", /message to edit not found|message can't be edited|MESSAGE_ID_INVALID/i],
  ["topic-gone", /message thread not found|TOPIC_DELETED|TOPIC_ID_INVALID/i],
  ["topic-closed", /TOPIC_CLOSED/i],
  ["chat-gone", /chat not found|rights to send (a message|text)|CHAT_WRITE_FORBIDDEN|CHAT_RESTRICTED/i],
  ["too-big", /(message|text|caption) is too long|MESSAGE_TOO_LONG|file is too big|too large/i],
]

const reasonOf = ({ code, message, movedTo }: ApiError): Refused["reason"] => {
  if (movedTo !== undefined) return "chat-moved"
  if (code === 403) return "chat-gone"
  return REASONS.find(([, sign]) => sign.test(message))?.[0] ?? "other"
}

/** A 400 with no known cause. Its likeliest is the formatting or the picture, so a plainer form may pass. */
export const mayPassPlainer = (error: CallError) =>
  error._tag === "ApiError" && error.code === 400 && reasonOf(error) === "other"

export const asTransportError = (error: CallError): TransportError => {
  if (error._tag === "Unreachable") return error
  // Not a refusal, so that what is owed is kept until the token is put right.
  if (error.code === 401) return new Unreachable({ message: new BadToken().message })
  const message = `Telegram refused: ${error.message}`
  return new Refused({ reason: reasonOf(error), message, movedTo: error.movedTo?.toString() })
}
