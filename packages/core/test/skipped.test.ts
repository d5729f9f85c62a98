import { expect, it } from "@effect/vitest"
import { Effect, Option, Schema, Stream } from "effect"
import { decodeLines, makeDecoder, splitLines } from "../src/index.ts"
import { logged } from "./helpers.ts"

const Message = Schema.Union(
  Schema.Struct({ type: Schema.Literal("result"), cost: Schema.optionalWith(Schema.Number, { nullable: true }) }),
  Schema.Struct({
    type: Schema.Literal("update"),
    part: Schema.Struct({ type: Schema.Literal("text"), text: Schema.String }),
  }),
)
const logsOf = (...lines: ReadonlyArray<string>) =>
  Effect.map(logged(Stream.runDrain(decodeLines(Message, "Test")(Stream.fromIterable(lines)))), ({ logs }) => logs)

const unknownForm = "is not in the form that untether knows"
const unused = "is of a kind that untether does not use"

it.effect.each([
  { line: "sécret", level: "WARN", reason: "is not JSON" },
  { line: '"secret"', level: "WARN", reason: unknownForm },
  { line: '{"type":"result","cost":"secret"}', level: "WARN", reason: `${unknownForm} for result` },
  { line: '{"type":"update"}', level: "WARN", reason: `${unknownForm} for update` },
  { line: '{"type":"update","part":{"type":"text"}}', level: "WARN", reason: `${unknownForm} for update text` },
  { line: '{"type":"secret"}', level: "DEBUG", reason: unused },
  { line: '{"type":"update","part":{"type":"thought"}}', level: "DEBUG", reason: unused },
])("$line is logged at $level by its source, reason and size alone", ({ line, level, reason }) =>
  Effect.map(logsOf(line), (logs) =>
    expect(logs).toEqual([
      { level, text: `A message from Test was skipped: it ${reason}.`, bytes: Buffer.byteLength(line), count: 1 },
    ]),
  ),
)

it.effect("a flood is logged at each power of ten, and hides no other reason", () =>
  Effect.map(logsOf(...Array<string>(1500).fill("noise"), '{"type":"update"}'), (logs) =>
    expect(logs.map(({ count }) => count)).toEqual([1, 10, 100, 1000, 1]),
  ),
)

it.effect("a line past the limit is logged with its whole size", () =>
  Effect.gen(function* () {
    const pieces = Stream.make("12345", "678\nok\n").pipe(Stream.encodeText)
    const { value, logs } = yield* logged(Stream.runCollect(splitLines(pieces, "Test", 4)))
    expect([...value]).toEqual(["ok"])
    expect(logs).toMatchObject([{ level: "WARN", text: expect.stringContaining("longer than 4 bytes"), bytes: 8 }])
  }),
)

it.effect("a message that was parsed already is treated as a line is", () =>
  Effect.gen(function* () {
    const decode = makeDecoder(Message, "Test")
    const { value, logs } = yield* logged(Effect.forEach([{ type: "result" }, undefined], decode))
    expect(value).toEqual([Option.some({ type: "result" }), Option.none()])
    expect(logs).toMatchObject([{ level: "WARN", bytes: 0 }])
  }),
)
