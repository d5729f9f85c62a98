import { describe, expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { renderMarkdown } from "../src/text/markdown.ts"
import type { Span } from "../src/text/rich.ts"

const looks = (source: string) => {
  const { text, spans } = renderMarkdown(source)
  return spans.map(({ style, offset, length, url, language }) =>
    [style, text.slice(offset, offset + length), url ?? language].filter(Boolean).join("|"),
  )
}

describe("renderMarkdown", () => {
  it.each<[string, string, Array<string>]>([
    ["😀 **b** _i_ ~~s~~", "😀 b i s", ["bold|b", "italic|i", "strike|s"]],
    ["# Use `x` now", "Use x now", ["bold|Use ", "bold| now", "code|x"]],
    ["Title\n===", "Title", ["bold|Title"]],
    ["```js\nopen", "open", ["pre|open|js"]],
    ['```ts title="a.ts"\nx\n```', 'title="a.ts"\nx', ["pre|x|ts"]],
    ["- Run:\n  ```\n  ls\n  ```\n  then go", "• Run:\nls\n   then go", ["pre|ls"]],
    ["> Run:\n> ```\n> ls\n> ```\n> > go", "Run:\n\nls\n\ngo", ["quote|Run:\n\nls\n\ngo", "pre|ls"]],
    ["- a\n  - b\n    1. c\n    1. d", "• a\n   ◦ b\n      1. c\n      2. d", []],
    ["3. a\n7. b", "3. a\n7. b", []],
    ["- [x] done\n- [ ] open", "☑ done\n☐ open", []],
    ["- [x] done\n\n- [ ] open", "☑ done\n☐ open", []],
    ["[a.ts](src/a.ts) [it](file:///a)", "src/a.ts it (file:///a)", ["code|src/a.ts", "code|file:///a"]],
    ["http://localhost:3000", "http://localhost:3000", ["code|http://localhost:3000"]],
    ['[`x`](https://a.io/?a&amp;b "tip")', "x (tip)", ["link|x|https://a.io/?a&b"]],
    ["![](https://a.io/p.png)", "https://a.io/p.png", ["link|https://a.io/p.png|https://a.io/p.png"]],
    ["[a][1]\n\n[1]: https://a.io", "a\n\n[1]: https://a.io", ["link|a|https://a.io/"]],
    ["a &amp; b&#27;\\\nc \\*\n\n---", "a & b\nc *\n\n──────────", []],
    ["a\n\n```\n```", "a", []],
    ["GET /new, @scope/pkg.", "GET /new, @scope/pkg.", ["code|/new", "code|@scope/pkg"]],
    ["**see main.py** (/a/b.md)", "see main.py (/a/b.md)", ["bold|see ", "code|main.py", "code|/a/b.md"]],
  ])("renders %j", (source, text, spans) => {
    expect(renderMarkdown(source).text).toBe(text)
    expect(looks(source)).toEqual(spans)
  })

  it.each([
    "pkg/__init__.js and __main__",
    "and/or 1/2 /usr/bin/env a.json run.shell é/new",
    "2*3*4 and 2**3**4",
    "~5 to 7~ in ~/a",
    "src/*.ts and lib/*.js",
    "**/dist/**",
    "Array<T> snake_case_name",
    "<div>\n<name>",
    "```\n```",
  ])("leaves %j as written", (text) => expect(renderMarkdown(text)).toEqual({ text, spans: [] }))

  it("aligns a narrow table", () => {
    expect(looks("| a | n |\n|---|--:|\n| **日本** | 1 |\n| `x|y` | 100 |")).toEqual([
      "pre|a       n\n────  ───\n日本    1\nx|y   100",
    ])
  })

  it("gives a wide table as records, with the cells and headings that a grid would drop", () => {
    const long = "a note that is far too long for a phone"
    expect(renderMarkdown(`| File | Note | Spare |\n|-|-|-|\n| a | ${long} |\n| b | x<br>y |`).text).toBe(
      `Spare\n\nFile: a\nNote: ${long}\n\nFile: b\nNote: x\ny`,
    )
    expect(renderMarkdown("| a |\n|-|\n| b | extra |").text).toContain("b | extra")
    expect(looks("| a | b |\n|-|-|\n| c | [d](https://a.io) |")).toContain("link|d|https://a.io/")
  })

  it.each([
    "> ",
    "- ",
    "*a ",
    "**a _",
    "[",
    "[a](",
    "![",
    "<a ",
    "`a`` ",
    "~~a ",
    "> a\nb\n",
    "|a",
    "> - a\n> > b\nc\n",
  ])("survives thousands of %j", (unit) => expect(renderMarkdown(`${unit.repeat(20_000)}end`).text).toContain("end"))

  it("survives a list item of 200,000 lines", () =>
    expect(renderMarkdown(`- a\n${"b\n".repeat(200_000)}end`).text).toContain("end"))

  it("loses no word and nests no span illegally", () => {
    const marks = "* ** _ __ ~~ ` ``` [ ] ( ) ]( ![ < > | # - 1. \\ 😀".split(" ")
    const piece = fc.constantFrom(...marks, " ", " ", "\n", "\n\n", "\n- ", "\n> ", "\n|-|-|\n", "字", "字", "字")
    const overlap = (a: Span, b: Span) => a !== b && a.offset < b.offset + b.length && b.offset < a.offset + a.length
    const holds = (pieces: Array<string>) => {
      const numbered = pieces.map((each, index) => (each === "字" ? String.fromCodePoint(0x4e00 + index) : each))
      const { text, spans } = renderMarkdown(numbered.join(""))
      for (const word of numbered.filter((_, index) => pieces[index] === "字")) expect(text).toContain(word)
      for (const span of spans) {
        expect(span.length > 0 && span.offset + span.length <= text.length).toBe(true)
        const others = spans.filter((other) => overlap(span, other)).map(({ style }) => style)
        expect(others).not.toContain(span.style)
        if (span.style === "code" || span.style === "pre") expect(others.filter((each) => each !== "quote")).toEqual([])
      }
    }
    fc.assert(fc.property(fc.array(piece, { maxLength: 40, size: "max" }), holds), { seed: 1, numRuns: 2000 })
  })
})
