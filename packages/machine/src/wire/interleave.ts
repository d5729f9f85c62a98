// Keeps a large message from holding up the small ones behind it on a slow link. It is sent in pieces, only a few of
// which are on their way at once, and other calls' messages go between them.
import { Schema } from "effect"
import { pack, unpack } from "./frames.ts"

export const PIECE_BYTES = 32 * 1024
/** A small message waits behind this many pieces at most, and a transfer moves this many in a round trip. */
export const PIECES_UNDER_WAY = 8
/** How many of the largest messages may be partly received at once. */
const PARTLY_RECEIVED = 4

const Piece = Schema.TaggedStruct("Piece", {
  call: Schema.String.pipe(Schema.maxLength(32)),
  bytes: Schema.Uint8ArrayFromSelf,
  last: Schema.Boolean,
})
const isPiece = Schema.is(Piece)
const isReceipt = Schema.is(Schema.TaggedStruct("Receipt", {}))

export interface Limits {
  /** The bytes in one message. */
  readonly outgoing: number
  readonly incoming: number
}

/** The messages of one call stay in order. `receive` throws if the other end breaks a rule or a limit. */
export const interleave = (write: (body: Uint8Array) => void, deliver: (message: unknown) => void, limits: Limits) => {
  /** What is left to send, by call. Calls take turns. */
  const waiting = new Map<string, Array<Uint8Array>>()
  const arriving = new Map<string, Array<Uint8Array>>()
  let underWay = 0
  let heldPieces = 0

  const sendPieces = () => {
    for (const [call, bodies] of waiting) {
      if (underWay >= PIECES_UNDER_WAY) return
      const body = bodies.shift() ?? new Uint8Array()
      const last = body.length <= PIECE_BYTES
      if (!last) bodies.unshift(body.subarray(PIECE_BYTES))
      // Set anew, which puts it at the end of this loop.
      waiting.delete(call)
      if (bodies.length > 0) waiting.set(call, bodies)
      underWay++
      write(pack({ _tag: "Piece", call, bytes: body.subarray(0, PIECE_BYTES), last }, Number.POSITIVE_INFINITY))
    }
  }

  const receivePiece = ({ call, bytes, last }: typeof Piece.Type) => {
    const pieces = arriving.get(call) ?? []
    const tooLarge = pieces.length * PIECE_BYTES + bytes.length > limits.incoming
    if (tooLarge || ++heldPieces * PIECE_BYTES > PARTLY_RECEIVED * limits.incoming)
      throw new RangeError("A message is too large.")
    pieces.push(bytes)
    write(pack({ _tag: "Receipt" }, PIECE_BYTES))
    if (!last) return void arriving.set(call, pieces)
    arriving.delete(call)
    heldPieces -= pieces.length
    deliver(unpack(Buffer.concat(pieces)))
  }

  return {
    send: (call: string, message: unknown): void => {
      const body = pack(message, limits.outgoing)
      const earlier = waiting.get(call)
      if (!earlier && body.length <= PIECE_BYTES) write(body)
      else {
        waiting.set(call, [...(earlier ?? []), body])
        sendPieces()
      }
    },
    receive: (frame: unknown): void => {
      if (isPiece(frame)) receivePiece(frame)
      else if (!isReceipt(frame)) deliver(frame)
      else {
        underWay = Math.max(0, underWay - 1)
        sendPieces()
      }
    },
  }
}
