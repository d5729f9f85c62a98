/**
 * Matches an engine's permission rule, where `*` is any text, and a last ` *` also matches nothing. It searches for each
 * fixed part in turn, so no pattern can make it backtrack.
 */
export const matchesWildcard = (pattern: string, text: string): boolean => {
  if (pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), text)) return true
  const [first = "", ...rest] = pattern.split("*")
  const last = rest.pop()
  if (last === undefined) return text === first
  let at = first.length
  for (const part of rest) {
    const found = text.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length
}
