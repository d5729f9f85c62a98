import { expect, it } from "@effect/vitest"
import { link, Span } from "@untether/chat"
import { FastCheck } from "effect"
import { type Markup, toMarkup } from "../src/markup.ts"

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
