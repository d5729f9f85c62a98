// What every `Machine` does, whether its worker is in this process, behind a socket, or behind a relay.
import { randomUUID } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { defineEngine, type Engine, eventsOf, Level, Reply } from "@untether/core"
import type { MachineMethods } from "@untether/machine"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { Array as Arr, Chunk, Effect, Fiber, Schema, type Scope, Stream, TestClock } from "effect"
import { makeWorker } from "../src/worker.ts"
import { makeDaemonStage } from "./daemon-stage.ts"
import { makeRelayStage } from "./relay-stage.ts"
import { begin, configFor, endOf, eventually, journalOf, requestFor, requestOf, untilBegun } from "./stage.ts"

type Make = (engine: Engine) => Effect.Effect<MachineMethods, unknown, Scope.Scope>

const inProcess: Make = (engine) =>
  Effect.map(makeWorker({ engines: [engine], env: {}, mark: randomUUID() }), ({ methods }) => methods).pipe(
    Effect.tap((machine) => machine.Configure(configFor(engine.id))),
  )
const overSocket: Make = (engine) =>
  Effect.flatMap(makeDaemonStage(engine), ({ bridge }) => Effect.map(bridge(), ({ machine }) => machine))
const overLink: Make = (engine) => Effect.map(makeRelayStage(engine), ({ machine }) => machine)

const events = eventsOf("talker")

/** Streams one message word by word, and then reports as many commands. The prompt says how many. */
const talker = defineEngine({
  id: "talker",
  title: "talker",
  capabilities: { levels: Level.literals, instructions: true },
  options: Schema.Struct({}),
  make: () =>
    Effect.succeed({
      open: () =>
        Effect.succeed({
          run: ({ text }) => {
            const each = Arr.range(1, Number(text))
            return Stream.fromIterable([
              ...each.map((n) => events.update("message", { kind: "text", text: `word ${n} é🙂` })),
              ...each.map((n) => events.finish(`command-${n}`, { kind: "command", command: "ls" })),
              events.done(),
            ])
          },
        }),
    }),
})

const usage = (costUsd: number) => `[[action: ${JSON.stringify({ kind: "usage", usage: { costUsd } })}]]`

describe.each([
  ["in this process", inProcess],
  ["over a socket", overSocket],
  ["over a link", overLink],
] as const)("a machine %s", (_, make) => {
  const check = (
    name: string,
    body: (
      machine: MachineMethods,
      scripted: ReturnType<typeof scriptedEngine>,
    ) => Effect.Effect<unknown, unknown, Scope.Scope>,
    options?: Parameters<typeof scriptedEngine>[1],
  ) =>
    it.scopedLive(name, () => {
      const scripted = scriptedEngine("scripted", options)
      return Effect.flatMap(make(scripted.engine), (machine) => body(machine, scripted))
    })

  check("runs a prompt once, however often its calls are repeated", (machine, { turns }) =>
    Effect.gen(function* () {
      const once = begin(machine, "a", "[[say: hello]]")
      yield* Effect.all([once, once, once], { concurrency: "unbounded" })
      expect(yield* endOf(machine, "a")).toMatchObject({ outcome: "done", answer: "hello", sessionId: "scripted-1" })
      yield* begin(machine, "a", "[[say: another]]")
      yield* machine.Stop({ turnId: "a" })
      expect((yield* endOf(machine, "a")).answer).toBe("hello")
      expect(turns).toHaveLength(1)
    }),
  )

  check("replays a turn's events from any number", (machine) =>
    Effect.gen(function* () {
      yield* begin(machine, "a", "[[bash: one]] [[bash: two]]", { settings: { level: "full" } })
      const whole = yield* journalOf(machine, "a")
      expect(whole.map(({ event }) => event._tag)).toEqual(["Started", "Action", "Action", "Completed"])
      for (const after of Arr.range(0, 6))
        expect(yield* journalOf(machine, "a", after)).toEqual(whole.filter(({ seq }) => seq > after))
    }),
  )

  it.scopedLive("keeps only the latest event of each action, and serves other calls to a reader that is behind", () =>
    Effect.gen(function* () {
      const machine = yield* make(talker)
      yield* begin(machine, "a", "3000", { engine: "talker" })
      yield* endOf(machine, "a")
      const asking = Stream.tap(machine.Events({ turnId: "a", after: 0 }), ({ seq }) =>
        seq % 20 ? Effect.void : machine.Turns(),
      )
      const entries = Chunk.toReadonlyArray(yield* Stream.runCollect(asking))
      expect(entries).toHaveLength(3003)
      expect(entries.map(({ seq }) => seq)).toEqual(entries.map(({ seq }) => seq).sort((a, b) => a - b))
      expect(entries.at(-2)?.event).toMatchObject({ phase: "completed", detail: { text: "word 3000 é🙂" } })
    }),
  )

  check("holds a request with no reader, and takes only its first reply", (machine) =>
    Effect.gen(function* () {
      yield* begin(machine, "a", "[[bash: make]] [[results]]")
      const requestId = yield* requestOf(machine, "a")
      expect(yield* requestOf(machine, "a")).toBe(requestId)
      yield* machine.Respond({ turnId: "a", requestId, reply: Reply.Deny({ reason: "no" }) })
      yield* machine.Respond({ turnId: "a", requestId, reply: Reply.Approve({}) })
      expect((yield* endOf(machine, "a")).answer).toBe("results: denied: no")
      yield* machine.Respond({ turnId: "a", requestId, reply: Reply.Approve({}) })
    }),
  )

  check("stops a turn that is under way, and one that has had no prompt", (machine, { turns }) =>
    Effect.gen(function* () {
      yield* begin(machine, "a", "[[hang]]")
      yield* untilBegun(machine, "a")
      yield* machine.OpenTurn(requestFor("b"))
      for (const turnId of ["a", "a", "b", "never opened"]) yield* machine.Stop({ turnId })
      yield* machine.StartTurn({ turnId: "b", prompt: { text: "too late" } })
      for (const turnId of ["a", "b"])
        expect(yield* endOf(machine, turnId)).toMatchObject({ outcome: "cancelled", limit: undefined })
      expect(turns).toHaveLength(1)
    }),
  )

  check("gives a session to one turn at a time", (machine) =>
    Effect.gen(function* () {
      yield* begin(machine, "a", "alpha [[hang]]")
      yield* untilBegun(machine, "a")
      const second = yield* Effect.fork(begin(machine, "b", "beta [[history]]", { resume: "scripted-1" }))
      yield* eventually(machine.Turns(), (ids) => ids.includes("b"))
      expect((yield* machine.Health()).sessions).toBe(1)
      yield* machine.Stop({ turnId: "a" })
      yield* Fiber.join(second)
      expect((yield* endOf(machine, "b")).answer).toBe("history: alpha; beta")
    }),
  )

  check("steers once, and remembers the outcome until it is forgotten", (machine, { turns }) =>
    Effect.gen(function* () {
      yield* begin(machine, "a", "[[hang]]")
      const steer = (steerId: string) => machine.Steer({ turnId: "a", steerId, prompt: { text: "[[say: steered]]" } })
      expect(yield* Effect.all([steer("s"), steer("s")], { concurrency: "unbounded" })).toEqual(["taken", "taken"])
      expect((yield* endOf(machine, "a")).answer).toBe("steered")
      expect(yield* steer("late")).toBe("refused")
      yield* machine.Forget({ ids: ["a"] })
      expect(yield* steer("s")).toBe("taken")
      yield* machine.Forget({ ids: ["s"] })
      expect((yield* Effect.flip(steer("s")))._tag).toBe("UnknownTurn")
      expect(turns).toHaveLength(2)
    }),
  )

  check("stops a turn that is forgotten, and then knows nothing of it", (machine) =>
    Effect.gen(function* () {
      yield* begin(machine, "a", "[[hang]]")
      yield* untilBegun(machine, "a")
      expect(yield* machine.Turns()).toEqual(["a"])
      yield* Effect.repeatN(machine.Forget({ ids: ["a"] }), 1)
      expect(yield* machine.Turns()).toEqual([])
      const calls: ReadonlyArray<Effect.Effect<unknown, unknown>> = [
        journalOf(machine, "a"),
        machine.StartTurn({ turnId: "a", prompt: { text: "" } }),
        machine.Respond({ turnId: "a", requestId: "r", reply: Reply.Approve({}) }),
      ]
      for (const call of calls) expect(yield* Effect.flip(call)).toMatchObject({ _tag: "UnknownTurn", turnId: "a" })
      yield* begin(machine, "b", "", { resume: "scripted-1" })
      expect((yield* endOf(machine, "b")).outcome).toBe("done")
    }),
  )

  check("stops a turn at its cost limit", (machine) =>
    Effect.gen(function* () {
      const settings = { level: "ask", maxCostUsd: 1 } as const
      yield* begin(machine, "cheap", `${usage(0.5)} [[sleep: 20]]`, { settings })
      yield* begin(machine, "dear", `${usage(1)} [[hang]]`, { settings })
      expect(yield* endOf(machine, "cheap")).toMatchObject({ outcome: "done", limit: undefined })
      expect(yield* endOf(machine, "dear")).toMatchObject({ outcome: "cancelled", limit: { _tag: "Cost" } })
    }),
  )

  check("offers a turn that the engine began, at the level of the approved plan, until it is forgotten", (machine) =>
    Effect.gen(function* () {
      const next = Effect.flatten(Stream.runHead(machine.Watch()))
      const watching = yield* Effect.fork(next)
      yield* begin(machine, "a", "[[plan: do it]] [[later: 50 | by itself]]", {
        context: "kept",
        settings: { level: "plan" },
      })
      yield* machine.Respond({
        turnId: "a",
        requestId: yield* requestOf(machine, "a"),
        reply: Reply.Approve({ level: "auto" }),
      })
      const turn = yield* Fiber.join(watching)
      expect(turn).toMatchObject({ context: "kept", sessionId: "scripted-1", level: "auto" })
      expect((yield* endOf(machine, turn.turnId)).answer).toBe("by itself")
      expect(yield* next).toEqual(turn)
      expect(yield* machine.Turns()).toEqual(["a"])

      yield* machine.Forget({ ids: [turn.turnId] })
      yield* begin(machine, "b", "[[later: 50 | again]]", { context: "newer", resume: "scripted-1" })
      expect(yield* next).toMatchObject({ context: "newer", level: "ask" })
    }),
  )

  check("warms a session, and closes idle ones by tenant or id", (machine) =>
    Effect.gen(function* () {
      yield* machine.Warm({ engine: "scripted", cwd: process.cwd(), settings: { level: "ask" } })
      yield* eventually(machine.Health(), ({ sessions }) => sessions === 1)
      for (const tenant of ["1:a", "1:b", "2:a"])
        yield* Effect.zipRight(begin(machine, tenant, "", { tenant }), endOf(machine, tenant))
      expect((yield* machine.Health()).sessions).toBe(3)
      const isLive = machine.IsLive({ engine: "scripted", sessionId: "scripted-1" })
      expect(yield* isLive).toBe(true)
      expect(yield* machine.CloseIdle({ tenant: "2:a", sessionId: "scripted-1" })).toBe(0)
      expect(yield* machine.CloseIdle({ tenantPrefix: "1:" })).toBe(2)
      expect(yield* isLive).toBe(false)
      expect(yield* machine.ShortOfMemory({ megabytes: 1 })).toBe(false)
      expect(yield* machine.ShortOfMemory({ megabytes: 2 ** 40 })).toBe(true)
      expect((yield* machine.Health()).sessions).toBe(0)
    }),
  )

  check(
    "tells what an engine can do outside a turn, and one call's defect fails no other",
    (machine) =>
      Effect.gen(function* () {
        const asked = { engine: "scripted", cwd: process.cwd() }
        yield* begin(machine, "a", "alpha [[hang]]")
        yield* untilBegun(machine, "a")
        const following = yield* Effect.fork(endOf(machine, "a"))
        expect(yield* machine.Sessions({ ...asked, limit: 5 })).toMatchObject([{ id: "scripted-1", title: "alpha" }])
        expect(yield* machine.Inspect(asked)).toEqual({ login: "signed in" })
        expect(yield* machine.Commands(asked)).toEqual([])
        expect([...(yield* Stream.runCollect(machine.Login(asked)))]).toEqual([
          { url: "https://example.com", code: "1234" },
        ])
        expect((yield* Effect.flip(machine.Models(asked))).message).toBe("scripted cannot do that.")
        expect((yield* Effect.exit(machine.Quota(asked)))._tag).toBe("Failure")
        yield* machine.Stop({ turnId: "a" })
        expect((yield* Fiber.join(following)).outcome).toBe("cancelled")
      }),
    {
      facilities: {
        inspect: Effect.succeed({ login: "signed in" }),
        quota: Effect.dieMessage("broken"),
        login: Effect.succeed({ url: "https://example.com", code: "1234", finished: Effect.void }),
      },
    },
  )

  check("holds every later call to the latest config", (machine) =>
    Effect.gen(function* () {
      yield* Effect.zipRight(begin(machine, "a", ""), endOf(machine, "a"))
      yield* machine.Configure(configFor("other"))
      expect((yield* Effect.flip(machine.OpenTurn(requestFor("b")))).message).toMatch(/no engine `scripted`/)
      yield* machine.OpenTurn(requestFor("a"))
      const [table] = configFor("scripted").engines
      yield* machine.Configure(configFor("scripted", { engines: table ? [{ ...table, options: { model: 5 } }] : [] }))
      expect((yield* Effect.flip(machine.OpenTurn(requestFor("b")))).message).toMatch(/scripted\.model is not valid/)
    }),
  )

  check("carries pictures of more than 16 MiB", (machine, { turns }) =>
    Effect.gen(function* () {
      const images = ["A", "B"].map((letter) => ({ mimeType: "image/png", data: letter.repeat(18 * 2 ** 20) }))
      yield* machine.OpenTurn(requestFor("a"))
      yield* machine.StartTurn({ turnId: "a", prompt: { text: "look", images } })
      yield* endOf(machine, "a")
      expect(turns[0]?.prompt.images?.map(({ data }, n) => data === images[n]?.data)).toEqual([true, true])
    }),
  )
})

describe("silence", () => {
  const silent = Effect.fnUntraced(function* (text: string) {
    const machine = yield* inProcess(scriptedEngine().engine)
    yield* machine.Configure(configFor("scripted", { silence: { limit: 60 } }))
    yield* begin(machine, "a", text)
    yield* untilBegun(machine, "a")
    return machine
  })

  it.scoped("stops a turn at the limit", () =>
    Effect.gen(function* () {
      const machine = yield* silent("[[hang]]")
      yield* TestClock.adjust("60 seconds")
      expect(yield* endOf(machine, "a")).toMatchObject({
        outcome: "cancelled",
        limit: { _tag: "Silence", millis: 60_000 },
      })
    }),
  )

  it.scoped("is not counted while a request waits", () =>
    Effect.gen(function* () {
      const machine = yield* silent("[[bash: make]] [[sleep: 40000]]")
      const requestId = yield* requestOf(machine, "a")
      yield* TestClock.adjust("5 minutes")
      yield* machine.Respond({ turnId: "a", requestId, reply: Reply.Approve({}) })
      yield* TestClock.adjust("40 seconds")
      expect((yield* endOf(machine, "a")).outcome).toBe("done")
    }),
  )
})
