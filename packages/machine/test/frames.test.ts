import { PassThrough } from "node:stream"
import { expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { frameParser, writeFrame } from "../src/wire/frames.ts"

const bytesOf = (messages: ReadonlyArray<unknown>): Buffer => {
  const wire = new PassThrough({ highWaterMark: 2 ** 20 })
  for (const message of messages) writeFrame(wire, message)
  return wire.read()
}

it("messages arrive whole and in order, wherever the bytes are split", () => {
  const message = fc.record({ text: fc.string({ unit: "grapheme" }), count: fc.integer() })
  const property = fc.property(
    fc.array(message, { minLength: 1 }),
    fc.integer({ min: 1, max: 60 }),
    (messages, size) => {
      const [bytes, parse] = [bytesOf(messages), frameParser()]
      const arrived: Array<unknown> = []
      for (let at = 0; at < bytes.length; at += size) arrived.push(...parse(bytes.subarray(at, at + size)))
      expect(arrived).toEqual(messages)
    },
  )
  fc.assert(property, { seed: 1 })
})

it("a frame past the limit is refused by its header alone", () =>
  expect(() => frameParser()(Buffer.from([0xff, 0xff, 0xff, 0xff]))).toThrow(/too large/))
