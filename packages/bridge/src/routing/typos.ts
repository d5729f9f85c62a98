import { distance } from "fastest-levenshtein"

const MOST_SUGGESTED = 3
/** One letter from a shorter name is most likely another word. */
const SHORTEST_MISSPELT = 4

const letters = (word: string) => [...word].sort().join("")

/** The names that are one typo from this word: a letter wrong, missing or extra, or two swapped. */
export const namesMeantBy = (word: string, names: ReadonlyArray<string>): ReadonlyArray<string> => {
  if (names.includes(word)) return []
  const isNear = (name: string) =>
    distance(word, name) === 1
      ? name.length >= SHORTEST_MISSPELT
      : distance(word, name) === 2 && letters(word) === letters(name)
  return names.filter(isNear).slice(0, MOST_SUGGESTED)
}

const loosely = (branch: string) => branch.toLowerCase().replaceAll("_", "-")
const lastPart = (branch: string) => branch.slice(branch.lastIndexOf("/") + 1)

/** The branches that this new one is a slip away from: a typo, other capitals, or another prefix or none. */
export const branchesMeantBy = (branch: string, branches: ReadonlyArray<string>): ReadonlyArray<string> => {
  const typed = loosely(branch)
  const isNear = (name: string) => {
    if (name === typed) return true
    // `feat/a` beside `feat/b` is no slip.
    if (lastPart(name).length < SHORTEST_MISSPELT - 1) return false
    const samePrefixStart = name[0] === typed[0] || !typed.includes("/")
    return (lastPart(name) === lastPart(typed) && samePrefixStart) || namesMeantBy(typed, [name]).length > 0
  }
  return branches.filter((name) => isNear(loosely(name))).slice(0, MOST_SUGGESTED)
}
