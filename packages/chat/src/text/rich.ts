import { Schema } from "effect"

/** Only for a transport whose limits say `drawsBlocks`. A `table` holds `row`s of `cell`s, and its first row is the header. */
const BlockStyle = Schema.Literal("heading", "item", "table", "row", "cell")

/** Formatting over a stretch of text, in UTF-16 units. */
export const Span = Schema.Struct({
  style: Schema.Literal(
    "bold",
    "italic",
    "strike",
    "code",
    "pre",
    "link",
    "quote",
    "collapsed",
    ...BlockStyle.literals,
  ),
  offset: Schema.Number,
  length: Schema.Number,
  url: Schema.optional(Schema.String),
  language: Schema.optional(Schema.String),
  /** Of a cell. */
  align: Schema.optional(Schema.Literal("left", "center", "right")),
})
export type Span = typeof Span.Type

export const isCode = ({ style }: Span): boolean => style === "code" || style === "pre"

/** Text with its formatting beside it, so nothing is ever escaped and nothing in it can become markup. */
export const RichText = Schema.Struct({ text: Schema.String, spans: Schema.Array(Span) })
export type RichText = typeof RichText.Type

/** Strings are plain text, and anything falsy is left out. */
export type Piece = RichText | string | false | undefined

export const rich = (piece: Piece): RichText => (typeof piece === "object" ? piece : { text: piece || "", spans: [] })

/** Joins the pieces that are not empty. */
export const join = (separator: string, pieces: ReadonlyArray<Piece>): RichText => {
  const spans: Array<Span> = []
  let text = ""
  for (const piece of pieces.map(rich)) {
    if (piece.text === "") continue
    if (text !== "") text += separator
    for (const span of piece.spans) spans.push({ ...span, offset: span.offset + text.length })
    text += piece.text
  }
  return { text, spans }
}

export const inline = (...pieces: ReadonlyArray<Piece>) => join("", pieces)
export const lines = (...pieces: ReadonlyArray<Piece>) => join("\n", pieces)
export const paragraphs = (...pieces: ReadonlyArray<Piece>) => join("\n\n", pieces)

export const styled = (piece: Piece, look: Omit<Span, "offset" | "length">): RichText => {
  const { text, spans } = rich(piece)
  return text === "" ? { text, spans } : { text, spans: [{ ...look, offset: 0, length: text.length }, ...spans] }
}

export const bold = (piece: Piece) => styled(piece, { style: "bold" })
export const italic = (piece: Piece) => styled(piece, { style: "italic" })
export const code = (text: string) => styled(text, { style: "code" })
export const pre = (text: string, language?: string) => styled(text, { style: "pre", language })
export const link = (piece: Piece, url: string) => styled(piece, { style: "link", url })
export const quote = (piece: Piece) => styled(piece, { style: "quote" })
/** A quote that stays folded until it is tapped. */
export const collapsed = (piece: Piece) => styled(piece, { style: "collapsed" })

/** For our own sentences, which also appear in a terminal: what stands in backticks becomes code. */
export const sentence = (text: string): RichText =>
  inline(...text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? code(part) : part)))
