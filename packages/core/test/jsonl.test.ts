import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc, Metric, Schema, Stream } from "effect"
import { decodeLines, skippedLines, splitLines } from "../src/index.ts"

const split = (text: string, size: number, limit?: number) => {
  const bytes = Buffer.from(text)
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  )
  return Effect.map(Stream.runCollect(splitLines(Stream.fromIterable(pieces), "Test", limit)), (lines) => [...lines])
}

const line = fc.array(fc.constantFrom("a", "é", "😀", "\u2028", "\r"), { minLength: 1 }).map((parts) => parts.join(""))

it.effect.prop(
  "however bytes are cut, lines within the limit come whole and longer ones not at all",
  [fc.array(line), fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 40 })],
  ([lines, size, limit]) =>
    Effect.gen(function* () {
      const expected = lines.filter((each) => Buffer.byteLength(each) <= limit)
      expect(yield* split(lines.join("\n"), size, limit)).toEqual(expected)
    }),
  { fastCheck: { seed: 1, numRuns: 300 } },
)

it.effect("blank lines are left out", () =>
  Effect.map(split("\na\n\n\nb\n", 2), (lines) => expect(lines).toEqual(["a", "b"])),
)

it.effect("noise and unknown events are skipped and counted", () =>
  Effect.gen(function* () {
    const before = yield* Metric.value(skippedLines)
    const lines = Stream.make("warning: old", '{"type":"new"}', '{"type":"known","extra":1}', '{"type":', "null")
    const decoded = yield* Stream.runCollect(decodeLines(Schema.Struct({ type: Schema.Literal("known") }))(lines))
    expect([...decoded]).toEqual([{ type: "known" }])
    expect((yield* Metric.value(skippedLines)).count - before.count).toBe(4)
  }),
)
