// Formulas, Windows paths and regexes are full of characters that Markdown would take as markup. Before the lexer
// runs, those characters are swapped for Unicode noncharacters, and afterwards they are swapped back.

import { code, join, type Piece, pre, type RichText } from "./rich.ts"

const MASKED = "\\*_~[]<|&:@.\n\t"
const FIRST_MASK = 0xfdd0
const [FORMULA_START, FORMULA_END] = ["\ufdee", "\ufdef"]
const MASK = /[\ufdd0-\ufdef]/g
const MASKED_FORMULA = /\ufdee([^\ufdee\ufdef]*)\ufdef/

const mask = (text: string, characters: RegExp) =>
  text.replace(characters, (character) => String.fromCharCode(FIRST_MASK + MASKED.indexOf(character)))

export const unmask = (text: string): string =>
  text.replace(MASK, (character) => MASKED[character.charCodeAt(0) - FIRST_MASK] ?? "")

/** Each is bounded, or stops at the next opening of its kind, so that a search stays linear. `.` takes newlines too. */
const PATTERNS = {
  fence:
    /^(?<indent>[ \t>]{0,40}(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?)(?<ticks>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:\n[ \t>]*\k<ticks>[`~]*[ \t]*$|(?!.))/,
  codeSpan: /(?<![`\\])(?<run>`{1,8})(?!`)(?:(?!\n\n).){1,1000}?(?<!`)\k<run>(?!`)/,
  address: /https?:\/\/[!#-_a-~]+/,
  display: /(?<![$\\])\$\$(?:[ \t]*\n(?:(?!\$\$)[^`]){1,4000}|(?:(?!\$\$|\n\n)[^`]){1,4000})\$\$(?!\$)/,
  brackets: /(?<!\\)\\\[(?:[^\\`]|\\[^[\]]){1,4000}\\\]/,
  parentheses: /(?<!\\)\\\((?:(?!\n\n)[^\\`]|\\[^()]){1,4000}\\\)/,
  environment: /\\begin\{(?<name>[a-zA-Z]{1,20}\*?)\}(?:(?!\\begin\{\k<name>\})[^`]){0,4000}?\\end\{\k<name>\}/,
  dollars: /(?<![$\\\da-zA-Z])\$(?:[^$\\`\n]|\\.){1,1000}\$(?![$\d])/,
}
const CANDIDATE = new RegExp(
  Object.entries(PATTERNS)
    .map(([name, { source }]) => `(?<${name}>${source})`)
    .join("|"),
  "gms",
)

const LATEX = /\\[a-zA-Z]{2}|[_^][{\\]/
/** Words in a row, the end of a bold price, or a table's border. */
const PROSE = /[a-z]{2}[,.;]? +[a-z]{2}|^[\d,.]+[a-z]?(?:\*\*\W|\s+\**[a-z]{2}|\s\|\s)|[，。、；]/i

/** Whether text between two dollar signs is a formula, and not the gap between two prices or shell variables. */
const isFormula = (inside: string, next: string) => {
  const [spacedStart, spacedEnd] = [/^\s/.test(inside), /\s$/.test(inside)]
  if (LATEX.test(inside)) return spacedStart === spacedEnd
  if (spacedStart && spacedEnd) return /[_^=]/.test(inside) && !PROSE.test(inside)
  return !spacedStart && !spacedEnd && !/[\w{(]/.test(next) && !PROSE.test(inside)
}

/** The lexer sees it as one line, so the later lines lose here what a list or a quote put before them. */
const maskFormula = (formula: string, before: string) => {
  const { length } = /^[ >]*(?:(?:[-*+]|\d+[.)]) +)?/.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0] ?? ""
  const bare = formula.replace(/\n[ >]+/g, (start) => `\n${start.slice(1 + length)}`)
  return FORMULA_START + mask(bare, /[\\*_~[\]<|&:@.\n\t]/g) + FORMULA_END
}

/** In a list or a quote, the lexer turns a line's leading tabs into spaces. Those that indent the fence itself may go. */
const maskTabs = (fence: string, indent: string) =>
  fence.replace(/^.*\t.*$/gm, (line) => {
    const own = /^[ \t>]*/.exec(line.slice(0, indent.length))?.[0] ?? ""
    const kept = indent.includes("\t") ? own : own.replace(/\t.*/, "")
    return kept + mask(line.slice(kept.length), /\t/g)
  })

/** The escapes that writers of Markdown use. Any other backslash shows that its word is a path, a regex or a command. */
const ESCAPE = /\\(?:[_`#~<>|]|\*(?!\.\w)|\$(?=\d))|^\\[-+]$|(?<=^\d+)\\[.)]$|(?<=[^\\])\\$/g
const WORD_WITH_BACKSLASH = /(?<!\S)[^\s\\]*\\\S*/g
/** Emphasis around a word is still emphasis. */
const EDGES = /^([("'[]*[*_~]{0,3})(.*?)([*_~]{0,3}[)"'\].,:;!?]{0,3})$/

const maskBackslashes = (prose: string) =>
  prose.replace(WORD_WITH_BACKSLASH, (word) => {
    if (!/(?:\b[a-z]:|^\.\.?|%|¯)\\/i.test(word) && !word.replace(ESCAPE, "").includes("\\")) return word
    const [, start = "", middle = "", end = ""] = EDGES.exec(word) ?? []
    return start + mask(middle, /[\\*_~]|(?<=\\)\|/g) + end
  })

/** Hides from the Markdown lexer all that must arrive as it was written. */
export const maskVerbatim = (written: string): string => {
  const source = written.replace(MASK, "\ufffd")
  let masked = ""
  let from = 0
  CANDIDATE.lastIndex = 0
  for (let match = CANDIDATE.exec(source); match; match = CANDIDATE.exec(source)) {
    const { 0: found, index, groups: { fence, indent = "", codeSpan, address, dollars } = {} } = match
    if (dollars && !isFormula(found.slice(1, -1), source.charAt(index + found.length))) {
      CANDIDATE.lastIndex = index + 1
      continue
    }
    masked += maskBackslashes(source.slice(from, index))
    if (fence) masked += maskTabs(found, indent)
    else masked += codeSpan || address || maskFormula(found, source.slice(Math.max(0, index - 1000), index))
    from = index + found.length
  }
  return masked + maskBackslashes(source.slice(from))
}

/** Shows the formulas in masked text as code, with their delimiters, and gives the rest to `prose`. */
export const withFormulas = (masked: string, prose: (text: string) => Piece): RichText =>
  join(
    "",
    masked.split(MASKED_FORMULA).map((part, index) => {
      const text = unmask(part)
      if (index % 2 === 0) return prose(text)
      return text.includes("\n") ? pre(text, "latex") : code(text)
    }),
  )
