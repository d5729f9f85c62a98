import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream } from "effect"
import { EngineError, makeTurns, Reply, type RunEvent } from "../src/index.ts"
import { approval, events } from "./helpers.ts"

const tags = <E>(run: Stream.Stream<RunEvent, E>) =>
  Effect.map(Stream.runCollect(run), (all) => [...all].map(({ _tag }) => _tag))
const whole = [events.started(), events.done()]
const gone = new EngineError({ kind: "other", message: "Gone" })

it.scoped("strays between turns are dropped, and a Started opens an unprompted turn", () =>
  Effect.gen(function* () {
    const turns = yield* makeTurns("test")
    const strays = [events.finish("t", { kind: "text", text: "Late" }), events.done()]
    expect(yield* tags(turns.run(turns.emit([...whole, ...strays, ...whole])))).toEqual(["Started", "Completed"])
    yield* turns.end(gone)
    expect([...(yield* Stream.runCollect(Stream.mapEffect(turns.unprompted, tags)))]).toEqual([
      ["Started", "Completed"],
    ])
  }),
)

it.scoped("a prompt waits for the turn that is under way", () =>
  Effect.gen(function* () {
    const turns = yield* makeTurns("test")
    yield* turns.emit([events.started()])
    const run = yield* Effect.fork(tags(turns.run(turns.emit(whole))))
    yield* Effect.repeatN(Effect.yieldNow(), 20)
    expect((yield* Fiber.poll(run))._tag).toBe("None")
    yield* turns.emit([events.done()])
    expect(yield* Fiber.join(run)).toEqual(["Started", "Completed"])
  }),
)

it.scoped("a late request gets a turn that ends when it is settled, which happens once", () =>
  Effect.gen(function* () {
    const turns = yield* makeTurns("test")
    const sent: Array<unknown> = []
    const settle = turns.settle("r", Reply.Approve({}), (request) => Effect.sync(() => sent.push(request)))
    yield* turns.emit([events.begin("r", approval)])
    expect([yield* turns.active, yield* settle, yield* settle, yield* turns.active]).toEqual([true, true, false, false])
    expect(sent).toEqual([approval])
    expect(yield* tags(yield* Effect.flatten(Stream.runHead(turns.unprompted)))).toEqual([
      "Action",
      "Action",
      "Completed",
    ])
  }),
)

it.scoped("a prompt that cannot be sent leaves the session free", () =>
  Effect.gen(function* () {
    const turns = yield* makeTurns("test")
    expect((yield* Effect.flip(tags(turns.run(gone)))).message).toBe("Gone")
    expect(yield* turns.active).toBe(false)
  }),
)

it.scoped("the end of the process fails the open turn and every later one", () =>
  Effect.gen(function* () {
    const turns = yield* makeTurns("test")
    expect((yield* Effect.flip(tags(turns.run(turns.end(gone))))).message).toBe("Gone")
    expect((yield* Effect.flip(tags(turns.run(turns.emit(whole))))).message).toBe("Gone")
  }),
)
