import { PassThrough } from "node:stream"
import { describe, expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc, Mailbox, Stream } from "effect"
import { headerOf, pack, unpack } from "../src/wire/frames.ts"
import { interleave, PIECE_BYTES, PIECES_UNDER_WAY } from "../src/wire/interleave.ts"
import { callingPipe } from "../src/wire/pipe.ts"
import { CHUNKS_AHEAD, servingEnd } from "../src/wire/stream-window.ts"

/** Two ends, and the frames that are on their way between them until `carry` is called. */
const pair = (incoming = 2 ** 30) => {
  const limits = { outgoing: 2 ** 30, incoming }
  const forth: Array<Uint8Array> = []
  const arrived: Array<unknown> = []
  const sender = interleave(
    (body) => forth.push(body),
    () => {},
    limits,
  )
  const receiver = interleave(
    (body) => sender.receive(unpack(body)),
    (message) => arrived.push(message),
    limits,
  )
  const carry = (frames = Number.POSITIVE_INFINITY) => {
    for (let left = frames; left > 0 && forth.length > 0; left--) receiver.receive(unpack(forth.shift() as Uint8Array))
  }
  return { send: sender.send, carry, arrived }
}

describe("interleaving", () => {
  it("lets a tap, and a middling message, past a 20 MB one", () => {
    const { send, carry, arrived } = pair()
    send("1", { file: Buffer.alloc(20 * 2 ** 20) })
    send("2", "tap")
    send("3", "x".repeat(PIECE_BYTES))
    carry(PIECES_UNDER_WAY + 1)
    expect(arrived).toEqual(["tap"])
    carry(4)
    expect(arrived).toHaveLength(2)
    carry()
    expect(arrived).toHaveLength(3)
  })

  it("keeps each call's messages whole and in order", () => {
    const sizes = fc.constantFrom(0, PIECE_BYTES - 30, PIECE_BYTES, 10 * PIECE_BYTES)
    const step = fc.record({ call: fc.constantFrom("1", "2", "3"), size: sizes, frames: fc.nat(5) })
    const property = fc.property(fc.array(step), (steps) => {
      const { send, carry, arrived } = pair()
      const sent = steps.map(({ call, size, frames }, at) => {
        const message = { call, at, text: "x".repeat(size) }
        send(call, message)
        carry(frames)
        return message
      })
      carry()
      const byCall = (all: typeof sent) => all.toSorted((one, other) => one.call.localeCompare(other.call))
      expect(byCall(arrived as typeof sent)).toEqual(byCall(sent))
    })
    fc.assert(property, { seed: 1, numRuns: 40 })
  })

  it("refuses a message past the limit before it has all come", () => {
    const { send, carry } = pair(2 * PIECE_BYTES)
    send("1", Buffer.alloc(100 * PIECE_BYTES))
    expect(() => carry(3)).toThrow(/too large/)
  })
})

it("a stream runs ahead of its reader by a few chunks, and no further", () => {
  const acknowledged: Array<unknown> = []
  const end = servingEnd(
    () => {},
    (message) => acknowledged.push(message),
  )
  for (let sent = 0; sent < CHUNKS_AHEAD; sent++) end.send({ _tag: "Chunk", requestId: "1", values: [sent] })
  expect(acknowledged).toHaveLength(CHUNKS_AHEAD - 1)
  for (const _ of [1, 2]) end.receive({ _tag: "Ack", requestId: "1" })
  expect(acknowledged).toHaveLength(CHUNKS_AHEAD)
})

const frames = (...messages: ReadonlyArray<unknown>) =>
  Buffer.concat(messages.map((each) => pack(each, 2 ** 20)).flatMap((body) => [headerOf(body), body]))
const chunk = { _tag: "Chunk", requestId: "1", values: [1] }

it.effect.each([
  ["text", Buffer.from("You have new mail.\n")],
  ["a frame that is not msgpack", Buffer.from([0, 0, 0, 2, 0xdd, 0xff])],
  ["a call of its own", frames({ _tag: "Request", id: "1", tag: "Ping" })],
  ["nothing", frames(null)],
  ["a stream that does not wait", frames(...Array(CHUNKS_AHEAD + 2).fill(chunk))],
] as const)("a machine that sends %s is cut off", ([, bytes]) =>
  Effect.gen(function* () {
    const input = new PassThrough()
    const pipe = yield* callingPipe(input, new PassThrough())
    pipe.send({ _tag: "Request", id: "1" })
    input.write(bytes)
    yield* Stream.runDrain(Mailbox.toStream(yield* pipe.messages))
    expect([pipe.isOpen(), typeof pipe.fault()]).toEqual([false, "string"])
  }),
)
