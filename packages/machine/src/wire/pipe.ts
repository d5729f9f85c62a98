// A channel over the input and output of a process on another machine.
import type { Readable, Writable } from "node:stream"
import { Effect, Exit, Mailbox } from "effect"
import { type Channel, frameParser, headerOf, LARGEST_FRAME } from "./frames.ts"
import { interleave, type Limits, PIECE_BYTES } from "./interleave.ts"
import { callingEnd, type End, servingEnd } from "./stream-window.ts"

/** The most that another machine may send in one message. Files come in many. */
const LARGEST_ANSWER = 64 * 2 ** 20
/** Room for what a piece is wrapped in. */
const LARGEST_PIPE_FRAME = PIECE_BYTES + 1024

export interface Pipe extends Channel {
  /** Whether any bytes have come since this was last asked. */
  readonly heard: () => boolean
  /** What was wrong with the bytes that closed it, if any did. */
  readonly fault: () => string | undefined
}

const pipeAt = (end: End, limits: Limits) =>
  Effect.fnUntraced(function* (input: Readable, output: Writable): Effect.fn.Return<Pipe> {
    const messages = yield* Mailbox.make<unknown>()
    let open = true
    let heard = false
    let fault: string | undefined
    const close = () => {
      open = false
      messages.unsafeDone(Exit.void)
    }
    const write = (body: Uint8Array) => void (open && output.write(Buffer.concat([headerOf(body), body])))
    const link = interleave(write, (message) => calls.receive(message), limits)
    const calls = end(link.send, (message) => void messages.unsafeOffer(message))
    const parse = frameParser(LARGEST_PIPE_FRAME)

    input.on("data", (bytes: Buffer) => {
      if (!open) return
      heard = true
      try {
        for (const frame of parse(bytes)) link.receive(frame)
        if (output.writableLength > LARGEST_ANSWER) throw new RangeError("The other end does not read.")
      } catch (error) {
        fault = error instanceof Error ? error.message : String(error)
        close()
      }
    })
    output.on("error", close)
    input.on("error", close).once("end", close).once("close", close).resume()
    if (input.destroyed) close()
    return {
      send: calls.send,
      messages: Effect.succeed(messages),
      isOpen: () => open,
      close,
      fault: () => fault,
      heard: () => {
        const was = heard
        heard = false
        return was
      },
    }
  })

export const callingPipe = pipeAt(callingEnd, { outgoing: LARGEST_FRAME, incoming: LARGEST_ANSWER })
export const servingPipe = pipeAt(servingEnd, { outgoing: LARGEST_ANSWER, incoming: LARGEST_FRAME })
