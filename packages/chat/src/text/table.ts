import { emphasise } from "./markdown-inline.ts"
import { inline, join, pre, type RichText, styled } from "./rich.ts"

/** Monospaced characters that fit across a phone. */
const PHONE_WIDTH = 36
const GUTTER = "  "
/** A longer heading is given once in full, and shortened where it is repeated. */
const MAX_LABEL = 40

export type Alignment = "left" | "center" | "right" | null
type Row = ReadonlyArray<RichText>

const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\uff01-\uff60]/gu

const widthOf = (text: string) => [...text.replace(/\p{Mn}/gu, "").replace(WIDE, "  ")].length

const pad = (text: string, width: number, alignment: Alignment | undefined) => {
  const room = width - widthOf(text)
  const before = alignment === "right" ? room : alignment === "center" ? Math.floor(room / 2) : 0
  return " ".repeat(before) + text + " ".repeat(room - before)
}

/** The cells of one line. marked drops those past the header's count, and takes a pipe in code for a border. */
export const cellsOf = (line: string, columns: number): ReadonlyArray<string> => {
  const cells = [""]
  const row = line.trim().replace(/^\||(?<!\\)\|$/g, "")
  for (const [piece] of row.matchAll(/\\.|`[^`]*`|[^\\`|]+|./g)) {
    if (piece === "|" && cells.length < columns) cells.push("")
    else cells[cells.length - 1] += piece
  }
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"))
}

const grid = (
  header: Row,
  rows: ReadonlyArray<Row>,
  widths: ReadonlyArray<number>,
  align: ReadonlyArray<Alignment>,
) => {
  const line = (row: Row) =>
    widths
      .map((width, column) => pad(row[column]?.text ?? "", width, align[column]))
      .join(GUTTER)
      .trimEnd()
  return pre([line(header), widths.map((width) => "─".repeat(width)).join(GUTTER), ...rows.map(line)].join("\n"))
}

const records = (header: Row, rows: ReadonlyArray<Row>) => {
  const labels = header.map(({ text }) => {
    const letters = [...text]
    return letters.length > MAX_LABEL ? `${letters.slice(0, MAX_LABEL).join("")}…` : text
  })
  const field = (cell: RichText, column: number) => cell.text && join(": ", [labels[column], cell])
  const record = (row: Row) =>
    join(
      "\n",
      row.map(field).map((line, column) => (column === 0 ? emphasise(inline(line), "bold") : line)),
    )
  const shownInRecords = ({ text, spans }: RichText, column: number) =>
    text === labels[column] && !spans.some((span) => span.url) && rows.some((row) => row[column]?.text)
  const otherHeadings = header.filter((cell, column) => !shownInRecords(cell, column))
  return join("\n\n", [join(" · ", otherHeadings), ...rows.map(record)])
}

/** A table that the transport draws. An empty cell gets a space, since a span needs something to cover. */
export const drawnTable = (header: Row, rows: ReadonlyArray<Row>, align: ReadonlyArray<Alignment>): RichText => {
  const cells = (row: Row) =>
    align.map((side, column) =>
      styled(row[column]?.text ? row[column] : " ", { style: "cell", align: side ?? undefined }),
    )
  const all = [header, ...rows].map((row) => styled(join(" | ", cells(row)), { style: "row" }))
  return styled(join("\n", all), { style: "table" })
}

/** A table for a phone: aligned columns if they fit across it, otherwise one record for each row. */
export const renderTable = (header: Row, rows: ReadonlyArray<Row>, align: ReadonlyArray<Alignment>): RichText => {
  const all = [header, ...rows]
  const widths = header.map((_, column) =>
    all.reduce((most, row) => Math.max(most, widthOf(row[column]?.text ?? "")), 0),
  )
  const fits = widths.reduce((sum, width) => sum + GUTTER.length + width) <= PHONE_WIDTH
  // A grid is plain text, in which a link would lose its address and a struck word its meaning.
  const needsStyle = ({ text, spans }: RichText) =>
    text.includes("\n") || spans.some(({ style }) => style === "link" || style === "strike")
  return fits && !all.some((row) => row.some(needsStyle)) ? grid(header, rows, widths, align) : records(header, rows)
}
