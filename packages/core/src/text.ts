export const wordsOf = (text: string): ReadonlyArray<string> => text.trim().split(/\s+/)

export const fileSize = (bytes: number): string => {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10))
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB"][power]}`
}

export const clip = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\uD800-\uDBFF]$/, "")}…`

/** The start of a text of any size, on one line. */
export const gist = (text: string, most: number): string =>
  clip(
    text
      .trimStart()
      .slice(0, most * 4)
      .replace(/\s+/g, " ")
      .trimEnd(),
    most,
  )

/** The start and end of a long text, with a line that says how much lies between. */
export const headAndTail = (text: string, { head, tail }: { readonly head: number; readonly tail: number }): string =>
  text.length <= head + tail
    ? text
    : `${text.slice(0, head)}\n[${text.length - head - tail} characters left out]\n${text.slice(-tail)}`.toWellFormed()
