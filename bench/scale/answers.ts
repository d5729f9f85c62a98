import { Effect } from "effect"
import { type Benchmark, ratio } from "../report.ts"
import { finishedAt, makeScaleStage } from "./stage.ts"

const filled = (unit: string, size: number) => unit.repeat(size / unit.length)

const PROSE = `## A heading

Some **bold** and *slanted* words, \`code\` and [a link](https://example.com), in a sentence of usual length.

- one item
- another

\`\`\`ts
const answer = compute(42)
\`\`\`

`

const deepList = (size: number) =>
  Array.from({ length: Math.sqrt(size) }, (_, depth) => `${"  ".repeat(depth)}- item\n`).join("")

const SHAPES: Readonly<Record<string, (size: number) => string>> = {
  prose: (size) => filled(PROSE, size),
  "one code block": (size) => `\`\`\`\n${filled("const answer = compute(42)\n", size)}\`\`\``,
  "one word": (size) => filled("x", size),
  table: (size) => `| a | b |\n|---|---|\n${filled("| one | two |\n", size)}`,
  "deep quotes": (size) => `${filled("> ", size)}text`,
  "deep list": deepList,
  "unclosed emphasis": (size) => filled("**a _b ~~c ", size),
  "unclosed links": (size) => filled("[a](<b ", size),
}

/** A bridge for each shape and size, so that none inherits another's queue or peak. */
const deliver = Effect.fnUntraced(function* (answer: string) {
  const { save, start, guests, vitals } = yield* makeScaleStage(2)
  yield* start
  const ask = Effect.fnUntraced(function* (index: number, content: string) {
    const guest = yield* Effect.fromNullable(guests[index])
    return yield* guest.ask(`[[answer: ${yield* save(content)}]]`)
  })
  yield* ask(0, PROSE)
  const first = yield* ask(1, answer)
  return { ms: first.at - finishedAt(first), peakMb: (yield* vitals).peakMb }
}, Effect.scoped)

export const answers: Benchmark = {
  id: "answers",
  method: "From the engine's answer to its first part at Telegram, by when all of it is rendered, split and stored.",
  rows: Effect.forEach(Object.entries(SHAPES), ([shape, make]) =>
    Effect.zipWith(deliver(make(100_000)), deliver(make(1_000_000)), (small, large) => ({
      shape,
      "100 KB ms": small.ms,
      "1 MB ms": large.ms,
      growth: ratio(large.ms, small.ms),
      "100 KB peak MB": small.peakMb,
      "1 MB peak MB": large.peakMb,
    })),
  ),
}
