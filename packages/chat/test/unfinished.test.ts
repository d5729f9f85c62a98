import { expect, it } from "@effect/vitest"
import { bold, closeMarkdown, endOfMarkdown, lines, renderMarkdown, trimTextStart } from "../src/index.ts"

it.each([
  ["It is **very", "It is **very**"],
  ["It is **very ", "It is **very**"],
  ["It is **very*", "It is **very**"],
  ["It is **", "It is"],
  ["**Run `npm te", "**Run `npm te`**"],
  ["Use `a ** b[0", "Use `a ** b[0`"],
  ["~~old", "~~old~~"],
  ["See [the docs](https://exa", "See the docs"],
  ["See [the do", "See the do"],
  ["See https://example.co", "See"],
  ["Title\n-", "Title"],
  ["- one\n2.", "- one"],
  ["Text\n``", "Text"],
  ["```ts\nconst a = `**b\n``", "```ts\nconst a = `**b"],
  ["Look:\n\n| a | b |\n|--", "Look:\n"],
  ["| a | b |\n|---|---|\n| 1 | 2 |\n| 3", "| a | b |\n|---|---|\n| 1 | 2 |"],
])("%j is closed as %j", (source, closed) => expect(closeMarkdown(source)).toBe(closed))

it.each(["2*3 and 2 * 3", "长*宽", "src/**/*.ts", "items[0", "\\*not", "```\ncode\n```", "A **whole** `one`."])(
  "%j is left as it is",
  (source) => expect(closeMarkdown(source)).toBe(source),
)

it("no marks show at any point of an answer", () => {
  const answer = [
    "## The **fix**",
    "It *was* in `cart.ts`, as [the docs](https://example.com/a) **say of `round`**. ~~Old~~ news.",
    "1. **One:** first\n2. Two\n   - `inner`",
    "```ts\nconst a = 1\n```",
    "| Name | Size |\n|---|---|\n| a | 1 |\n| b | 2 |",
    "> Quoted\n\n---\n\nDone.",
  ].join("\n\n")
  for (let length = 1; length <= answer.length; length++) {
    const { text } = renderMarkdown(closeMarkdown(answer.slice(0, length)), { drawsBlocks: true })
    expect(text, answer.slice(0, length)).not.toMatch(/[*`#[\]~]|--|^\|/m)
  }
})

it("the end of a long text starts at a line, stays put as it grows, and keeps code as code", () => {
  const source = `Intro\n\n\`\`\`py\n${Array.from({ length: 300 }, (_, n) => `x_${n} = 1`).join("\n")}`
  const ends = Array.from({ length: 600 }, (_, n) => endOfMarkdown(source.slice(0, 2000 + n), 900))
  for (const end of ends) expect(end).toMatch(/^```py\nx_\d+ = 1\n[^`]{500,900}$/)
  expect(new Set(ends.map((end) => end.slice(0, 20))).size).toBe(3)
})

it("a text with too much formatting keeps its end", () => {
  const many = lines(...Array.from({ length: 250 }, (_, n) => bold(`line ${n}`)))
  const { text, spans } = trimTextStart(many, { length: 4096, spans: 100 })
  expect([text.slice(0, 11), text.slice(-8), spans.length]).toEqual(["…\n\nline 150", "line 249", 100])
})
