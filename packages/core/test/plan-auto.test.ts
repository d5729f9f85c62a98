import { expect, it } from "vitest"
import { afterPlan, needsGoAhead, Permissions, startingLevel } from "../src/index.ts"

it("only plan and plan-auto change level when a plan is approved", () => {
  const levels = Permissions.literals.map((chosen) => [chosen, [startingLevel(chosen), afterPlan(chosen)]])
  expect(Object.fromEntries(levels)).toEqual({
    plan: ["plan", "edits"],
    "plan-auto": ["plan", "full"],
    ask: ["ask", "ask"],
    edits: ["edits", "edits"],
    sandbox: ["sandbox", "sandbox"],
    auto: ["auto", "auto"],
    full: ["full", "full"],
  })
})

it("a second turn follows only a finished plan-auto turn of an engine that makes no plan request", () => {
  const done = { outcome: "done" } as const
  expect([...Permissions.literals, undefined].filter((chosen) => needsGoAhead(chosen, {}, done))).toEqual(["plan-auto"])
  expect(needsGoAhead("plan-auto", { plans: true }, done)).toBe(false)
  for (const outcome of ["error", "cancelled", "interrupted"] as const)
    expect(needsGoAhead("plan-auto", {}, { outcome })).toBe(false)
})
