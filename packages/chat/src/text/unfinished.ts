// Markdown that is cut off, at its end because it is still being written, or at its start because it is too long.
import { wholeCharacter } from "./clean.ts"

const FENCE = /^[ \t>]{0,40}(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?(`{3,}(?=[^`\n]*$)|~{3,})(.*)$/gm

/** The line that opened a code block which the text does not close. */
const openFence = (source: string): string | undefined => {
  let open: { readonly line: string; readonly marks: string } | undefined
  for (const [line, marks = "", info = ""] of source.matchAll(FENCE))
    if (!open) open = { line, marks }
    else if (marks.startsWith(open.marks) && info.trim() === "") open = undefined
  return open?.line
}

/** A last line of marks alone, which may become a rule, an item or a heading. */
const BARE_MARKS = /(?:^|\n)[ \t>]{0,40}(?:[-*+_=#]{1,40}|[`~]{1,2}|\d{1,9}[.)])? ?$/
const HALF_A_FENCE = /\n[ \t>]{0,40}[`~]{1,2}$/
/** A table's row until its line ends, and its header until the line beneath has. */
const HALF_A_TABLE = /(?:^|\n)(?:(?<!\|.*\n)\|.*\n)?(?:\|.*)?$/
const HALF_A_LINK = /(?<![\w\]])!?\[([^[\]\n]{0,200})(?:\](?:\([^)\s]{0,2000})?)?$/
/** Half an address would be a link to somewhere else. */
const HALF_AN_ADDRESS = /(?<!\]\()\bhttps?:\/\/[!-~]{0,2000}$/
const INLINE_MARK = /\\.|`+|\*{1,3}|~~|~$/g

/** A lone asterisk after a word is more often a product, in any script. */
const opensEmphasis = (mark: string, before: string, after: string) =>
  !/[\w/.)\]\\]/.test(before) && !/^[\p{L}）]\*$/u.test(before + mark) && /^[*~]+[\p{L}\p{N}`["]/u.test(mark + after)

/** Closes the code and emphasis that are open. A mark that nothing follows yet is left off. */
const closeMarks = (line: string): string => {
  const open: Array<string> = []
  let end = line.length
  for (const { 0: mark, index } of line.matchAll(INLINE_MARK)) {
    const [before, after] = [line.charAt(index - 1), line.charAt(index + mark.length)]
    const innermost = open.at(-1)
    if (mark === innermost && (mark.startsWith("`") || /\S/.test(before))) open.pop()
    else if (after === "") end = index
    else if (innermost?.startsWith("`")) continue
    else if (mark.startsWith("`") || opensEmphasis(mark, before, after)) open.push(mark)
  }
  return line.slice(0, end).trimEnd() + open.reverse().join("")
}

const closeLine = (line: string): string => {
  if (/^[ \t>]*(?:```|~~~)/.test(line)) return line
  const inCode = line.split("`").length % 2 === 0
  return closeMarks(inCode ? line : line.replace(HALF_A_LINK, "$1").replace(HALF_AN_ADDRESS, ""))
}

/** Only so much of the last paragraph is mended, which bounds the cost. */
const REACH = 2000

/** Markdown that is still being written, made to render as it will once the rest has come. */
export const closeMarkdown = (source: string): string => {
  if (openFence(source) !== undefined) return source.replace(HALF_A_FENCE, "")
  const from = Math.max(source.lastIndexOf("\n\n") + 1, source.length - REACH)
  const end = source.slice(from).replace(HALF_A_TABLE, "").replace(BARE_MARKS, "")
  const at = end.lastIndexOf("\n") + 1
  return source.slice(0, from) + end.slice(0, at) + closeLine(end.slice(at))
}

/**
 * The end of Markdown, of about `most` characters at most, with its code block opened again if it starts in one. The
 * start moves a third of that at a time, so that a reader does not lose their place at each word.
 */
export const endOfMarkdown = (source: string, most: number): string => {
  if (source.length <= most) return source
  const stride = Math.ceil(most / 3)
  const earliest = Math.ceil((source.length - most) / stride) * stride
  const ahead = source.slice(earliest, earliest + stride)
  const found = ["\n\n", "\n", " "].find((mark) => ahead.includes(mark))
  const start = found ? earliest + ahead.indexOf(found) + found.length : wholeCharacter(source, earliest)
  const fence = openFence(source.slice(0, start))
  return `${fence === undefined ? "" : `${fence}\n`}${source.slice(start)}`
}
