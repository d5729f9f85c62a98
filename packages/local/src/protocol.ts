import { Schema } from "effect"
import { optional } from "effect/Schema"
import type { ChatState, MessageRecord } from "./chat-state.ts"
import { LONGEST_TOPIC_NAME } from "./page-rules.ts"

const Id = Schema.String.pipe(Schema.maxLength(64))
const Name = Schema.String.pipe(Schema.maxLength(255))

/** What a browser posts to be let in. */
export const Entry = Schema.Struct({ secret: Id })

/** What the page posts. */
export const Act = Schema.Union(
  Schema.TaggedStruct("Say", {
    sendId: Id,
    text: Schema.String,
    topic: optional(Id),
    replyTo: optional(Id),
    files: Schema.Array(Schema.Struct({ name: Name, mimeType: Name, bytes: Schema.Uint8ArrayFromBase64 })),
  }),
  Schema.TaggedStruct("Tap", { message: Id, data: Id }),
  Schema.TaggedStruct("Read", { upTo: Id }),
  Schema.TaggedStruct("OpenTopic", {}),
  Schema.TaggedStruct("RenameTopic", { topic: Id, name: Schema.Trim.pipe(Schema.maxLength(LONGEST_TOPIC_NAME)) }),
  Schema.TaggedStruct("CloseTopic", { topic: Id, closed: Schema.Boolean }),
  Schema.TaggedStruct("DeleteTopic", { topic: Id }),
  Schema.TaggedStruct("SignOut", { who: Schema.Literal("this", "others") }),
)

/** The answer to a request. */
export interface Outcome {
  /** A toast, or why the request was refused. */
  readonly notice?: string | undefined
  readonly topic?: string
  readonly key?: string
  readonly challenge?: string
}

/** What the page hears: everything when it connects, then only what changed. */
export interface Sync extends Partial<Pick<ChatState, "topics" | "menu">> {
  readonly whole: boolean
  readonly changed: ReadonlyArray<MessageRecord>
  readonly removed: ReadonlyArray<string>
}
