import { Data, Effect, Schedule } from "effect"
import { ChoiceStore } from "../store/choices.ts"
import { Moves } from "../store/moves.ts"
import { italic, paragraphs, sentence } from "../text/rich.ts"
import { Refused, Transport, type TransportError } from "../transport/transport.ts"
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
  /** Several, if it had to be split. None, if no way was left. */
  readonly ids: ReadonlyArray<string>
  /** The message that is now to be deleted. */
  readonly replaces: string | undefined
}

/** The chat takes nothing from the bot at present. That can change, as when a person unblocks it. */
export class ShutOut extends Data.TaggedError("ShutOut") {}

const FILE_RETRIES = 20
const SMALLEST_PART = 256

/** Gets one parcel to its reader by whatever way is left. */
export const makeCourier = Effect.gen(function* () {
  const transport = yield* Transport
  const choices = yield* ChoiceStore
  const moves = yield* Moves

  const reachable = Effect.retry(transport.connect, BACKOFF)

  /** A proxy may cut off every large upload, which must not hold the chat up for ever. Outages are not counted. */
  const upload = (call: Effect.Effect<string, TransportError>) =>
    call.pipe(
      Effect.tapErrorTag("Unreachable", () => Effect.orDie(reachable)),
      Effect.retry({ schedule: BACKOFF, times: FILE_RETRIES, while: (error) => error._tag === "Unreachable" }),
      Effect.catchTag("Unreachable", ({ message }) => new Refused({ reason: "other", message })),
    )

  const attempt = ({ to, body, buttons, edits, replyTo, silent, file }: Parcel) => {
    if (edits !== undefined)
      return Effect.as(throughOutages(transport.edit(to.chat, edits, { body, buttons }, "answer")), edits)
    const call = transport.send(to, { body, buttons }, { priority: "answer", replyTo, silent, file })
    return file ? upload(call) : throughOutages(call)
  }

  const outOfTopic = (parcel: Parcel, note: string): Parcel => {
    const noted = { ...parcel, body: paragraphs(parcel.body, italic(note)) }
    const fits = !parcel.file && fitted(noted, transport.limits).length === 1
    return { ...(fits ? noted : parcel), to: { chat: parcel.to.chat }, replyTo: undefined }
  }

  /** What to send in place of a parcel that was refused. */
  const instead = Effect.fnUntraced(function* (
    parcel: Parcel,
    { reason, message, movedTo }: Refused,
  ): Effect.fn.Return<ReadonlyArray<Parcel>, ShutOut> {
    const { to, body, file } = parcel
    if (movedTo !== undefined && movedTo !== to.chat) return yield* Effect.as(moves.move(to.chat, movedTo), [parcel])
    if (parcel.edits !== undefined) return [{ ...parcel, edits: undefined, replaces: parcel.edits }]
    if (to.topic !== undefined && reason === "topic-gone")
      return yield* Effect.as(choices.unbind(to), [outOfTopic(parcel, "(from a deleted topic)")])
    if (to.topic !== undefined && reason === "topic-closed") return [outOfTopic(parcel, "(from a closed topic)")]

    yield* Effect.logWarning(`A message to chat ${to.chat} was refused: ${message}`)
    if (reason === "chat-gone" || reason === "topic-closed") return yield* new ShutOut()
    // Told apart from the parcel, whose sender would otherwise take the file for delivered and delete it.
    if (file)
      return yield* Effect.as(carry({ to, body: sentence(`⚠️ \`${file.name}\` could not be sent: ${message}`) }), [])
    if (reason === "too-big" && body.text.length > SMALLEST_PART)
      return fitted(parcel, { ...transport.limits, length: Math.ceil(body.text.length / 2) })
    return parcel.buttons ? [{ ...parcel, buttons: undefined }] : []
  })

  const carry = (given: Parcel): Effect.Effect<Arrival, ShutOut> => {
    const chat = moves.current(given.to.chat)
    const oldIds = { edits: undefined, replaces: undefined, replyTo: undefined }
    const parcel = chat === given.to.chat ? given : { ...given, ...oldIds, to: { ...given.to, chat } }
    return Effect.matchEffect(attempt(parcel), {
      onSuccess: (id) => Effect.succeed({ chat, ids: [id], replaces: parcel.replaces }),
      onFailure: (refusal) =>
        Effect.flatMap(instead(parcel, refusal), Effect.forEach(carry)).pipe(
          Effect.map((parts) => ({ chat, replaces: undefined, ...parts.at(-1), ids: parts.flatMap(({ ids }) => ids) })),
        ),
    })
  }
  return carry
})
