import type { RichText } from "./rich.ts"

const TAB_STOP = 4

/** Terminal sequences: CSI (colours, cursor), OSC (titles, links), then the choice of a character set. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: matching them is the purpose
const ANSI = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]/g
const LINE_END = /\r\n?|[\u2028\u2029]/g
/** With the direction overrides, which can make text read as something that it is not. */
const CONTROL = /[^\P{Cc}\n\t]|[\u202a-\u202e]/gu

const expandTabs = (line: string) =>
  line.split("\t").reduce((done, next) => done + " ".repeat(TAB_STOP - (done.length % TAB_STOP)) + next)

/** Text that any chat can show: no terminal sequences or control characters, tabs expanded, well-formed UTF-16. */
export const cleanText = (text: string): string => {
  const plain = text.toWellFormed().replace(ANSI, "").replace(LINE_END, "\n").replace(CONTROL, "")
  return plain.includes("\t") ? plain.split("\n").map(expandTabs).join("\n") : plain
}

/** The nearest place at or before `index` that is not inside a surrogate pair. */
export const wholeCharacter = (text: string, index: number): number =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index

/** `cleanText`, with each span kept over the same words. Spans left with nothing to cover are dropped. */
export const cleanRich = ({ text, spans }: RichText): RichText => {
  const bound = (index: number) => wholeCharacter(text, Math.max(0, Math.min(index, text.length)))
  const bounds = new Set(spans.flatMap(({ offset, length }) => [bound(offset), bound(offset + length)]))
  const moved = new Map<number, number>()
  let cleaned = ""
  let from = 0
  for (const to of [...bounds.add(text.length)].sort((a, b) => a - b)) {
    cleaned += cleanText(text.slice(from, to))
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
