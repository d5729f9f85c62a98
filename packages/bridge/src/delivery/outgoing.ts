import { Address, Content, OutgoingFile, splitText, type TextLimits } from "@untether/chat"
import { Schema } from "effect"
import { Origin } from "../store/origins.ts"

/** One message that must arrive. */
export const OutgoingMessage = Schema.Struct({
  to: Address,
  ...Content.fields,
  replyTo: Schema.optional(Schema.String),
  silent: Schema.optional(Schema.Boolean),
  /** A file from `Spool`, which is deleted once the message is done with. The body is its caption. */
  file: Schema.optional(OutgoingFile),
  origin: Schema.optional(Origin),
  /** A message of ours to turn into this one, rather than sending anew. */
  edits: Schema.optional(Schema.String),
  /** A message of ours to delete once this one has arrived. */
  replaces: Schema.optional(Schema.String),
  /** It would mean nothing after a restart, so it is not stored. */
  ephemeral: Schema.optional(Schema.Boolean),
})
export type OutgoingMessage = typeof OutgoingMessage.Type

/** A text that is too long for one message becomes several, with the buttons on the last. */
export const fitted = (outgoing: OutgoingMessage, limits: TextLimits): ReadonlyArray<OutgoingMessage> => {
  const { body, buttons, edits, replaces, silent } = outgoing
  if (outgoing.file || (body.text.length <= limits.length && body.spans.length <= limits.spans)) return [outgoing]
  return splitText(body, limits).map((part, index, parts) => ({
    ...outgoing,
    body: part,
    ...(index === 0 ? { edits, silent } : { edits: undefined, silent: true }),
    ...(index === parts.length - 1 ? { buttons, replaces } : { buttons: undefined, replaces: undefined }),
  }))
}
