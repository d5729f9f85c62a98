import type { Message } from "@untether/chat"
import { type Effect, Schema } from "effect"
import type { Once } from "../store/inbox.ts"
import type { Place } from "./place.ts"

/** Why a message may be held back until its sender has tapped a button. */
export const Doubt = Schema.Literal("name", "branch", "paste", "edit", "answer")
export type Doubt = typeof Doubt.Type

/** A message that is being handled. */
export interface Arrival {
  readonly place: Place
  readonly message: Message
  /** Wrap a change to the store in this, and a crash can neither lose nor repeat it. Nothing slow belongs inside. */
  readonly once: Once
  /** Set when it comes by way of a button: what its sender has been asked about so far. */
  readonly settled?: ReadonlyArray<Doubt> | undefined
  /** It came just after a long message, so it could be the last part of that paste. */
  readonly afterPaste?: boolean | undefined
  /** Lets the messages that came after it be handled without waiting for it. */
  readonly leaveLane?: Effect.Effect<void> | undefined
}
