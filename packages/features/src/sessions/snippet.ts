import { findPhrases, type Phrase } from "@untether/bridge/api"
import { cleanText, inline, type RichText, untappable, wholeCharacter } from "@untether/chat"

const LENGTH = 140
const BEFORE = 40
/** The commonest of Markdown's marks. Rendering it would hide what may have matched, such as a link's address. */
const MARKUP = /\*\*|`/g

/** One line from around the first match in whichever text has the most of the phrases, with the matches in bold. */
export const snippetOf = (texts: ReadonlyArray<string>, phrases: ReadonlyArray<Phrase>): RichText => {
  const [{ text, found } = { text: "", found: [] }] = texts
    .map((written) => {
      const text = cleanText(written).normalize("NFC").replace(MARKUP, "").replace(/\s+/g, " ").trim()
      const found = findPhrases(text, phrases)
      return { text, found, score: new Set(found.map(({ phrase }) => phrase)).size }
    })
    .sort((a, b) => b.score - a.score)

  const first = found[0]?.from ?? 0
  const earliest = wholeCharacter(text, Math.max(0, first - BEFORE))
  const start = earliest === 0 ? 0 : earliest + text.slice(earliest, first).indexOf(" ") + 1
  const end = wholeCharacter(text, Math.min(text.length, start + LENGTH))
  const shown = untappable(text.slice(start, end))
  // Code can take no other style.
  const isInCode = (from: number, to: number) =>
    shown.spans.some(({ offset, length }) => from - start < offset + length && offset < to - start)
  const marks = found
    .filter(({ from, to }) => from < end && !isInCode(from, to))
    .map(({ from, to }) => ({ style: "bold" as const, offset: from - start, length: Math.min(to, end) - from }))
  return inline(start > 0 && "…", { ...shown, spans: [...shown.spans, ...marks] }, end < text.length && "…")
}
