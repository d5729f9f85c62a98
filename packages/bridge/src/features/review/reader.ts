import { Effect } from "effect"
import type { Call, TapCall } from "../../commands/command.ts"
import { Delivery } from "../../delivery/delivery.ts"
import type { Parcel } from "../../delivery/parcel.ts"
import type { Once } from "../../store/inbox.ts"

/** Where the answer to a command or a tap goes. */
export interface Reader extends Pick<Parcel, "to" | "replyTo"> {
  readonly once: Once
}

export const readerOf = (call: Call | TapCall): Reader => ({
  to: call.place.at,
  replyTo: "message" in call ? call.message.id : call.messageId,
  once: call.once,
})

export const answer = Effect.fnUntraced(function* (
  { once, ...envelope }: Reader,
  parcels: ReadonlyArray<Omit<Parcel, "to">>,
) {
  yield* once((yield* Delivery).post(...parcels.map((parcel) => ({ ...envelope, ...parcel }))))
})
