import { Message, type Piece, rich, sentence } from "@untether/chat"
import { Array as Arr, Duration, Effect, Schema } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { newId } from "../ids.ts"
import { type Arrival, Doubt } from "../routing/arrival.ts"
import { placeOf } from "../routing/place.ts"
import type { Draft } from "../runs/hooks/extensions.ts"
import { collection } from "../store/collection.ts"
import { Database } from "../store/database.ts"

const Held = Schema.Struct({
  message: Message,
  /** What it may be sent again as, one for each button. */
  texts: Schema.Array(Schema.String),
  /** For each button, the message that it then counts as a reply to. */
  repliesTo: Schema.optional(Schema.Array(Schema.NullOr(Schema.String))),
  settled: Schema.optional(Schema.Array(Doubt)),
  /** It has been read already, so it goes straight to the queue, with this after it. */
  prompt: Schema.optional(Schema.Struct({ after: Schema.optional(Schema.String) })),
  /** The run that it is to replace. */
  stops: Schema.optional(Schema.String),
})

/** Messages that wait for their sender to choose what becomes of them. */
export const heldMessages = collection("rewordings", Held, Duration.days(7))

export interface Question extends Pick<typeof Held.Type, "prompt" | "stops"> {
  /** In a string, what stands in backticks becomes code. */
  readonly ask: Piece
  /** Without `text`, the message goes on as it is. */
  readonly choices: ReadonlyArray<{
    readonly label: string
    readonly text?: string
    readonly replyTo?: string | undefined
  }>
  /** What a tap settles, so that it is not asked again. */
  readonly doubt?: Doubt
}

/** Holds a message back, and offers its sender a button for each thing that it could mean. */
export const holdBack = Effect.fnUntraced(function* (
  { place, message, once, settled = [] }: Arrival,
  { ask, choices, doubt, ...rest }: Question,
) {
  const id = newId()
  const buttons = choices.map(({ label }, index) => ({ label, data: `resend:${index}:${id}` }))
  const texts = choices.map(({ text }) => text ?? message.text)
  const repliesTo = choices.map(({ replyTo }) => replyTo ?? null)
  const held = { ...rest, message, texts, repliesTo, settled: doubt ? [...settled, doubt] : settled }
  const keep = (yield* heldMessages).set(place.at.chat, id, held)
  const say = (yield* Delivery).say(place.at, typeof ask === "string" ? sentence(ask) : rich(ask), {
    replyTo: message.id,
    buttons: Arr.chunksOf(buttons, buttons.some(({ label }) => label.length > 18) ? 1 : 2),
  })
  yield* once(Effect.zipRight(keep, say))
})

/** For a `prepare` hook that cannot finish now: offers a button that has the message handled again. */
export const offerRetry = Effect.fnUntraced(function* ({ message }: Draft, ask: Piece) {
  const { transaction: once } = yield* Database
  yield* holdBack({ place: placeOf(message), message, once }, { ask, choices: [{ label: "Try again" }] })
})

/** For a `prepare` hook that ends a message's way: offers a button that sends the draft on as a prompt after all. */
export const offerPrompt = Effect.fnUntraced(function* ({ message, after }: Draft, ask: Piece, label: string) {
  const { transaction: once } = yield* Database
  yield* holdBack({ place: placeOf(message), message, once }, { ask, choices: [{ label }], prompt: { after } })
})
