import { type Call, Delivery, type Once, type OutgoingMessage, type TapCall } from "@untether/bridge/api"
import { Effect } from "effect"

/** Where the answer to a command or a tap goes. */
export interface Reader extends Pick<OutgoingMessage, "to" | "replyTo"> {
  readonly once: Once
}

export const readerOf = (call: Call | TapCall): Reader => ({
  to: call.place.at,
  replyTo: "message" in call ? call.message.id : call.messageId,
  once: call.once,
})

export const answer = Effect.fnUntraced(function* (
  { once, ...envelope }: Reader,
  messages: ReadonlyArray<Omit<OutgoingMessage, "to">>,
) {
  yield* once((yield* Delivery).post(...messages.map((outgoing) => ({ ...envelope, ...outgoing }))))
})
