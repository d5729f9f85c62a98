import { expect, it } from "vitest"
import { allowsLess, Permissions } from "../src/levels.ts"

it("orders permissions by what can happen unasked in the end", () => {
  const below = (one: Permissions) => Permissions.literals.filter((other) => allowsLess(other, one))
  expect(below("plan")).toEqual([])
  expect(below("ask")).toEqual(["plan"])
  expect(below("edits")).toEqual(["plan", "ask"])
  expect(below("sandbox")).toEqual(["plan", "ask", "edits"])
  expect(below("auto")).toEqual(["plan", "ask", "edits", "sandbox"])
  expect(below("plan-auto")).toEqual(["plan", "ask", "edits", "sandbox", "auto"])
  expect(below("full")).toEqual(["plan", "plan-auto", "ask", "edits", "sandbox", "auto"])
})
