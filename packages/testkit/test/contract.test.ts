import { expect, it } from "@effect/vitest"
import { defineEngine, eventsOf, type RunEvent } from "@untether/core"
import { Cause, Effect, Schema } from "effect"
import { conformance } from "../src/conformance.ts"
import { assertLawful } from "../src/contract.ts"

const { started, begin, update, finish, done } = eventsOf("test")
const plan = { kind: "plan", text: "Go" } as const

it("a lawful run gives back its end", () => {
  const end = done({ answer: "Yes" })
  expect(assertLawful([started(), begin("a", plan), update("a", plan), finish("a", plan), end])).toBe(end)
})

it.each<[string, ReadonlyArray<RunEvent>]>([
  ["begin with Started", [done()]],
  ["end with Completed", [started()]],
  ["only one Completed", [started(), done(), done()]],
  ["same engine", [started(), eventsOf("other").done()]],
  ["left open", [started(), begin("a", plan), done()]],
  ["start once", [started(), update("a", plan), finish("a", plan), done()]],
  ["settled already", [started(), finish("a", plan), finish("a", plan), done()]],
  ["session id", [started({ sessionId: "s" }), done()]],
])("a breach is named: %s", (words, events) => expect(() => assertLawful(events)).toThrow(words))

it.effect("a declared capability is checked, and fails with no recording", () =>
  Effect.gen(function* () {
    const engine = defineEngine({
      id: "test",
      title: "Test",
      capabilities: { levels: ["full"], steering: true },
      options: Schema.Struct({}),
      make: () => Effect.succeed({ open: () => Effect.never }),
    })
    const checks = new Map(
      conformance(engine, new URL("none/", import.meta.url)).map(({ name, check }) => [name, check]),
    )
    expect(checks.has("plan")).toBe(false)
    expect(Cause.pretty(yield* Effect.flip(Effect.sandbox(checks.get("steer") ?? Effect.void)))).toContain(
      "steer.jsonl",
    )
  }),
)
