import { createHash } from "node:crypto"
import { Message } from "@untether/chat"
import { Duration, Effect, Schema } from "effect"
import { collection } from "../store/collection.ts"

const Heard = Schema.Struct({
  digest: Schema.String,
  /** A digest of the attachments that it first came with. */
  media: Schema.optional(Schema.String),
  /** The first message of the paste or album that it was joined into. */
  first: Schema.optional(Schema.String),
  /** On that first one: all of them. */
  parts: Schema.optional(Schema.Array(Message)),
})

const digestOf = ({ text, attachments }: Pick<Message, "text" | "attachments">) =>
  createHash("sha256")
    .update(JSON.stringify([text, attachments.map(({ name, size }) => [name, size])]))
    .digest("base64url")
    .slice(0, 16)

const mediaOf = ({ attachments }: Message) => digestOf({ text: "", attachments })

/** What recent messages said. Telegram reports edits that nobody made, as when a link's preview arrives. */
export const heard = Effect.map(collection("heard", Heard, Duration.days(7)), (records) => {
  const firstMedia = (part: Message) =>
    Effect.map(records.get(part.at.chat, part.id), (before) => before?.media ?? mediaOf(part))
  const note = (parts: ReadonlyArray<Message>) =>
    Effect.forEach(parts, (part, index) =>
      Effect.flatMap(firstMedia(part), (media) =>
        records.set(part.at.chat, part.id, {
          digest: digestOf(part),
          media,
          ...(parts.length > 1 && (index === 0 ? { parts } : { first: parts[0]?.id })),
        }),
      ),
    )
  return {
    note,
    /** Whether any edit so far has added or replaced an attachment. */
    hasNewMedia: (parts: ReadonlyArray<Message>) =>
      Effect.exists(parts, (part) => Effect.map(firstMedia(part), (media) => media !== mediaOf(part))),
    /** The messages that an edited one was handled with, as they now stand. Nothing, if the edit changed nothing. */
    withEdit: Effect.fnUntraced(function* (edited: Message) {
      const before = yield* records.get(edited.at.chat, edited.id)
      if (before?.digest === digestOf(edited)) return undefined
      const { parts = [edited] } =
        (before?.first === undefined ? before : yield* records.get(edited.at.chat, before.first)) ?? {}
      return parts.map((part) => (part.id === edited.id ? edited : part))
    }),
  }
})
