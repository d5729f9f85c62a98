import { expect, it } from "@effect/vitest"
import { eventsOf, STEP_OUTPUT } from "@untether/core"
import { Journal } from "../src/turns/journal.ts"

it("a journal keeps every step, and the output of only the latest", () => {
  const journal = new Journal()
  const { update, finish } = eventsOf("any")
  const detail = { kind: "command", command: "ls", output: "x".repeat(1948) } as const
  for (let n = 0; n < 5000; n++) for (const phase of [update, finish]) journal.append(phase(`step-${n}`, detail))
  const held = journal.entries.map(
    ({ event }) => event._tag === "Action" && "output" in event.detail && event.detail.output,
  )
  expect([held.length, held.indexOf(detail.output)]).toEqual([5000, 5000 - STEP_OUTPUT.run / 2000])
})
