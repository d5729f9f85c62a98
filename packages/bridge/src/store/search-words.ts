// What counts as a word, for the index, a query and a snippet alike. A change here needs the index built again.
import { foldName } from "@untether/core"

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`
/** These put no space between words, or join particles to them. Each character counts as a word, so any part is found. */
const UNSPACED = `[${["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"].map((script) => `\\p{scx=${script}}`).join("")}]`
const WORD = new RegExp(`[${LETTER}--${UNSPACED}]+|[${LETTER}&&${UNSPACED}]`, "gv")

/** The accents of Latin, Greek and Cyrillic, and the vowel points of Hebrew and Arabic. Other marks change the letter. */
const ACCENT = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05c1\u05c2]|[\u064b-\u065f]/g
/** Letters that people type without their stroke or ligature, and that Unicode does not take apart. */
const PLAIN: Readonly<Record<string, string>> = { ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe" }
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g")

/** Without case, accents or punctuation. */
export const wordsOf = (text: string): ReadonlyArray<string> =>
  foldName(text.normalize("NFKD").replace(ACCENT, ""))
    .replace(NOT_PLAIN, (letter) => PLAIN[letter] ?? letter)
    .match(WORD) ?? []

/** Words that must follow one another, as in `cart.total()`. */
export interface Phrase {
  readonly words: ReadonlyArray<string>
  /** The last word may go on. A single character may not, since it would match nearly everything. */
  readonly isPrefix: boolean
}

/** A phrase for each stretch between spaces. Nothing that is typed is an operator. */
export const phrasesOf = (query: string): ReadonlyArray<Phrase> =>
  query
    .split(/\s+/)
    .map(wordsOf)
    .flatMap((words) => (words.length > 0 ? { words, isPrefix: [...(words.at(-1) ?? "")].length > 1 } : []))

export interface Occurrence {
  readonly phrase: Phrase
  readonly from: number
  readonly to: number
}

/** Where the phrases stand in a text, in order. The text must be in NFC. */
export const findPhrases = (text: string, phrases: ReadonlyArray<Phrase>): ReadonlyArray<Occurrence> => {
  const found = Array.from(text.matchAll(WORD)).flatMap(({ 0: written, index }) =>
    wordsOf(written).map((word) => ({ word, from: index, to: index + written.length })),
  )
  const standsAt = ({ words, isPrefix }: Phrase, start: number) =>
    words.every((wanted, offset) => {
      const word = found[start + offset]?.word
      return isPrefix && offset === words.length - 1 ? word?.startsWith(wanted) : word === wanted
    })
  return found.flatMap(({ from }, start) =>
    phrases
      .filter((phrase) => standsAt(phrase, start))
      .map((phrase) => ({ phrase, from, to: found[start + phrase.words.length - 1]?.to ?? from })),
  )
}
