import { expect, it } from "@effect/vitest"
import { link, renderMarkdown, Span, splitText } from "@untether/chat"
import { FastCheck } from "effect"
import { diffRows } from "../src/diff-rows.ts"
import { type Markup, plainText, toMarkup, withLinks } from "../src/markup.ts"

const units = (nodes: ReadonlyArray<Markup>, styles: ReadonlyArray<string> = []): Array<[string, Set<string>]> =>
  nodes.flatMap((node) =>
    typeof node === "string"
      ? node.split("").map((unit): [string, Set<string>] => [unit, new Set(styles)])
      : units(node.children, [...styles, node.style]),
  )

it("keeps every character and its styles, however the spans overlap", () => {
  const place = FastCheck.integer({ min: -2, max: 14 })
  const style = FastCheck.constantFrom(...Span.fields.style.literals)
  const span = FastCheck.record({ style, offset: place, length: place, url: FastCheck.constant("https://example.com") })
  const property = FastCheck.property(FastCheck.string(), FastCheck.array(span), (text, spans) => {
    const stylesAt = (at: number) =>
      new Set(spans.filter(({ offset, length }) => offset <= at && at < offset + length).map(({ style }) => style))
    expect(units(toMarkup({ text, spans }))).toEqual(text.split("").map((unit, at) => [unit, stylesAt(at)]))
  })
  FastCheck.assert(property, { seed: 1, numRuns: 300 })
})

it.each(["javascript:alert(1)", " javascript://https://", "data:text/html,x", "file:///a", "//example.com", "act"])(
  "shows a link to %s as plain text",
  (url) => expect(toMarkup(link("here", url))).toEqual(["here"]),
)

it("links web addresses as they are written, and nothing else", () => {
  const text = "See http://localhost:3000/a_(b), (https://example.com), ftp://example.com, a@example.com or main.rs."
  const parts = withLinks(text)
  expect(plainText(parts)).toBe(text)
  expect(parts.flatMap((part) => (typeof part === "string" ? [] : part.url))).toEqual([
    "http://localhost:3000/a_(b)",
    "https://example.com",
  ])
})

it("keeps the rows and cells of a table, with one column, empty cells or 5,000 rows", () => {
  const cellsOf = (source: string) => {
    const limits = { length: 500_000, spans: 50_000, drawsBlocks: true }
    const inside = (node: Markup | undefined) =>
      typeof node === "object" ? node.children.filter((child) => typeof child === "object") : []
    const [table] = splitText(renderMarkdown(source, limits), limits).flatMap(toMarkup)
    return inside(table).map((row) => inside(row).map((cell) => plainText([cell]).trim()))
  }
  expect(cellsOf("| **a** |\n|---|")).toEqual([["a"]])
  expect(cellsOf("a|b|c\n-|-|-\n|| `x|y` | 1<br>2 |\n| z |\n\nafter")).toEqual([
    ["a", "b", "c"],
    ["", "x|y", "1\n2"],
    ["z", "", ""],
  ])
  expect(cellsOf(`a|b\n-|-\n${"1|2\n".repeat(5000)}`)).toHaveLength(5001)
})

it("numbers a diff's rows by the new file, and tells a header from a removed comment", () => {
  const diff = "--- a/q.sql\n+++ b/q.sql\n@@ -4,2 +7,2 @@\n same\n--- old\n+new\n\\ No newline\n@@ line 20\n+x"
  expect(diffRows(diff).map(({ kind, line = "" }) => `${kind}${line}`)).toEqual(
    "note note hunk same7 removed added8 note hunk added20".split(" "),
  )
})

it("shows every character of a diff", () => {
  const diff = FastCheck.array(FastCheck.constantFrom("+", "-", " ", "\n", "@@", "--- ", "+++ ", "a")).map((all) =>
    all.join(""),
  )
  const whole = (text: string) =>
    diffRows(text)
      .map((row) => row.sign + row.text)
      .join("\n") === text
  FastCheck.assert(FastCheck.property(diff, whole), { seed: 1, numRuns: 300 })
})
