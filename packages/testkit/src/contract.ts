import assert from "node:assert/strict"
import { type Completed, isRequest, RunEvent } from "@untether/core"
import { Schema } from "effect"

/** Throws unless these events are one whole run under the contract. Returns its end. */
export const assertLawful = (run: Iterable<RunEvent>): Completed => {
  const events = Array.from(run)
  const [first] = events
  const last = events.at(-1)
  assert.ok(first?._tag === "Started", "A run must begin with Started")
  assert.ok(last?._tag === "Completed", "A run must end with Completed")
  for (const event of events) {
    Schema.encodeSync(RunEvent)(event)
    assert.equal(event.engine, first.engine, "Every event must name the same engine")
  }

  const open = new Set<string>()
  const settled = new Set<string>()
  for (const event of events.slice(1, -1)) {
    assert.ok(event._tag === "Action", `A run must have only one ${event._tag}`)
    const { id, phase, detail } = event
    assert.ok(!settled.has(id), `Request ${id} was settled already`)
    if (phase === "completed") {
      open.delete(id)
      if (isRequest(detail)) settled.add(id)
    } else {
      assert.equal(phase, open.has(id) ? "updated" : "started", `Action ${id} must start once, before any update`)
      open.add(id)
    }
  }
  assert.ok(open.size === 0, `Actions were left open: ${[...open].join(", ")}`)
  assert.equal(last.failure !== undefined, last.outcome === "error", "An error, and only an error, has a failure")
  assert.ok(!first.sessionId || last.sessionId, "Completed must carry a session id when Started did")
  return last
}
