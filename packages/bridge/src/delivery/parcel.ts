import { Schema } from "effect"
import { Origin } from "../store/origins.ts"
import { splitText } from "../text/split.ts"
import { Address } from "../transport/incoming.ts"
import { Content, OutgoingFile, type TextLimits } from "../transport/transport.ts"

/** One message that must arrive. */
export const Parcel = Schema.Struct({
  to: Address,
  ...Content.fields,
  replyTo: Schema.optional(Schema.String),
  silent: Schema.optional(Schema.Boolean),
  /** A file from `Spool`, which is deleted once the parcel is done with. The body is its caption. */
  file: Schema.optional(OutgoingFile),
  origin: Schema.optional(Origin),
  /** A message of ours to turn into this one, rather than sending anew. */
  edits: Schema.optional(Schema.String),
  /** A message of ours to delete once this one has arrived. */
  replaces: Schema.optional(Schema.String),
  /** It would mean nothing after a restart, so it is not stored. */
  fleeting: Schema.optional(Schema.Boolean),
})
export type Parcel = typeof Parcel.Type

/** A parcel that is too long for one message becomes several, with the buttons on the last. */
export const fitted = (parcel: Parcel, limits: TextLimits): ReadonlyArray<Parcel> => {
  const { body, buttons, edits, replaces, silent } = parcel
  if (parcel.file || (body.text.length <= limits.length && body.spans.length <= limits.spans)) return [parcel]
  return splitText(body, limits).map((part, index, parts) => ({
    ...parcel,
    body: part,
    ...(index === 0 ? { edits, silent } : { edits: undefined, silent: true }),
    ...(index === parts.length - 1 ? { buttons, replaces } : { buttons: undefined, replaces: undefined }),
  }))
}
