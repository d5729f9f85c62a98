import { expect, it } from "@effect/vitest"
import { Effect, Stream, type Tracer } from "effect"
import { makeRunner } from "../src/index.ts"
import { engineOf, events, scratch } from "./helpers.ts"

it.scopedLive("opening a session and running a turn each have a span, which ends and holds no prompt", () =>
  Effect.gen(function* () {
    const spans: Array<Tracer.Span> = []
    const note = Effect.map(Effect.orDie(Effect.currentSpan), (span) => spans.push(span))
    const run = () => Stream.fromEffect(Effect.as(note, events.done()))
    const runner = yield* makeRunner(engineOf(() => ({ open: () => Effect.as(note, { run }) })))
    yield* Stream.runDrain(runner.run({ prompt: "secret", cwd: yield* scratch }))
    expect(spans.map(({ name, attributes, status }) => [name, Object.fromEntries(attributes), status._tag])).toEqual([
      ["Runner.open", { engine: "test", resumed: false }, "Ended"],
      ["Session.turn", { engine: "test", prompted: true, level: "edits" }, "Ended"],
    ])
  }),
)
