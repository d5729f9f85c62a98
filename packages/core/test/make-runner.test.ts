import { mkdirSync, rmSync, writeFileSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { assertLawful } from "@untether/testkit/contract"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Deferred, Effect, Stream } from "effect"
import {
  type DriverSession,
  engineError,
  makeRunner,
  makeTurns,
  type Prompt,
  Reply,
  type RunEvent,
  withoutBriefing,
} from "../src/index.ts"
import { approval, engineOf, events } from "./helpers.ts"

const end = (run: Stream.Stream<RunEvent>) => Effect.map(Stream.runCollect(run), assertLawful)
const runnerOf = (session: DriverSession, capabilities?: Parameters<typeof engineOf>[1]) =>
  makeRunner(engineOf(() => ({ open: () => Effect.succeed(session), defaults: { model: "usual" } }), capabilities))
const echo: DriverSession = {
  run: ({ text }, settings) => Stream.make(events.done({ answer: text, model: settings?.model })),
}
const place = { cwd: "/", settings: { level: "edits", instructions: "Be brief" } } as const

it.scoped("a bad table names its key", () =>
  Effect.gen(function* () {
    const error = yield* Effect.flip(
      makeRunner(
        engineOf(() => ({ open: () => Effect.never })),
        { options: { model: 1 } },
      ),
    )
    expect(error.message).toMatch(/^test\.model is not valid/)
  }),
)

it.scoped("a level or an image that the engine cannot take is refused, with the way out", () =>
  Effect.gen(function* () {
    const { run } = yield* runnerOf(echo, { levels: ["full"] })
    expect((yield* end(run({ prompt: "Go" }))).failure?.message).toContain("Set permissions to full")
    const prompt = { text: "Look", images: [{ mimeType: "image/png", data: "" }] }
    expect((yield* end(run({ prompt, level: "full" }))).failure?.message).toContain("cannot read images")
    expect(yield* end(run({ prompt: "Go", level: "full" }))).toMatchObject({ answer: "Go", model: "usual" })
  }),
)

it.scoped("an engine that throws, on opening or on running, gives a failed run", () =>
  Effect.gen(function* () {
    const broken = () => {
      throw new Error("Broken")
    }
    for (const runner of [yield* makeRunner(engineOf(() => ({ open: broken }))), yield* runnerOf({ run: broken })])
      expect((yield* end(runner.run({ prompt: "Go" }))).failure?.message).toBe("Broken")
  }),
)

it.scoped("the briefing goes before the first prompt that is no command, unless the engine takes it itself", () =>
  Effect.gen(function* () {
    const session = yield* (yield* runnerOf(echo)).open(place)
    const ends = yield* Effect.forEach(["/compact", "One", "Two"], (text) => end(session.run({ text })))
    expect(ends.map(({ answer }) => answer)).toEqual(["/compact", "Be brief\n\n---\n\nOne", "Two"])
    expect(ends.map(({ answer }) => withoutBriefing(answer))).toEqual(["/compact", "One", "Two"])
    const own = yield* (yield* runnerOf(echo, { instructions: true })).open(place)
    expect((yield* end(own.run({ text: "One" }))).answer).toBe("One")
  }),
)

it.scoped("what an engine leaves out declines", () =>
  Effect.gen(function* () {
    const { respond, steer, reusable, busy, commands } = yield* (yield* runnerOf(echo)).open(place)
    const all = [
      respond("r", Reply.Approve({})),
      steer({ text: "" }),
      reusable(place.settings),
      busy,
      commands,
    ] as const
    expect(yield* Effect.all(all)).toEqual([false, false, false, false, []])
  }),
)

it.scoped.each([
  { onRequest: undefined, answer: "Deny" },
  { onRequest: () => Effect.succeed(Reply.Approve({})), answer: "Approve" },
])("a simple caller's requests get $answer", ({ onRequest, answer }) =>
  Effect.gen(function* () {
    const replied = yield* Deferred.make<RunEvent>()
    const { run } = yield* runnerOf({
      run: () => Stream.concat(Stream.make(events.begin("r", approval)), Stream.fromEffect(replied)),
      respond: (_id, reply) => Deferred.succeed(replied, events.done({ answer: reply._tag })),
    })
    expect((yield* end(run({ prompt: "Go", onRequest }))).answer).toBe(answer)
  }),
)

it.scoped("a turn that is abandoned is interrupted, and one that ended is not", () =>
  Effect.gen(function* () {
    let interrupts = 0
    const runner = yield* runnerOf({
      run: ({ text }) => Stream.concat(Stream.make(text ? events.done() : events.started()), Stream.never),
      interrupt: Effect.sync(() => void interrupts++),
    })
    yield* end(runner.run({ prompt: "Go" }))
    expect(interrupts).toBe(0)
    yield* Stream.runHead(runner.run({ prompt: "" }))
    expect(interrupts).toBe(1)
  }),
)

it.scoped("a session is not reused once its folder has gone, even if it is made again", () =>
  Effect.gen(function* () {
    const cwd = yield* scratchFolder
    const runner = yield* runnerOf({ ...echo, reusable: () => Effect.succeed(true) })
    const reusable = (yield* runner.open({ ...place, cwd })).reusable(place.settings)
    writeFileSync(`${cwd}/file`, "")
    expect(yield* reusable).toBe(true)
    rmSync(cwd, { recursive: true })
    expect(yield* reusable).toBe(false)
    mkdirSync(cwd)
    expect(yield* reusable).toBe(false)
  }),
)

it.scoped("a defect in a handler fails the turn and closes its session, but between turns is only logged", () =>
  Effect.gen(function* () {
    let closed = false
    const open = Effect.fnUntraced(function* () {
      yield* Effect.addFinalizer(() => Effect.sync(() => (closed = true)))
      const turns = yield* makeTurns("test")
      const onMessage = turns.guard(() => Effect.die(new Error("Boom")))
      yield* onMessage()
      const waitsForever = Effect.zipRight(onMessage(), Effect.never)
      return {
        run: ({ text }: Prompt) => turns.run(text.endsWith("Fine") ? turns.emit([events.done()]) : waitsForever),
      }
    })
    const session = yield* (yield* makeRunner(engineOf(() => ({ open })))).open(place)
    expect([(yield* end(session.run({ text: "Fine" }))).outcome, closed]).toEqual(["done", false])
    expect((yield* end(session.run({ text: "Go" }))).failure?.message).toMatch(/could not handle .*\(Boom\)/)
    expect(closed).toBe(true)
  }),
)

it.scoped("sandbox is refused by an engine that only lists it, and whenever its sandbox does not work", () =>
  Effect.gen(function* () {
    const unaware = yield* runnerOf(echo)
    expect(unaware.capabilities.levels).not.toContain("sandbox")
    const refusal = yield* end(unaware.run({ prompt: "Go", level: "sandbox" }))
    expect(refusal.failure?.message).toContain("Test cannot be held to the sandbox level")

    let installed = false
    const checkSandbox = Effect.suspend(() => (installed ? Effect.void : Effect.fail(engineError("Install it."))))
    const live = { ...echo, setLevel: () => Effect.succeed(true) }
    const runner = yield* makeRunner(engineOf(() => ({ open: () => Effect.succeed(live), checkSandbox })))
    const session = yield* runner.open(place)
    expect((yield* end(session.run({ text: "Go" }, { level: "sandbox" }))).failure?.message).toBe("Install it.")
    expect(yield* session.setLevel({ level: "sandbox" })).toBe(false)
    installed = true
    expect(yield* session.setLevel({ level: "sandbox" })).toBe(true)
    expect((yield* end(session.run({ text: "Go" }, { level: "sandbox" }))).outcome).toBe("done")
  }),
)
