// Messages as msgpack, each after its length. The RPC library's own framing holds 16 MiB, and parses an unfinished
// message again with each chunk that arrives.
import type { Duplex } from "node:stream"
import { Effect, Exit, Mailbox } from "effect"
// This entry point leaves out the native addon.
import { Packr } from "msgpackr/pack"

const HEADER_BYTES = 4
/** The largest prompt, 20 images of 20 MB in base64, takes about half of this. */
export const LARGEST_FRAME = 2 ** 30
const LARGE_FRAME = 2 ** 20

// With references allowed, a small message could stand for a cycle, or for a huge value.
const packr = new Packr({ useRecords: false, structuredClone: false })

export const pack = (message: unknown, largest: number): Buffer => {
  const body = packr.pack(message)
  // The packer would otherwise keep its largest buffer for good.
  if (body.length > LARGE_FRAME) packr.useBuffer(Buffer.allocUnsafeSlow(8192))
  if (body.length > largest) throw new RangeError("That is too large to pass to or from the worker. Try less at once.")
  return body
}

export const unpack = (body: Uint8Array): unknown => packr.unpack(body)

export const headerOf = (body: Uint8Array): Buffer => {
  const header = Buffer.allocUnsafe(HEADER_BYTES)
  header.writeUInt32BE(body.length)
  return header
}

export const writeFrame = (socket: Duplex, message: unknown): void => {
  const body = pack(message, LARGEST_FRAME)
  socket.cork()
  socket.write(headerOf(body))
  socket.write(body)
  socket.uncork()
}

/** Takes bytes as they come, and gives the messages that they complete. It throws on what is not a frame. */
export const frameParser = (largest = LARGEST_FRAME) => {
  let chunks: Array<Buffer> = []
  let held = 0
  let needed = HEADER_BYTES
  return (chunk: Buffer): ReadonlyArray<unknown> => {
    chunks.push(chunk)
    held += chunk.length
    if (held < needed) return []
    let bytes = Buffer.concat(chunks, held)
    const messages: Array<unknown> = []
    for (;;) {
      needed = HEADER_BYTES + (bytes.length < HEADER_BYTES ? 0 : bytes.readUInt32BE())
      if (needed > HEADER_BYTES + largest) throw new RangeError("A frame is too large.")
      if (bytes.length < needed) break
      messages.push(unpack(bytes.subarray(HEADER_BYTES, needed)))
      bytes = bytes.subarray(needed)
    }
    // Copied, so that a few bytes do not hold a large frame in memory.
    chunks = [Buffer.from(bytes)]
    held = bytes.length
    return messages
  }
}

/** A connection that carries whole messages. */
export interface Channel {
  /** It is dropped if the connection has closed: the closing itself is what both ends act on. */
  readonly send: (message: unknown) => void
  /** For one reader. They end when the connection closes. */
  readonly messages: Effect.Effect<Mailbox.ReadonlyMailbox<unknown>>
  readonly isOpen: () => boolean
  readonly close: () => void
}

/** The messages that arrive, until the connection closes. Bytes that are not a frame close it. */
const readFrames = Effect.fnUntraced(function* (socket: Duplex) {
  const messages = yield* Mailbox.make<unknown>()
  const parse = frameParser()
  socket.on("data", (chunk: Buffer) => {
    try {
      // Only the envelope is taken on trust, from a peer that has the secret. What it holds is decoded by its Schema.
      for (const message of parse(chunk)) messages.unsafeOffer(message)
    } catch {
      socket.destroy()
    }
  })
  const end = () => messages.unsafeDone(Exit.void)
  if (socket.destroyed) end()
  socket.once("close", end).resume()
  return messages
})

export const socketChannel = (socket: Duplex): Channel => ({
  send: (message) => writeFrame(socket, message),
  messages: readFrames(socket),
  isOpen: () => !socket.destroyed,
  close: () => void socket.destroy(),
})
