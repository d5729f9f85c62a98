import { expect, it } from "@effect/vitest"
import { cleanRich, cleanText } from "../src/text/clean.ts"
import { bold, code, inline } from "../src/text/rich.ts"

it.each([
  ["\x1b[1;31mred\x1b(B\x1b[0m", "red"],
  ["\x1b]8;;https://a.io\x1b\\link\x1b]8;;\x07", "link"],
  ["a\r\nb\rc\0\x7f\u202e", "a\nb\nc"],
  ["\ta\tbcd\te\n\tf", "    a   bcd e\n    f"],
  ["😀\ud83d", "😀\ufffd"],
])("cleanText cleans %j", (text, cleaned) => expect(cleanText(text)).toBe(cleaned))

it("cleanRich keeps spans over the same words", () => {
  expect(cleanRich(inline("\x1b[1m\t", bold("a\0b"), code("\0"), "c"))).toEqual(inline("    ", bold("ab"), "c"))
})

it("cleanRich keeps tabs only in code", () =>
  expect(cleanRich(inline("\t", code("\ta"), "\t"))).toEqual(inline("    ", code("\ta"), "    ")))

it("cleanRich moves a bound that is inside a character or past the end", () => {
  expect(cleanRich({ text: "😀a", spans: [{ style: "bold", offset: 1, length: 9 }] })).toEqual(bold("😀a"))
})
