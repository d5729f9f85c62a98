import { findPhrases, type Phrase } from "@untether/bridge/api"
import { cleanText, inline, type RichText, wholeCharacter } from "@untether/chat"

const LENGTH = 140
const BEFORE = 40

/** One line from around the first match in whichever text has the most of the phrases, with the matches in bold. */
export const snippetOf = (texts: ReadonlyArray<string>, phrases: ReadonlyArray<Phrase>): RichText => {
  const [{ text, found } = { text: "", found: [] }] = texts
    .map((written) => {
      const text = cleanText(written).normalize("NFC").replace(/\s+/g, " ").trim()
      const found = findPhrases(text, phrases)
      return { text, found, score: new Set(found.map(({ phrase }) => phrase)).size }
    })
    .sort((a, b) => b.score - a.score)

  const first = found[0]?.from ?? 0
  const earliest = wholeCharacter(text, Math.max(0, first - BEFORE))
  const start = earliest === 0 ? 0 : earliest + text.slice(earliest, first).indexOf(" ") + 1
  const end = wholeCharacter(text, Math.min(text.length, start + LENGTH))
  const spans = found
    .filter(({ from }) => from < end)
    .map(({ from, to }) => ({ style: "bold" as const, offset: from - start, length: Math.min(to, end) - from }))
  return inline(start > 0 && "…", { text: text.slice(start, end), spans }, end < text.length && "…")
}
