import { randomUUID } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { Deferred, Effect, Fiber, Stream } from "effect"
import {
  capture,
  type Launch,
  makeHost,
  makeRunner,
  markedProcesses,
  reap,
  spawnChild,
  unexpectedExit,
} from "../src/index.ts"
import { engineOf, events, node } from "./helpers.ts"

const LINGER = `console.log("ready"); setTimeout(() => {}, 60000)`
const STUBBORN = `process.on("SIGTERM", () => {}); ${LINGER}`
const WITH_TOOL = `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(STUBBORN)}], { detached: true, stdio: "inherit" })`

const ready = (launch: Launch, owner: string = randomUUID(), reapOrphans = true) =>
  Effect.tap(spawnChild(launch, { owner, reapOrphans }), (child) => Stream.runHead(child.lines))
const stopped = (launch: Launch) => Effect.flatMap(Effect.scoped(ready(launch)), (child) => child.exit)
const idle = engineOf(() => ({ open: () => Effect.never }))

describe.concurrent("stopping", () => {
  it.live("a program is stopped its own way first", () =>
    Effect.map(stopped({ ...node(`console.log("ready"); process.stdin.resume()`), stop: "close-input" }), (ending) =>
      expect(ending.code).toBe(0),
    ),
  )

  it.live("one that ignores the end of its input gets SIGTERM", () =>
    Effect.map(stopped({ ...node(LINGER), stop: "close-input" }), (ending) => expect(ending.signal).toBe("SIGTERM")),
  )

  it.live("one that ignores SIGTERM is killed", () =>
    Effect.map(stopped(node(STUBBORN)), (ending) =>
      expect(unexpectedExit("It", ending).message).toContain("ended by SIGKILL"),
    ),
  )

  it.scopedLive("a tool in its own group that ignores SIGTERM is reaped, and another engine is left alone", () =>
    Effect.gen(function* () {
      const owner = randomUUID()
      const bystander = yield* ready(node(LINGER), owner)
      const during = yield* Effect.scoped(Effect.zipRight(ready(node(WITH_TOOL), owner), markedProcesses(owner)))
      expect([during.length, (yield* markedProcesses(owner)).length, yield* bystander.running]).toEqual([3, 1, true])
    }),
  )

  it.live("with reaping off a tool lives on, until its owner reaps it", () =>
    Effect.gen(function* () {
      const owner = randomUUID()
      yield* Effect.scoped(ready(node(WITH_TOOL), owner, false))
      const left = yield* markedProcesses(owner)
      yield* reap(owner)
      expect([left.length, yield* markedProcesses(owner)]).toEqual([1, []])
    }),
  )

  it.scopedLive("interrupting a run releases its process", () =>
    Effect.gen(function* () {
      const owner = randomUUID()
      const engine = engineOf((host) => ({
        open: () =>
          Effect.map(host.spawn(node(LINGER)), ({ lines }) => ({ run: () => Stream.as(lines, events.started()) })),
      }))
      const runner = yield* makeRunner(engine, { owner })
      const started = yield* Deferred.make<void>()
      const run = yield* Effect.fork(
        Stream.runForEach(runner.run({ prompt: "Go" }), () => Deferred.succeed(started, undefined)),
      )
      yield* started
      expect(yield* markedProcesses(owner)).toHaveLength(1)
      yield* Fiber.interrupt(run)
      expect(yield* markedProcesses(owner)).toEqual([])
    }),
  )
})

it.live("a short command's output is kept whole, and it sees only the allowed environment", () =>
  Effect.gen(function* () {
    const host = makeHost(idle, { env: { LANG: "C", TZ: "UTC", DATABASE_URL: "secret" } })
    const script = `const { LANG, TZ, DATABASE_URL } = process.env; console.log(LANG, TZ, DATABASE_URL); console.error("\\x1b[31mred")`
    expect(yield* capture(host, { ...node(script), env: { TZ: undefined } })).toEqual({
      code: 0,
      signal: null,
      stdout: "C undefined undefined",
      stderr: "red\n",
    })
  }),
)

it.live("a missing program and a missing directory are told apart", () =>
  Effect.gen(function* () {
    const missing = makeHost({ ...idle, binary: "no-such-engine", install: "get it" })
    const error = yield* Effect.flip(capture(missing, { ...node(""), command: "no-such-engine" }))
    expect(error).toMatchObject({ kind: "missing", message: expect.stringContaining("`get it`") })
    expect((yield* Effect.flip(capture(makeHost(idle), { ...node(""), cwd: "/no/such" }))).message).toContain(
      "/no/such",
    )
  }),
)
