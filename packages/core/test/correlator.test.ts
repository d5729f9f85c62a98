import { expect, it } from "@effect/vitest"
import { Effect, Exit, Fiber, Schema } from "effect"
import { engineError, makeCorrelator } from "../src/index.ts"
import { logged } from "./helpers.ts"

const start = Effect.map(
  makeCorrelator("Test", (count) => `id-${count}`),
  (correlator) => {
    const sent: Array<string> = []
    const post = correlator.post("ask", (id) => Effect.sync(() => void sent.push(id)), Schema.Number)
    return { ...correlator, sent, post }
  },
)

it.scoped("a response is kept until it is waited for, and a repeated or unknown one is dropped", () =>
  Effect.gen(function* () {
    const { post, settle, sent } = yield* start
    const waits = [yield* post, yield* post]
    yield* settle("id-9", Exit.succeed(9))
    yield* settle("id-2", Exit.succeed(2))
    yield* settle("id-2", Exit.succeed(3))
    yield* settle("id-1", Exit.succeed(1))
    expect(sent).toEqual(["id-1", "id-2"])
    expect(yield* Effect.all(waits)).toEqual([1, 2])
  }),
)

it.scoped("the late response to an interrupted request does not answer the next", () =>
  Effect.gen(function* () {
    const { post, settle } = yield* start
    const waiting = yield* Effect.fork(yield* post)
    yield* Effect.zipRight(Effect.yieldNow(), Fiber.interrupt(waiting))
    const next = yield* post
    yield* settle("id-1", Exit.succeed(1))
    yield* settle("id-2", Exit.succeed(2))
    expect(yield* next).toBe(2)
  }),
)

it.scoped("the reader's end fails waiting requests, and later ones without sending them", () =>
  Effect.gen(function* () {
    const { post, forkReader, closed, sent } = yield* start
    const waiting = yield* post
    yield* forkReader(Effect.succeed(engineError("Gone")))
    const errors = [yield* Effect.flip(waiting), yield* Effect.flip(yield* post), yield* closed]
    expect(errors.map(({ message }) => message)).toEqual(["Gone", "Gone", "Gone"])
    expect(sent).toEqual(["id-1"])
  }),
)

it.scoped("a defect in the reader is logged, and leaves no request waiting", () =>
  Effect.gen(function* () {
    const { post, forkReader } = yield* start
    const waiting = yield* post
    const { value, logs } = yield* logged(Effect.zipRight(forkReader(Effect.die("Boom")), Effect.flip(waiting)))
    expect(value.message).toContain("could not be read")
    expect(logs).toMatchObject([{ level: "ERROR", text: "Boom" }])
  }),
)

it.effect("closing the scope fails waiting requests", () =>
  Effect.gen(function* () {
    const waiting = yield* Effect.scoped(Effect.flatMap(start, ({ post }) => post))
    expect((yield* Effect.flip(waiting)).message).toBe("Test was closed.")
  }),
)
