import { isCode, type RichText } from "./rich.ts"

const TAB_STOP = 4

/** Terminal sequences: CSI (colours, cursor), OSC (titles, links), then the choice of a character set. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: matching them is the purpose
const ANSI = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]/g
const LINE_END = /\r\n?|[\u2028\u2029]/g
/** With the direction overrides, which can make text read as something that it is not. */
const CONTROL = /[^\P{Cc}\n\t]|[\u202a-\u202e]/gu

const expandTabs = (line: string) =>
  line.split("\t").reduce((done, next) => done + " ".repeat(TAB_STOP - (done.length % TAB_STOP)) + next)

/** Text with no terminal sequences or control characters but tabs and newlines, in well-formed UTF-16. */
export const cleanCode = (text: string): string =>
  text.toWellFormed().replace(ANSI, "").replace(LINE_END, "\n").replace(CONTROL, "")

/** Text that any chat can show: `cleanCode`, with its tabs expanded. */
export const cleanText = (text: string): string => {
  const plain = cleanCode(text)
  return plain.includes("\t") ? plain.split("\n").map(expandTabs).join("\n") : plain
}

/** The nearest place at or before `index` that is not inside a surrogate pair. */
export const wholeCharacter = (text: string, index: number): number =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index

/**
 * Rewrites the text between the spans' bounds, and keeps each span over the same words. Spans left with nothing to
 * cover are dropped.
 */
export const rewriteRich = (
  { text, spans }: RichText,
  rewrite: (stretch: string, inCode: boolean) => string,
): RichText => {
  const bound = (index: number) => wholeCharacter(text, Math.max(0, Math.min(index, text.length)))
  const bounds = new Set(spans.flatMap(({ offset, length }) => [bound(offset), bound(offset + length)]))
  const codeEnds = new Map(spans.filter(isCode).map(({ offset, length }) => [bound(offset), bound(offset + length)]))
  const moved = new Map<number, number>()
  let cleaned = ""
  let from = 0
  let codeEnd = 0
  for (const to of [...bounds.add(text.length)].sort((a, b) => a - b)) {
    codeEnd = Math.max(codeEnd, codeEnds.get(from) ?? 0)
    cleaned += rewrite(text.slice(from, to), from < codeEnd)
    moved.set(to, cleaned.length)
    from = to
  }
  const place = (index: number) => moved.get(bound(index)) ?? 0
  const placed = spans.map((span) => {
    const offset = place(span.offset)
    return { ...span, offset, length: place(span.offset + span.length) - offset }
  })
  return { text: cleaned, spans: placed.filter((span) => span.length > 0) }
}

/** `cleanText` for text with spans. Code keeps its tabs, since they can be part of its meaning. */
export const cleanRich = (text: RichText): RichText =>
  rewriteRich(text, (stretch, inCode) => (inCode ? cleanCode(stretch) : cleanText(stretch)))
