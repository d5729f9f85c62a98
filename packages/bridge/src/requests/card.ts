import type { Button, RichText } from "@untether/chat"
import type { Reply } from "@untether/core"

/** `data` is the action alone: the card's own id is added to it. */
export type Keyboard = ReadonlyArray<ReadonlyArray<Button>>

/** One thing put to a person. */
export interface Card {
  readonly body: RichText
  /** How to answer, shown only while it is open. */
  readonly hint?: string | undefined
  readonly buttons: Keyboard
}

/** What a person did: tapped a button, or typed. `after` is a run that steers the rest of their message in. */
export type Gesture = { readonly action: string } | { readonly text: string; readonly after?: string }

export interface Decision {
  readonly reply: Reply
  /** Takes the place of the buttons. */
  readonly verdict: string
  readonly forSession?: boolean
}
