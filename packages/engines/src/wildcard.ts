/** The pattern is searched for one fixed part at a time, so none can cause backtracking. */
const matchesWhole = (pattern: string, text: string, anyCharacter: string | undefined): boolean => {
  const isAt = (part: string, start: number) => {
    for (let at = 0; at < part.length; at++)
      if (part[at] !== text[start + at] && part[at] !== anyCharacter) return false
    return true
  }
  const [first = "", ...middle] = pattern.split("*")
  const last = middle.pop()
  if (last === undefined) return text.length === first.length && isAt(first, 0)
  const end = text.length - last.length
  let at = first.length
  for (const part of middle) {
    while (at < end && !isAt(part, at)) at++
    at += part.length
  }
  return at <= end && isAt(first, 0) && isAt(last, end)
}

/**
 * Matches an engine's permission rule, where `*` is any text, and a last ` *` also matches nothing. `anyCharacter` is
 * the engine's sign for one character, if it has one.
 */
export const matchesWildcard = (pattern: string, text: string, anyCharacter?: string): boolean =>
  matchesWhole(pattern, text, anyCharacter) ||
  (pattern.endsWith(" *") && matchesWhole(pattern.slice(0, -2), text, anyCharacter))
