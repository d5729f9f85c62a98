import { FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { matchesWildcard } from "../src/wildcard.ts"

const textOf = (...characters: ReadonlyArray<string>) =>
  fc.array(fc.constantFrom(...characters), { maxLength: 6 }).map((parts) => parts.join(""))

it.each(["?", undefined])("agrees with a regular expression, when one character is %s", (anyCharacter) => {
  const agrees = fc.property(textOf("a", "b", " ", "*", "?"), textOf("a", "b", " ", "?"), (pattern, text) => {
    const source = pattern
      .replaceAll("?", anyCharacter ? "." : "\\?")
      .replaceAll("*", ".*")
      .replace(/ \.\*$/, "( .*)?")
    return matchesWildcard(pattern, text, anyCharacter) === new RegExp(`^${source}$`).test(text)
  })
  fc.assert(agrees, { seed: 1, numRuns: 5000 })
})

it("a pattern of many stars is no trouble on a long command", () => {
  expect(matchesWildcard(`${"*a".repeat(30)}*b*`, "a".repeat(100_000))).toBe(false)
})
