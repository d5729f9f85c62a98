import { expect, it } from "@effect/vitest"
import { assertLawful } from "@untether/testkit/contract"
import { Effect, FastCheck as fc, Stream } from "effect"
import { type ActionDetail, EngineError, failure, lawful, type RunEvent } from "../src/index.ts"
import { approval, events } from "./helpers.ts"

const id = fc.constantFrom("a", "b", "c")
const detail = fc.constantFrom<ActionDetail>(approval, { kind: "text", text: "Hi" }, { kind: "command", command: "ls" })
const action = fc
  .tuple(fc.constantFrom(events.begin, events.update, events.finish), id, detail)
  .map(([make, ...given]) => make(...given))
const landmark = fc.constantFrom<RunEvent>(
  events.started(),
  events.started({ sessionId: "s" }),
  events.done(),
  events.cancelled(),
  events.failed(failure("No")),
)
const chunks = fc.array(fc.array(fc.oneof({ arbitrary: action, weight: 5 }, landmark), { maxLength: 5 }))
const ending = fc.constantFrom<Stream.Stream<RunEvent, unknown>>(
  Stream.empty,
  Stream.fail("failed"),
  Stream.die(new Error("died")),
  Stream.fromEffect(Effect.interrupt),
)

const collect = (inner: Stream.Stream<RunEvent, unknown>) =>
  Effect.map(Stream.runCollect(lawful("test", inner)), (run) => [...run])

it.effect.prop(
  "any stream comes out lawful, and a lawful one unchanged",
  [chunks, ending],
  ([parts, end]) =>
    Effect.gen(function* () {
      const run = yield* collect(
        Stream.concat(Stream.flattenIterables(Stream.rechunk(Stream.fromIterable(parts), 1)), end),
      )
      assertLawful(run)
      expect(yield* collect(Stream.fromIterable(run))).toEqual(run)
    }),
  { fastCheck: { seed: 1, numRuns: 300 } },
)

it.effect("a run ends at its Completed, though the engine goes on", () =>
  Effect.map(collect(Stream.concat(Stream.make(events.done({ answer: "Yes" })), Stream.never)), (run) =>
    expect(assertLawful(run).answer).toBe("Yes"),
  ),
)

it.effect("a failure keeps its kind and the session's id", () =>
  Effect.gen(function* () {
    const limit = { kind: "limit", message: "Wait", resetsAt: 5 } as const
    const run = yield* collect(
      Stream.concat(Stream.make(events.started({ sessionId: "s" })), Stream.fail(new EngineError(limit))),
    )
    expect(assertLawful(run)).toMatchObject({ sessionId: "s", failure: limit })
  }),
)

it.effect("a request that is left open is not counted as approved", () =>
  Effect.map(collect(Stream.make(events.begin("a", approval), events.done())), (run) =>
    expect(run[2]).toMatchObject({ phase: "completed", ok: false }),
  ),
)

it.each([
  ["HTTP 429", "limit"],
  ["Invalid API key", "login"],
  ["ECONNRESET", "network"],
  ["Took 14290 ms", "other"],
])("the words %s point to a cause", (words, kind) => expect(failure(words).kind).toBe(kind))
