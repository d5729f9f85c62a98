// A phone's keyboard and the chat's app both alter a command on its way. This works out what was probably typed.

interface Mend {
  /** What the person is told was found. */
  readonly name: string
  readonly found: RegExp
  readonly typed: string
}

/** In order: a dash that starts a word was two hyphens, and any other was one. */
const MENDS: ReadonlyArray<Mend> = [
  { name: "curly quotes", found: /[“”„‟«»]/g, typed: '"' },
  { name: "curly quotes", found: /[‘’‚‛]/g, typed: "'" },
  { name: "dashes", found: /—|(?<!\S)–/g, typed: "--" },
  { name: "dashes", found: /[‐‑‒–−]/g, typed: "-" },
  { name: "an ellipsis", found: /…/g, typed: "..." },
  { name: "unusual spaces", found: /[^\P{Zs} ]/gu, typed: " " },
  { name: "unusual line ends", found: /\r\n?|[\u2028\u2029]/g, typed: "\n" },
]

/** What cannot be shown. The joiner of an emoji stays. */
const INVISIBLE = /(?!(?<=\p{Emoji}\ufe0f?)\u200d)[^\P{Cf}]|[^\P{Cc}\n\t\r]/gu

export interface Reading {
  readonly command: string
  /** What had to be mended. If nothing was, the command is exactly what arrived. */
  readonly mended: ReadonlyArray<string>
  /** What arrived, less anything invisible, in case it was meant. */
  readonly asSent: string
}

/** A command that is code from end to end was wrapped to protect it, so its marks are not part of it. */
const isWrapped = (sent: string, withMarks: string) =>
  withMarks.replace(/^(```|`)(.*)\1$/s, "$2").trim() === sent && withMarks !== sent

/** `withMarks` is the same text with its formatting turned back into marks, if it had any. */
export const readCommand = (sent: string, withMarks?: string): Reading => {
  const formatted = withMarks !== undefined && !isWrapped(sent, withMarks)
  const asSent = sent.replace(INVISIBLE, "")
  const mended = new Set([...(formatted ? ["formatting"] : []), ...(asSent === sent ? [] : ["invisible characters"])])
  let command = formatted ? withMarks.replace(INVISIBLE, "") : asSent
  for (const { name, found, typed } of MENDS) {
    const next = command.replace(found, typed)
    if (next !== command) mended.add(name)
    command = next
  }
  return { command, mended: [...mended], asSent }
}
