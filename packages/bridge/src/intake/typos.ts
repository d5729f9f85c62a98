import { distance } from "fastest-levenshtein"

const MOST_SUGGESTED = 3
/** One letter from a shorter name is most likely another word. */
const SHORTEST_MISSPELT = 4

const letters = (word: string) => [...word].sort().join("")

/** The names that are one typo from this word: a letter wrong, missing or extra, or two swapped. */
export const meantBy = (word: string, names: ReadonlyArray<string>): ReadonlyArray<string> => {
  if (names.includes(word)) return []
  const isNear = (name: string) =>
    distance(word, name) === 1
      ? name.length >= SHORTEST_MISSPELT
      : distance(word, name) === 2 && letters(word) === letters(name)
  return names.filter(isNear).slice(0, MOST_SUGGESTED)
}
