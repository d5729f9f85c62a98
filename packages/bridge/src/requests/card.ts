import type { Button, Piece, RichText } from "@untether/chat"
import type { Reply } from "@untether/core"
import type { Grant } from "./grants.ts"

/** `data` is the action alone, and the card's own id is added to it. One that names a command is left as it is. */
export type Keyboard = ReadonlyArray<ReadonlyArray<Button>>

/** One thing put to a person. */
export interface Card {
  readonly body: RichText
  /** What is left of it once it is settled, after the verdict. */
  readonly summary: Piece
  /** How to answer, shown only while it is open. */
  readonly hint?: Piece
  readonly buttons: Keyboard
}

/** What a person did: tapped a button, or typed. `after` is a run that steers the rest of their message in. */
export type Gesture = { readonly action: string } | { readonly text: string; readonly after?: string }

export interface Decision {
  readonly reply: Reply
  /** Takes the place of the buttons. */
  readonly verdict: string
  /** What is allowed from now on, besides this request. */
  readonly allows?: Grant | "the rest of the turn" | undefined
}
