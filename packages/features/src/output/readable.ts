// What a program wrote for a terminal, as text for a chat or a file.
import { stripVTControlCharacters } from "node:util"
import { wholeCharacter } from "@untether/chat"

/** Bytes that text does not hold: what is not UTF-8, and the control characters that no terminal acts on. */
const isOdd = (unit: number) => unit === 0xfffd || unit < 7 || (unit > 13 && unit < 32 && unit !== 27)

/** Odd characters count as binary data where there are this many, this close together. */
const BINARY = { least: 8, gap: 40, share: 0.15 }

const withoutBinary = (text: string): string => {
  const parts: Array<string> = []
  let [copied, first, last, count] = [0, 0, 0, 0]
  const endStretch = () => {
    const size = last + 1 - first
    if (count >= BINARY.least && count >= size * BINARY.share) {
      parts.push(text.slice(copied, first), "[binary data]")
      copied = last + 1
    }
    count = 0
  }
  for (let at = 0; at < text.length; at++) {
    if (!isOdd(text.charCodeAt(at))) continue
    if (at - last > BINARY.gap) endStretch()
    if (count++ === 0) first = at
    last = at
  }
  endStretch()
  return parts.join("") + text.slice(copied)
}

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: matching them is the purpose
const TO_LINE_START = /\r+|\x1b\[[01]?G/g
const OVERSTRUCK = /[^\n\x08]\x08/g
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: as above
/** All of a line up to its last return that has something after it. */
const OVERWRITTEN = /(?<![^\n])[^\n]*\r(?=[^\r\n])/g
const CONTROL = /[^\P{Cc}\n\t]/gu

/** No colours or cursor movement, a progress bar as it last stood, and binary data named rather than shown. */
export const readable = (raw: string): string =>
  stripVTControlCharacters(withoutBinary(raw).replace(TO_LINE_START, "\r"))
    .replace(OVERWRITTEN, "")
    .replace(OVERSTRUCK, "")
    .replaceAll("\0", "\n")
    .replace(CONTROL, "")

/** Names binary data once where only scraps of text lie between its stretches. */
export const joinBinary = (text: string): string => text.replace(/\[binary data\].{0,80}?(?=\[binary data\])/gs, "")

const PIECE = 128 * 1024

/** Cuts a long output where that changes nothing: after a line, or else outside anything that could be a secret. */
export function* piecesOf(raw: string): Generator<string> {
  let from = 0
  while (raw.length - from > PIECE) {
    const window = raw.slice(from, from + PIECE)
    const lineEnd = window.lastIndexOf("\n") + 1
    const overwritten = lineEnd === 0 ? window.trimEnd().lastIndexOf("\r") + 1 : 0
    const size =
      lineEnd || overwritten || (/^.*[ "',]/s.exec(window)?.[0].length ?? wholeCharacter(raw, from + PIECE) - from)
    if (overwritten === 0) yield window.slice(0, size)
    from += size
  }
  yield raw.slice(from)
}

/** The end of a text, from the start of a line where one is near. */
export const lastLines = (text: string, most: { readonly characters: number; readonly lines: number }): string => {
  const lines = text.slice(-most.characters).split("\n")
  if (text.length <= most.characters && lines.length <= most.lines) return text
  const isNear = lines.length > 1 && (lines[0]?.length ?? 0) < most.characters / 2
  return isNear ? ["…", ...lines.slice(1).slice(-most.lines)].join("\n") : `…${lines.join("\n").toWellFormed()}`
}
