import { Effect, Schedule } from "effect"
import { ChoiceStore } from "../store/choices.ts"
import { Moves } from "../store/moves.ts"
import { inline, italic, paragraphs, sentence } from "../text/rich.ts"
import { type Refused, Transport, type TransportError } from "../transport/transport.ts"
import { fitted, type Parcel } from "./parcel.ts"

const BACKOFF = Schedule.union(Schedule.exponential("250 millis"), Schedule.spaced("8 seconds"))

/** Tries again for as long as the service cannot be reached. */
export const throughOutages = <A, R>(call: Effect.Effect<A, TransportError, R>): Effect.Effect<A, Refused, R> =>
  call.pipe(
    Effect.tapError((error) => (error._tag === "Unreachable" ? Effect.logDebug(error.message) : Effect.void)),
    Effect.retry({ schedule: BACKOFF, while: (error) => error._tag === "Unreachable" }),
    Effect.catchTag("Unreachable", Effect.die),
  )

export interface Arrival {
  readonly chat: string
  readonly id: string
  /** The message that is now to be deleted. */
  readonly replaces: string | undefined
}

/** Gets one parcel to its reader by whatever way is left. `undefined` means that there was none. */
export const makeCourier = Effect.gen(function* () {
  const transport = yield* Transport
  const choices = yield* ChoiceStore
  const moves = yield* Moves

  const attempt = ({ to, body, buttons, edits, replyTo, silent, file }: Parcel) =>
    edits === undefined
      ? transport.send(to, { body, buttons }, { priority: "answer", replyTo, silent, file })
      : Effect.as(transport.edit(to.chat, edits, { body, buttons }, "answer"), edits)

  const elsewhere = Effect.fnUntraced(function* (parcel: Parcel, { reason, movedTo }: Refused) {
    const { to, file } = parcel
    if (movedTo !== undefined && movedTo !== to.chat) return yield* Effect.as(moves.move(to.chat, movedTo), parcel)
    if (parcel.edits !== undefined) return { ...parcel, edits: undefined, replaces: parcel.edits }
    if (to.topic !== undefined && (reason === "topic-gone" || reason === "topic-closed")) {
      if (reason === "topic-gone") yield* choices.remove(to)
      const note = italic(reason === "topic-gone" ? "(from a deleted topic)" : "(from a closed topic)")
      const noted = paragraphs(parcel.body, note)
      const body = file || fitted({ ...parcel, body: noted }, transport.limits).length > 1 ? parcel.body : noted
      return { ...parcel, body, to: { chat: to.chat }, replyTo: undefined }
    }
  })

  const carry = (given: Parcel): Effect.Effect<Arrival | undefined> => {
    const chat = moves.current(given.to.chat)
    const oldIds = { edits: undefined, replaces: undefined, replyTo: undefined }
    const parcel = chat === given.to.chat ? given : { ...given, ...oldIds, to: { ...given.to, chat } }
    const giveUp = ({ reason, message }: Refused) => {
      const { file, to } = parcel
      const warning = Effect.logWarning(`A message to chat ${chat} was refused: ${message}`)
      if (!file || reason === "chat-gone") return warning
      return Effect.zipRight(
        warning,
        carry({ to, body: inline("⚠️ ", sentence(`\`${file.name}\` could not be sent: ${message}`)) }),
      )
    }
    return Effect.matchEffect(throughOutages(attempt(parcel)), {
      onSuccess: (id) => Effect.succeed({ chat, id, replaces: parcel.replaces }),
      onFailure: (refusal) =>
        Effect.flatMap(elsewhere(parcel, refusal), (next) =>
          next ? carry(next) : Effect.as(giveUp(refusal), undefined),
        ),
    })
  }
  return carry
})
