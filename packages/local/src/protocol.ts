import type { Button } from "@untether/chat"
import { Schema } from "effect"
import type { ChatState, Topic } from "./chat-state.ts"
import type { Markup } from "./markup.ts"

const Id = Schema.String.pipe(Schema.maxLength(64))
const Name = Schema.String.pipe(Schema.maxLength(255))

/** What the page posts. */
export const Act = Schema.Union(
  Schema.TaggedStruct("Say", {
    text: Schema.String,
    topic: Schema.optional(Id),
    replyTo: Schema.optional(Id),
    files: Schema.Array(Schema.Struct({ name: Name, mimeType: Name, bytes: Schema.Uint8ArrayFromBase64 })),
  }),
  Schema.TaggedStruct("Tap", { message: Id, data: Id }),
  Schema.TaggedStruct("OpenTopic", {}),
)

/** The answer to an `Act`. */
export interface Outcome {
  /** A toast, or why the act was refused. */
  readonly notice?: string | undefined
  readonly topic?: string
}

export interface PageFile {
  readonly id: string
  readonly name: string
  readonly size: number
  readonly picture: boolean
}

export interface PageMessage {
  readonly id: string
  readonly topic?: string | undefined
  readonly fromBot: boolean
  readonly sentAt: number
  readonly replyTo?: string | undefined
  readonly body: ReadonlyArray<Markup>
  readonly buttons: ReadonlyArray<ReadonlyArray<Button>>
  readonly files: ReadonlyArray<PageFile>
}

/** What the page hears: everything when it connects, then only the messages that changed. */
export interface Sync {
  readonly whole: boolean
  readonly changed: ReadonlyArray<PageMessage>
  readonly removed: ReadonlyArray<string>
  readonly topics: ReadonlyArray<Topic>
  readonly menu: ChatState["menu"]
}
