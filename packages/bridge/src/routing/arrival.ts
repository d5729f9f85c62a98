import type { Message } from "@untether/chat"
import type { Once } from "../store/inbox.ts"
import type { Place } from "./place.ts"

/** A message that is being handled. */
export interface Arrival {
  readonly place: Place
  readonly message: Message
  /** Wrap a change to the store in this, and a crash can neither lose nor repeat it. Nothing slow belongs inside. */
  readonly once: Once
}
