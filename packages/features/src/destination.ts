import { type Call, Delivery, type Once, type OutgoingMessage, type TapCall } from "@untether/bridge/api"
import { Effect } from "effect"

/** Where the answer to a command or a tap goes, and which message of ours it takes the place of. */
export interface Destination extends Pick<OutgoingMessage, "to" | "replyTo" | "edits" | "replaces"> {
  readonly once: Once
}

/** A reply to the command, or to the tapped message. */
export const replyingTo = (call: Call | TapCall): Destination => ({
  to: call.place.at,
  replyTo: "message" in call ? call.message.id : call.messageId,
  once: call.once,
})

export const inPlaceOf = ({ place, messageId, once }: TapCall): Destination => ({
  to: place.at,
  edits: messageId,
  once,
})

/** Makes a change to the store part of the transaction that stores the answer. */
export const alongWith = (destination: Destination, change: Effect.Effect<unknown>): Destination => ({
  ...destination,
  once: (sending) => destination.once(Effect.zipRight(change, sending)),
})

export const post = ({ once, ...envelope }: Destination, ...messages: ReadonlyArray<Omit<OutgoingMessage, "to">>) =>
  Effect.flatMap(Delivery, (delivery) =>
    Effect.asVoid(once(delivery.post(...messages.map((message) => ({ ...envelope, ...message }))))),
  )
