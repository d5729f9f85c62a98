import { describe, expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { bold, code, inline, join, link, pre, type RichText, rich } from "../src/text/rich.ts"
import { splitText, trimText, URL_BYTES_IN_PART } from "../src/transport/split.ts"

const texts = (text: RichText, length: number, spans = 100) =>
  splitText(text, { length, spans }).map((part) => part.text)

describe("splitText", () => {
  it("cuts at paragraphs, then lines, then words", () => {
    expect(texts(rich("aaaa bbbb\n\ncc\ndd ee"), 16)).toEqual(["aaaa bbbb", "cc\ndd ee"])
    expect(texts(rich("aaaa bbbb\ncc dd ee"), 16)).toEqual(["aaaa bbbb", "cc dd ee"])
    expect(texts(rich("aaaa bbbb cccc dddd"), 16)).toEqual(["aaaa bbbb cccc", "dddd"])
  })

  it("keeps the indentation and the language of code", () => {
    expect(splitText(pre("if (ready) {\n    go()\n}", "js"), { length: 16, spans: 9 })).toEqual([
      pre("if (ready) {", "js"),
      pre("    go()\n}", "js"),
    ])
  })

  it("gives nothing for blank text", () => expect(texts(rich(" \n\x1b[0m"), 16)).toEqual([]))

  it("loses no text or formatting, and breaks no limit", () => {
    const words = fc.array(fc.constantFrom("a", "word", "😀", " ", "      ", "\n", "\n\n")).map((all) => all.join(""))
    const far = (text: string) => link(text, `https://a.io/${"x".repeat(2000)}`)
    const look = fc.constantFrom<(text: string) => RichText>(rich, code, far, (text) => bold(inline(text, far(text))))
    const source = fc.array(fc.tuple(look, words), { size: "medium" }).map((all) => all.map(([to, text]) => to(text)))
    const limit = fc.record({ length: fc.integer({ min: 3, max: 200 }), spans: fc.integer({ min: 2, max: 12 }) })
    const letters = ({ text, spans }: RichText) =>
      [...text.matchAll(/\S/g)].map(({ 0: letter, index }) => {
        const over = spans.filter(({ offset, length }) => offset <= index && index < offset + length)
        return letter + over.map(({ style }) => style)
      })
    const property = fc.property(source, limit, (pieces, limits) => {
      const whole = join("", pieces)
      const parts = splitText(whole, limits)
      expect(parts.flatMap(letters)).toEqual(letters(whole))
      expect(trimText(whole, limits).text.length).toBeLessThanOrEqual(limits.length)
      for (const { text, spans } of parts) {
        expect(text.trim() !== "" && text.isWellFormed() && text.length <= limits.length).toBe(true)
        expect(spans.length).toBeLessThanOrEqual(limits.spans)
        expect(spans.map(({ url }) => url).join("").length).toBeLessThanOrEqual(URL_BYTES_IN_PART)
      }
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })
})

describe("trimText", () => {
  it("marks a cut, and only a cut", () => {
    expect(trimText(bold("one two"), { length: 7, spans: 1 })).toEqual(bold("one two"))
    expect(trimText(bold("one two three"), { length: 9, spans: 1 })).toEqual(inline(bold("one two"), "…"))
  })
})
