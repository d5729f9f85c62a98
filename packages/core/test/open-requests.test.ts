import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream } from "effect"
import { makeOpenRequests, makeTurns, Reply, type RunEvent } from "../src/index.ts"
import { approval, events, until } from "./helpers.ts"

const approve = Reply.Approve({})

/** A turn under way. `finish` ends it, and returns the phases of its actions. */
const start = Effect.fnUntraced(function* (isStopping?: () => boolean) {
  const turns = yield* makeTurns("test")
  const requests = makeOpenRequests("test", turns, isStopping)
  const shown: Array<RunEvent> = []
  const sent: Array<readonly [string, Reply | undefined]> = []
  const turn = turns.run(turns.emit([events.started()]))
  const reader = yield* Effect.fork(Stream.runForEach(turn, (event) => Effect.sync(() => shown.push(event))))
  yield* until(() => shown.length > 0)
  const actions = () => shown.filter((event) => event._tag === "Action")
  return {
    ...{ turns, requests, sent, actions },
    to: (id: string) => (reply?: Reply) => Effect.sync(() => sent.push([id, reply])),
    finish: Effect.map(Effect.zipRight(turns.emit([events.done()]), Fiber.join(reader)), () =>
      actions().map(({ phase, ok }) => ok ?? phase),
    ),
  }
})

it.scoped("a request is answered once", () =>
  Effect.gen(function* () {
    const { requests, to, sent, finish } = yield* start()
    yield* requests.raise("a", approval, to("a"))
    expect([yield* requests.respond("a", approve), yield* requests.respond("a", approve)]).toEqual([true, false])
    yield* requests.cancelAll
    expect(sent).toEqual([["a", approve]])
    expect(yield* finish).toEqual(["started", true])
  }),
)

it.scoped("a request that the engine withdrew is sent nothing", () =>
  Effect.gen(function* () {
    const { requests, to, sent, finish } = yield* start()
    yield* requests.raise("a", approval, to("a"))
    yield* requests.withdraw("a")
    expect(yield* requests.respond("a", approve)).toBe(false)
    expect(sent).toEqual([])
    expect(yield* finish).toEqual(["started", false])
  }),
)

it.scoped("cancelling tells the engine of shown and held requests, and a later approval is refused", () =>
  Effect.gen(function* () {
    const { requests, to, sent, finish } = yield* start()
    yield* requests.raise("a", approval, to("a"))
    yield* requests.hold("b", to("b"))
    expect(yield* requests.respond("b", approve)).toBe(false)
    yield* requests.cancelAll
    expect(yield* requests.respond("a", approve)).toBe(false)
    expect(sent).toEqual([
      ["a", undefined],
      ["b", undefined],
    ])
    expect(yield* finish).toEqual(["started", false])
  }),
)

it.scoped("while the turn is stopping, a request is cancelled without being shown", () =>
  Effect.gen(function* () {
    const { requests, finish } = yield* start(() => true)
    expect(yield* requests.ask(approval)).toBeUndefined()
    expect(yield* finish).toEqual([])
  }),
)

it.scoped("a caller that asks gets the reply, and one that leaves withdraws its request", () =>
  Effect.gen(function* () {
    const { requests, actions, finish } = yield* start()
    const stays = yield* Effect.fork(requests.ask(approval))
    const leaves = yield* Effect.fork(requests.ask(approval))
    yield* until(() => actions().length === 2)
    yield* Fiber.interrupt(leaves)
    expect(yield* Effect.forEach(actions().slice(0, 2), ({ id }) => requests.respond(id, approve))).toEqual([
      true,
      false,
    ])
    expect(yield* Fiber.join(stays)).toEqual(approve)
    expect(yield* finish).toEqual(["started", "started", false, true])
  }),
)

it.scoped("a request can be answered after its turn only if it is raised again", () =>
  Effect.gen(function* () {
    const { turns, requests, to, sent, finish } = yield* start()
    yield* requests.raise("own", approval, to("own"))
    yield* requests.raise("late", { ...approval, subagent: true }, to("late"))
    yield* finish
    yield* turns.emit(requests.raiseAgain((request) => "subagent" in request))
    expect([yield* requests.respond("own", approve), yield* requests.respond("late", approve)]).toEqual([false, true])
    expect(sent).toEqual([["late", approve]])
  }),
)
