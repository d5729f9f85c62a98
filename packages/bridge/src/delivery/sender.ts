import { italic, paragraphs, Refused, sentence, Transport, type TransportError } from "@untether/chat"
import { Data, Effect, Schedule } from "effect"
import { ChoiceStore } from "../store/choices.ts"
import { Moves } from "../store/moves.ts"
import { fitted, type OutgoingMessage } from "./outgoing.ts"

const BACKOFF = Schedule.union(Schedule.exponential("250 millis"), Schedule.spaced("8 seconds"))

/** Tries again for as long as the service cannot be reached. */
export const throughOutages = <A, R>(call: Effect.Effect<A, TransportError, R>): Effect.Effect<A, Refused, R> =>
  call.pipe(
    Effect.tapError((error) => (error._tag === "Unreachable" ? Effect.logDebug(error.message) : Effect.void)),
    Effect.retry({ schedule: BACKOFF, while: (error) => error._tag === "Unreachable" }),
    Effect.catchTag("Unreachable", Effect.die),
  )

export interface Sent {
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

/** Gets one message to its reader by whatever way is left. */
export const makeSender = Effect.gen(function* () {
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

  const attempt = ({ to, body, buttons, role, edits, replaces, replyTo, silent, file }: OutgoingMessage) => {
    if (edits !== undefined)
      return Effect.as(throughOutages(transport.edit(to.chat, edits, { body, buttons, role }, "answer")), edits)
    const call = transport.send(to, { body, buttons, role }, { priority: "answer", replyTo, replaces, silent, file })
    return file ? upload(call) : throughOutages(call)
  }

  const outOfTopic = (outgoing: OutgoingMessage, note: string): OutgoingMessage => {
    const noted = { ...outgoing, body: paragraphs(outgoing.body, italic(note)) }
    const fits = !outgoing.file && fitted(noted, transport.limits).length === 1
    return { ...(fits ? noted : outgoing), to: { chat: outgoing.to.chat }, replyTo: undefined }
  }

  /** What to send in place of a message that was refused. */
  const instead = Effect.fnUntraced(function* (
    outgoing: OutgoingMessage,
    { reason, message, movedTo }: Refused,
  ): Effect.fn.Return<ReadonlyArray<OutgoingMessage>, ShutOut> {
    const { to, body, file } = outgoing
    if (movedTo !== undefined && movedTo !== to.chat) return yield* Effect.as(moves.move(to.chat, movedTo), [outgoing])
    if (outgoing.edits !== undefined) return [{ ...outgoing, edits: undefined, replaces: outgoing.edits }]
    if (to.topic !== undefined && reason === "topic-gone")
      return yield* Effect.as(choices.unbind(to), [outOfTopic(outgoing, "(from a deleted topic)")])
    if (to.topic !== undefined && reason === "topic-closed") return [outOfTopic(outgoing, "(from a closed topic)")]

    yield* Effect.logWarning(`A message to chat ${to.chat} was refused: ${message}`)
    if (reason === "chat-gone" || reason === "topic-closed") return yield* new ShutOut()
    // Told apart from the message, whose sender would otherwise take the file for delivered and delete it.
    if (file)
      return yield* Effect.as(send({ to, body: sentence(`⚠️ \`${file.name}\` could not be sent: ${message}`) }), [])
    if (reason === "too-big" && body.text.length > SMALLEST_PART)
      return fitted(outgoing, { ...transport.limits, length: Math.ceil(body.text.length / 2) })
    return outgoing.buttons ? [{ ...outgoing, buttons: undefined }] : []
  })

  const send = (given: OutgoingMessage): Effect.Effect<Sent, ShutOut> => {
    const chat = moves.current(given.to.chat)
    const oldIds = { edits: undefined, replaces: undefined, replyTo: undefined }
    const outgoing = chat === given.to.chat ? given : { ...given, ...oldIds, to: { ...given.to, chat } }
    return Effect.matchEffect(attempt(outgoing), {
      onSuccess: (id) => Effect.succeed({ chat, ids: [id], replaces: outgoing.replaces }),
      onFailure: (refusal) =>
        Effect.flatMap(instead(outgoing, refusal), Effect.forEach(send)).pipe(
          Effect.map((parts) => ({ chat, replaces: undefined, ...parts.at(-1), ids: parts.flatMap(({ ids }) => ids) })),
        ),
    })
  }
  return send
})
