import { Option } from "effect"
import type { MarkedToken, Token, Tokens } from "marked"
import { cleanCode, rewriteRich } from "./clean.ts"
import { emphasise, renderInline } from "./markdown-inline.ts"
import { BoundedLexer, known } from "./markdown-lexer.ts"
import { inline, join, lines, type Piece, pre, quote, type RichText, rich, styled } from "./rich.ts"
import { cellsOf, drawnTable, renderTable } from "./table.ts"
import { maskVerbatim, unmask } from "./verbatim.ts"

const RULE = "──────────"
const INDENT = "   "

export interface Display {
  /** It lays out tables, headings and list items itself, from their spans. */
  readonly drawsBlocks?: boolean | undefined
}

interface Place extends Display {
  readonly lexer: BoundedLexer
  /** How many lists are around it. */
  readonly depth: number
  readonly quoted: boolean
}

const prose = (text: string, { lexer }: Place) => renderInline(lexer.inlines(text))

const codeBlock = ({ text, lang = "" }: Tokens.Code) => {
  const language = /^[\w+#.-]{1,32}(?!\S)/.exec(lang)?.[0]
  const caption = lang.slice(language?.length).trim()
  return lines(caption, text.trim() !== "" && pre(text, language))
}

const table = ({ raw, align }: Tokens.Table, place: Place) => {
  const row = (line: string) =>
    cellsOf(line, align.length).map((cell) => prose(cell.replace(/<br ?\/?>/gi, "\n"), place))
  const [header = "", , ...rows] = raw.trim().split("\n")
  return (place.drawsBlocks ? drawnTable : renderTable)(row(header), rows.map(row), align)
}

const listItem = (item: Tokens.ListItem, number: string | undefined, place: Place) => {
  const inner = { ...place, depth: place.depth + 1 }
  const indent = place.drawsBlocks ? "" : INDENT
  const box = item.task && (item.checked ? "☑" : "☐")
  // A plus is more often a diff's or a point in favour than a bullet.
  const bullet = /^\s*\+/.test(item.raw) ? "+" : place.depth === 0 ? "•" : "◦"
  const marker = join(" ", [number, box]).text || bullet
  const tokens = known(item.tokens).filter(({ type }) => type !== "checkbox" && type !== "space")
  const pieces = tokens.map((token, index) => {
    if (token.type !== "text" && token.type !== "paragraph") return block(token, inner)
    if (index > 0) return inline(indent.repeat(inner.depth), prose(token.text, inner))
    // In a loose list, marked leaves the box in the text as well.
    return prose(box && item.loose ? token.text.replace(/^\[[ xX]\] +/, "") : token.text, inner)
  })
  const opensWithProse = tokens[0]?.type === "text" || tokens[0]?.type === "paragraph"
  const whole = join(opensWithProse ? " " : "\n", [indent.repeat(place.depth) + marker, join("\n", pieces)])
  return place.drawsBlocks ? styled(whole, { style: "item" }) : whole
}

/** Repeats are counted on, as in `1. 1. 2.`. From a number that skips, all stay as written: they may be years or lines. */
const numbering = (items: ReadonlyArray<Tokens.ListItem>) => {
  const written = items.map(({ raw }) => /\d+[.)]/.exec(raw)?.[0] ?? "")
  const numbers = written.map((marker) => Number.parseInt(marker, 10))
  const [start = 1] = numbers
  const skip = numbers.findIndex((number, index) => number < start || number > start + index)
  return written.map((marker, index) =>
    (skip >= 0 && index >= skip) || numbers[index] === start + index ? marker : `${start + index}${marker.at(-1)}`,
  )
}

const list = ({ items, ordered }: Tokens.List, place: Place) => {
  const numbers = ordered ? numbering(items) : []
  return join(
    "\n",
    items.map((item, index) => listItem(item, numbers[index], place)),
  )
}

const block = (token: MarkedToken, place: Place): Piece => {
  switch (token.type) {
    case "paragraph":
    case "text":
      return prose(token.text, place)
    case "heading":
      return place.drawsBlocks
        ? styled(prose(token.text, place), { style: "heading" })
        : emphasise(prose(token.text, place), "bold")
    case "code":
      return codeBlock(token)
    case "blockquote": {
      const inside = blocks(token.tokens, { ...place, quoted: true })
      return place.quoted ? inside : quote(inside)
    }
    case "list":
      return list(token, place)
    case "table":
      return table(token, place)
    case "hr":
      return RULE
    default:
      return token.raw.trim()
  }
}

const blocks = (tokens: ReadonlyArray<Token>, place: Place): RichText =>
  join(
    "\n\n",
    known(tokens).map((token) => block(token, place)),
  )

const render = Option.liftThrowable((source: string, { drawsBlocks }: Display) => {
  const lexer = new BoundedLexer(source.length)
  return rewriteRich(
    blocks(lexer.blocks(maskVerbatim(source)), { lexer, depth: 0, quoted: false, drawsBlocks }),
    unmask,
  )
})

/** An agent's Markdown as a chat shows it. What cannot be read as Markdown, or would show nothing, stays as written. */
export const renderMarkdown = (source: string, display: Display = {}): RichText => {
  const text = cleanCode(source)
  return render(text, display).pipe(
    Option.filter((rendered) => rendered.text.trim() !== ""),
    Option.getOrElse(() => rich(text)),
  )
}
