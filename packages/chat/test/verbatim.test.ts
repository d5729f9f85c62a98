import { describe, expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { renderMarkdown } from "../src/text/markdown.ts"
import type { Span } from "../src/text/rich.ts"
import { splitText } from "../src/transport/split.ts"

const { raw } = String

const styled = (source: string, ...styles: ReadonlyArray<Span["style"]>) => {
  const { text, spans } = renderMarkdown(source)
  return spans.filter(({ style }) => styles.includes(style)).map(({ offset, length }) => text.substr(offset, length))
}

const FORMULAS = [
  raw`$$\hat{y}_{i}\,x_{j}$$`,
  raw`$$ a*b*c $$`,
  raw`$a_{1} * b_{2}*c$`,
  raw`$x$`,
  raw`$2^n$`,
  raw`$|x| < |y|$`,
  raw`$ \{a\}_{i} $`,
  raw`$f[x](y)$`,
  raw`\(a_1 \& b^*, c^*\)`,
  raw`\[ \left[ x \right]_{0}^{1} \\[2pt] y \]`,
  raw`\begin{pmatrix} a & b \\ c & d \end{pmatrix}`,
]

const LITERALS = [
  raw`C:\Users\me\.ssh\_old\*.txt`,
  raw`C:\_build`,
  raw`\\server\share\#1`,
  raw`..\_site`,
  raw`src\*.ts`,
  raw`^\d+\.\d*\s*\$`,
  raw`[a-z](\d+)`,
  raw`a\.b`,
  raw`\"quoted\"`,
  raw`¯\_(ツ)_/¯`,
  "__init__.js",
  "_layout_.tsx",
  "2*3*4",
  "(a+b)*c*(d+e)",
  "α*β*γ",
  "长*宽*高",
  "(长+宽)*高*2",
  "长*2*（宽+高）",
  "面积=长*宽，体积=面积*高",
  "長さ*幅*高さ",
  "가로*세로*높이",
  "x**2+y**2",
  "*.test.*",
  ".*foo.*",
  '["**/a","**/b"]',
  '"*" or "*"',
  "handlers[name](event)",
  "$5",
  "$5-$10",
  "$HOME/$USER",
  "1~3",
  "Array<T>",
]

describe("formulas", () => {
  it.each(FORMULAS)("%s is shown whole, as code", (formula) =>
    expect(styled(`So ${formula}, *then* ${formula}.`, "code", "italic")).toEqual([formula, "then", formula]),
  )

  it.each([
    ["$$", "$$"],
    [raw`\[`, raw`\]`],
    [raw`\begin{align*}`, raw`\end{align*}`],
  ])("a block in %s keeps lines that look like Markdown, in a list or a quote too", (open, close) => {
    const formula = [open, raw`a_{1} \\`, "=", "- b_{2}", "", "  + c", close].join("\n")
    const within = (prefix: string) => formula.replace(/^/gm, prefix)
    for (const source of [`So:\n${formula}\nand`, `1. So:\n${within("   ")}\n2. and`, within("> ")])
      expect(styled(source, "pre")).toEqual([formula])
  })

  it.each([
    "It is $5 for **one** and $10 for two",
    "From $5, **one** costs 10$",
    "Set $HOME and **one** of $PATH:$MANPATH",
    "Use `$a` or **one** `b$`",
    "```sh\necho $$\n```\n**one**\n```sh\nkill $$\n```",
    "$$\n\nnever closed, **one**",
    "价格$5，**one**是3$",
  ])("%j holds none", (source) => expect(styled(source, "bold")).toEqual(["one"]))

  it("keeps its bars in a table", () =>
    expect(renderMarkdown("| a | b |\n|-|-|\n| $|x|$ | $5 |").text).toBe("a      b\n─────  ──\n$|x|$  $5"))
})

describe("emphasis in CJK text", () => {
  it.each([
    ["**注意：**这里", "注意："],
    ["这是**“重点”**内容", "“重点”"],
    ["使用API**必须**登录", "必须"],
    ["用Node**20版本**即可", "20版本"],
    ["これは**「重要」**です", "「重要」"],
    ["**스크립트(script)**는", "스크립트(script)"],
    ["見て*（注）*ください", "（注）"],
    ["これは*重要*です", "重要"],
    ["这很*重要*。", "重要"],
    ["*注意*这里", "注意"],
    ["이것은 *중요*합니다", "중요"],
    ["这是**重点**内容", "重点"],
    ["~~旧的。~~新的", "旧的。"],
    ["见https://a.io，**注意**", "注意"],
  ])("%s", (source, inside) => expect(styled(source, "bold", "italic", "strike")).toEqual([inside]))
})

describe("tabs in a code block", () => {
  const recipe = "test:\n\tnode --test\n\t\ta\tb"
  const fence = (prefix: string) => `\`\`\`make\n${recipe}\n\`\`\``.replace(/^/gm, prefix)
  it.each([fence(""), `- Add:\n${fence("  ")}`, `1. a\n   - b\n${fence("     ")}`, fence("> "), `- a\n${fence("\t")}`])(
    "stay in %j",
    (source) => {
      expect(styled(source, "pre")).toEqual([recipe])
      expect(splitText(renderMarkdown(source), { length: 4096, spans: 100 })[0]?.text).toContain(recipe)
    },
  )
})

it.each([
  ["1. a\n1. b\n2. c", "1. a\n2. b\n3. c"],
  ["0) a\n0) b", "0) a\n1) b"],
  ["3. a\n2. b\n1. c", "3. a\n2. b\n1. c"],
  ["1. a\n12. b\n2. c", "1. a\n12. b\n2. c"],
  ["_max_size and class_", "_max_size and class_"],
  ["rm *_test.go tmp*", "rm *_test.go tmp*"],
  ["+ fast", "+ fast"],
  ["[ERROR]: one\n\n[ERROR]: two", "[ERROR]: one\n\n[ERROR]: two"],
  ["make \\\n-j2 C:\\dir\\\nnext", "make \\\n-j2 C:\\dir\\\nnext"],
  [raw`grep a\|b`, raw`grep a\|b`],
  [raw`**C:\dir\** and snake\_case, \*no\*, \$5`, raw`C:\dir\ and snake_case, *no*, $5`],
])("%j is shown as %j", (source, text) => expect(renderMarkdown(source).text).toBe(text))

it.each(["$a ", "$$a\n\n", raw`\(`, raw`\[a`, raw`\begin{a}`, "\\", "```\n\t", "a\\b"])(
  "thousands of %j are survived",
  (unit) => expect(renderMarkdown(`${unit.repeat(20_000)}\nend`).text).toContain("end"),
)

describe("rendering loses nothing but markup", () => {
  it("from formulas, paths, sums and names, wherever they stand", () => {
    const word = fc.constantFrom(...FORMULAS, ...LITERALS, "plain", "字")
    const piece = fc.oneof(
      word.map((text) => ({ source: text, text })),
      fc.constantFrom("**", "_", "~~", "`").map((mark) => ({ source: `${mark}so on${mark}`, text: "so on" })),
    )
    const place = fc.constantFrom(["", ""], ["## ", ""], ["> ", ""], ["- ", "• "], ["7. ", "7. "])
    const property = fc.property(place, fc.array(piece, { minLength: 1, maxLength: 6 }), ([written, shown], pieces) => {
      const line = (side: "source" | "text") => pieces.map((each) => each[side]).join(" and then ")
      expect(renderMarkdown(written + line("source")).text).toBe(shown + line("text"))
    })
    fc.assert(property, { seed: 1, numRuns: 2000 })
  })

  it("from any jumble of marks", () => {
    const marks = raw`* ** _ ~~ $ $$ \( \) \[ \] \ [ ] ( ) > # -`.split(" ")
    const content = [..."é字{}^%,;?'/"]
    const piece = fc.constantFrom(...marks, ...content, "`", " ", " ", "\t", "\n", "\n\n")
    const kept = (text: string) => [...text].filter((character) => content.includes(character) || character === "$")
    const property = fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
      const { text } = renderMarkdown(pieces.join(""))
      expect(text).not.toMatch(/[\ufdd0-\ufdef]/)
      expect(kept(text)).toEqual(kept(pieces.join("")))
    })
    fc.assert(property, { seed: 1, numRuns: 3000 })
  })
})
