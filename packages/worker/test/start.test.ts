import { describe, expect, it } from "@effect/vitest"
import { eventsOf, makeWriteGate, type Prompt } from "@untether/core"
import { Snapshot, type WorkspaceError, workspaceError } from "@untether/machine"
import { Deferred, Effect, Either, type Fiber, Option, TestClock } from "effect"
import { makeEnds } from "../src/turns/ends.ts"
import { guardStart } from "../src/turns/start.ts"
import { makeSteers } from "../src/turns/steers.ts"
import { Turn } from "../src/turns/turn.ts"

const events = eventsOf("scripted")
const SNAPSHOT = Snapshot.make({ directory: "/project", id: "1-a", tree: "a".repeat(40) })
const isDone = (fiber: Fiber.Fiber<unknown>) =>
  Effect.zipRight(TestClock.adjust(0), Effect.map(fiber.poll, Option.isSome))

const stage = Effect.fnUntraced(function* (gated: boolean, prompt: Prompt = { text: "go" }) {
  const turn = new Turn("turn", "/project")
  const gate = makeWriteGate(() => Effect.succeed(gated))
  const taken = yield* Deferred.make<Snapshot, WorkspaceError>()
  const seen = { snapshots: 0 }
  const snapshot = Effect.zipRight(
    Effect.sync(() => seen.snapshots++),
    taken,
  )
  const ends = makeEnds(() => Effect.succeed(SNAPSHOT), Effect.runFork)
  ends.watch(turn)
  turn.give(prompt)
  const request = { settings: { level: "full" }, engine: "scripted" } as const
  const sending = yield* Effect.fork(guardStart(turn, gate, request, snapshot))
  return {
    ...{ turn, seen, taken, sending },
    write: Effect.fork(gate.pass),
    finishSnapshot: Deferred.succeed(taken, SNAPSHOT),
    notices: () => turn.journal.entries.flatMap(({ event }) => ("detail" in event ? [event.detail] : [])),
    end: Effect.suspend(() => {
      turn.update({ start: turn.status.value.start ?? {}, ended: true })
      return ends.of(turn.id)
    }),
  }
})

const missing = (words: string) => Either.left(expect.objectContaining({ message: expect.stringContaining(words) }))

describe("where the engine can hold its writes", () => {
  it.scoped("the prompt goes at once, and a write waits for the snapshot and says so", () =>
    Effect.gen(function* () {
      const { sending, write, finishSnapshot, notices, end } = yield* stage(true)
      yield* sending
      const writing = yield* write
      yield* TestClock.adjust("29 seconds")
      expect([yield* isDone(writing), notices()]).toMatchObject([false, [{ text: expect.stringContaining("30 sec") }]])
      yield* finishSnapshot
      expect([yield* writing, yield* yield* write]).toEqual([undefined, undefined])
      yield* TestClock.adjust(0)
      expect([notices(), (yield* end).before]).toMatchObject([[{ text: "" }], Either.right(SNAPSHOT)])
    }),
  )

  it.scoped("the snapshot begins once the engine has had a head start, and not again for a write", () =>
    Effect.gen(function* () {
      const { turn, seen, sending, write, finishSnapshot, notices } = yield* stage(true)
      yield* Effect.zipRight(sending, TestClock.adjust("1 minute"))
      turn.record(events.started({}), 0)
      yield* TestClock.adjust("299 millis")
      expect(seen.snapshots).toBe(0)
      yield* TestClock.adjust("1 millis")
      expect(seen.snapshots).toBe(1)
      yield* Effect.zipRight(finishSnapshot, Effect.flatten(write))
      yield* TestClock.adjust("1 minute")
      expect([seen.snapshots, notices()]).toEqual([1, []])
    }),
  )

  it.scoped("a write gives up after 30 seconds, and the snapshot that comes later is not used", () =>
    Effect.gen(function* () {
      const { sending, write, finishSnapshot, notices, end } = yield* stage(true)
      const writing = yield* Effect.zipRight(sending, write)
      yield* TestClock.adjust("30 seconds")
      expect(yield* writing).toBeUndefined()
      yield* Effect.zipRight(finishSnapshot, TestClock.adjust(0))
      expect(notices()).toMatchObject([{ text: expect.stringContaining("no /diff or /undo") }])
      expect((yield* end).before).toEqual(missing("after 30 seconds"))
    }),
  )

  it.scoped("a snapshot that fails holds nothing up", () =>
    Effect.gen(function* () {
      const { sending, write, taken, end } = yield* stage(true)
      yield* Effect.zipRight(sending, Deferred.fail(taken, workspaceError("no-room", "No room.")))
      expect([yield* yield* write, (yield* end).before]).toEqual([undefined, missing("No room.")])
    }),
  )

  it.scoped("a cancel refuses the write that waits, but only once the engine has been interrupted", () =>
    Effect.gen(function* () {
      const { turn, sending, write, finishSnapshot } = yield* stage(true)
      const writing = yield* Effect.zipRight(sending, write)
      yield* TestClock.adjust("1 second")
      turn.stop()
      yield* finishSnapshot
      expect(yield* isDone(writing)).toBe(false)
      turn.update({ interrupted: true })
      expect(yield* writing).toContain("was stopped")
    }),
  )

  it.scoped("a turn that only read, and ended before its snapshot, has none", () =>
    Effect.gen(function* () {
      const { turn, sending, end } = yield* stage(true)
      yield* sending
      turn.record(events.finish("read", { kind: "tool", name: "Read" }), 0)
      expect(yield* end).toEqual({ sharedWith: [] })
    }),
  )

  it.scoped("a write that did not wait after all voids the snapshot", () =>
    Effect.gen(function* () {
      const { turn, sending, write, finishSnapshot, end } = yield* stage(true)
      yield* sending
      turn.record(events.finish("ls", { kind: "command", command: "touch a" }), 0)
      yield* Effect.zipRight(finishSnapshot, Effect.flatten(write))
      expect((yield* end).before).toEqual(missing("without waiting"))
    }),
  )

  it.scoped("a slash command that is steered in waits as a write does", () =>
    Effect.gen(function* () {
      const { turn, sending, finishSnapshot } = yield* stage(true)
      const yes = () => Effect.succeed(true)
      yield* sending
      turn.update({ begun: true, session: { steer: yes, respond: yes, setLevel: yes } })
      const steers = makeSteers(Effect.runFork)
      const command = yield* Effect.fork(steers.attempt("one", turn, { text: "/deploy" }))
      expect([yield* steers.attempt("two", turn, { text: "also" }), yield* isDone(command)]).toEqual(["taken", false])
      expect(yield* Effect.zipRight(finishSnapshot, command)).toBe("taken")
    }),
  )
})

describe.each([
  ["on any other engine", false, "go"],
  ["for a slash command", true, " /deploy"],
])("%s", (_, gated, text) => {
  it.scoped("the prompt waits for the snapshot", () =>
    Effect.gen(function* () {
      const { sending, finishSnapshot, end } = yield* stage(gated, { text })
      yield* TestClock.adjust("999 millis")
      expect(yield* isDone(sending)).toBe(false)
      yield* Effect.zipRight(finishSnapshot, sending)
      expect((yield* end).before).toEqual(Either.right(SNAPSHOT))
    }),
  )

  it.scoped("it goes after a second, and the snapshot that comes later is not used", () =>
    Effect.gen(function* () {
      const { sending, finishSnapshot, end } = yield* stage(gated, { text })
      yield* Effect.all([TestClock.adjust("1 second"), sending, finishSnapshot, TestClock.adjust(0)])
      expect((yield* end).before).toEqual(missing("after 1 second"))
    }),
  )
})
