import { Context, Data, type Effect, Schema, type Stream } from "effect"
import type { Display } from "../text/markdown.ts"
import { RichText } from "../text/rich.ts"
import type { Address, Batch } from "./incoming.ts"

export const Button = Schema.Struct({
  label: Schema.String,
  /** `prefix:action:id`, 64 bytes at most. */
  data: Schema.String,
  style: Schema.optional(Schema.Literal("success", "danger", "primary")),
})
export type Button = typeof Button.Type

export const Content = Schema.Struct({
  body: RichText,
  /** Rows of buttons. An edit without them removes them. */
  buttons: Schema.optional(Schema.Array(Schema.Array(Button))),
  /**
   * For a transport that can set it apart. A `request` holds a run up, and `progress` shows one under way, each for as
   * long as it has buttons. The last of `progress`'s stops the run. An `answer` ends one. The first line of
   * either is the run's state. An edit without a role removes it.
   */
  role: Schema.optional(Schema.Literal("request", "progress", "answer", "greeting")),
})
export type Content = typeof Content.Type

export const OutgoingFile = Schema.Struct({
  /** Where its bytes are on this machine. */
  path: Schema.String,
  name: Schema.String,
  /** Shown as a picture where the transport can; as a document otherwise. */
  picture: Schema.optional(Schema.Boolean),
})
export type OutgoingFile = typeof OutgoingFile.Type

/**
 * Who goes first in a busy chat. `answer` is anything that a person waits for; `feedback` is a run's first sign of
 * life, or an edit that settles a card; `progress` is what a later edit would replace, and may not spend the last of a rate limit.
 */
export type Priority = "answer" | "feedback" | "progress"

export interface SendOptions {
  readonly priority: Priority
  readonly replyTo?: string | undefined
  /** The message that is removed once this one is sent. A transport may show the one turning into the other. */
  readonly replaces?: string | undefined
  readonly silent?: boolean | undefined
  /** Sends this file, with the body as its caption. */
  readonly file?: OutgoingFile | undefined
  /** Asked when the message's turn comes. If false, it is not sent and the call fails as `withdrawn`. */
  readonly wanted?: (() => boolean) | undefined
}

export interface EditOptions {
  /** Drawn when the edit's turn comes, and shown in place of content that has grown stale in the queue. */
  readonly latest?: Effect.Effect<Content> | undefined
  /** Progress that somebody is waiting for. It goes as soon as it fits, rather than at progress's even pace. */
  readonly eager?: boolean | undefined
}

/** The service could not be reached or failed itself. The call may have taken effect; trying again may work. */
export class Unreachable extends Data.TaggedError("Unreachable")<{ readonly message: string }> {}

/** The service said no, and would again. */
export class Refused extends Data.TaggedError("Refused")<{
  readonly reason:
    | "message-gone"
    | "topic-gone"
    | "topic-closed"
    | "chat-gone"
    | "chat-moved"
    | "too-big"
    | "withdrawn"
    | "other"
  readonly message: string
  /** The chat's new id, with `chat-moved`. */
  readonly movedTo?: string | undefined
}> {}

export type TransportError = Unreachable | Refused

/** The transport cannot go on, as with a wrong token. The message names the cause and the fix. */
export class TransportDown extends Data.TaggedError("TransportDown")<{
  readonly message: string
  /** Only a change of settings mends it, so a supervisor should not start the bridge again. */
  readonly misconfigured?: boolean
}> {}

export interface Identity {
  /** Keys the stored cursor, so that another bot starts afresh. */
  readonly id: string
  /** What a mention calls it, without the `@`. */
  readonly name: string
  /** Private chats with this bot can have topics. */
  readonly privateTopics: boolean
}

export interface TextLimits extends Display {
  /** UTF-16 units in one message. */
  readonly length: number
  readonly spans: number
  /** Bytes of links' addresses in one message. By default, as many as Telegram takes. */
  readonly urlBytes?: number | undefined
}

/** What is wrong with a chat as a home for topics. Each message names the chat and the remedy. */
export interface TopicsProblem {
  readonly severity: "error" | "warning"
  readonly message: string
}

/**
 * A place where people talk to the bridge. Writes wait their turn under the service's rate limits, and a limit that
 * is hit is waited out; any other failure is reported after one attempt, since retrying is `Delivery`'s job.
 */
export class Transport extends Context.Tag("untether/Transport")<
  Transport,
  {
    readonly limits: TextLimits & {
      readonly downloadBytes: number
      readonly uploadBytes: number
      /** The service turns a message's tabs into spaces, even in code. */
      readonly losesTabs?: boolean
      /** It has no rate limit, so an answer is shown as fast as it is written. */
      readonly unmetered?: boolean
    }
    /** Waits for as long as the service is unreachable. */
    readonly connect: Effect.Effect<Identity, TransportDown>
    /** Hands over what arrives, for ever. A batch is confirmed to the service only once `store` has returned. */
    readonly receive: (
      cursor: string | undefined,
      store: (batch: Batch) => Effect.Effect<void>,
      /** Tells the main chat that messages are going astray. */
      warn?: (message: string) => Effect.Effect<void>,
    ) => Effect.Effect<never, TransportDown>
    /** Returns the new message's id. Refused formatting is sent again as plain text. */
    readonly send: (to: Address, content: Content, options: SendOptions) => Effect.Effect<string, TransportError>
    /** An edit that still waits is replaced by a newer one of the same message, and then succeeds without a call. */
    readonly edit: (
      chat: string,
      id: string,
      content: Content,
      priority: Priority,
      options?: EditOptions,
    ) => Effect.Effect<void, TransportError>
    readonly removeButtons: (chat: string, id: string) => Effect.Effect<void, TransportError>
    /** Also drops the message's waiting edit. A message that is gone already counts as removed. */
    readonly remove: (chat: string, id: string) => Effect.Effect<void, TransportError>
    /** Stops a tapped button's spinner, with an optional toast. It skips the queue, and is best effort. */
    readonly acknowledge: (tapId: string, toast?: string) => Effect.Effect<void>
    readonly download: (file: string) => Stream.Stream<Uint8Array, TransportError>
    readonly setMenu: (
      commands: ReadonlyArray<{ readonly name: string; readonly description: string }>,
    ) => Effect.Effect<void, TransportError>
    readonly isAdmin: (chat: string, user: string) => Effect.Effect<boolean, TransportError>
    readonly checkTopics: (chat: string) => Effect.Effect<TopicsProblem | undefined, Unreachable>
    /** Returns the new topic's id. */
    readonly createTopic: (chat: string, name: string) => Effect.Effect<string, TransportError>
    /** Succeeds when the name is the same already, so it also tells whether a topic still exists. */
    readonly renameTopic: (chat: string, topic: string, name: string) => Effect.Effect<void, TransportError>
    /** A URL that opens this message, where there is one. */
    readonly linkTo: (at: Address, messageId: string) => string | undefined
  }
>() {}
