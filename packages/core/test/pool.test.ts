import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Deferred, Effect, Fiber, Mailbox, type Scope, Stream, Supervisor, TestClock } from "effect"
import { type Lease, makePool, makeRunner, type PoolGuard, type RunEvent, type SessionOptions } from "../src/index.ts"
import { engineOf, events, scratch, until } from "./helpers.ts"

const place = { cwd: "/project", settings: { level: "edits" } } as const

const setUp = Effect.fnUntraced(function* (sessions = 8, startupFiles: ReadonlyArray<string> = [], guard?: PoolGuard) {
  const log: Array<string> = []
  const engineIs = { busy: false, reusable: true }
  const own = yield* Mailbox.make<Stream.Stream<RunEvent>>()
  let made = 0
  const open = Effect.fnUntraced(function* ({ resume, fork }: SessionOptions) {
    const sessionId = (!fork && resume) || `s${++made}`
    log.push(`open ${sessionId}`)
    yield* Effect.addFinalizer(() => Effect.sync(() => log.push(`close ${sessionId}`)))
    return {
      run: () => Stream.make(events.done({ sessionId })),
      unprompted: Mailbox.toStream(own),
      interrupt: Effect.sync(() => void log.push("interrupt")),
      busy: Effect.sync(() => engineIs.busy),
      reusable: () => Effect.sync(() => engineIs.reusable),
    }
  })
  const runner = yield* makeRunner(engineOf(() => ({ open, startupFiles: () => startupFiles })))
  const pool = yield* makePool(Effect.succeed({ idle: "10 minutes", backgroundHold: "1 hour", sessions }), guard)
  const onTurn = (turn: Stream.Stream<RunEvent>) =>
    Effect.zipRight(
      Effect.sync(() => log.push("heard")),
      Stream.runDrain(turn),
    )
  const use = (
    given: Partial<SessionOptions> = {},
    then: (lease: Lease) => Effect.Effect<unknown, never, Scope.Scope> = () => Effect.void,
    name = "chat",
  ) =>
    pool.lease(runner, { ...place, ...given }, { name, onTurn }).pipe(
      Effect.tap(({ session }) => Stream.runDrain(session.run({ text: "Go" }))),
      Effect.flatMap(then),
      Effect.scoped,
    )
  const logged = (line: string) => until(() => log.includes(line))
  return { pool, use, log, logged, engineIs, own, ahead: pool.startAhead(runner, place) }
})

it.scoped("a session is kept between turns, and closed once it has been idle for long enough", () =>
  Effect.gen(function* () {
    const { pool, use, log } = yield* setUp()
    yield* use()
    yield* TestClock.adjust("9 minutes")
    yield* use({ resume: "s1" })
    yield* TestClock.adjust("9 minutes")
    expect([log, yield* pool.isLive("test", "s1")]).toEqual([["open s1"], true])
    yield* TestClock.adjust("1 minute")
    expect([log, yield* pool.size]).toEqual([["open s1", "close s1"], 0])
  }),
)

it.scoped("background work holds a session, but not for ever", () =>
  Effect.gen(function* () {
    const { use, log, engineIs } = yield* setUp()
    engineIs.busy = true
    yield* use()
    yield* TestClock.adjust("69 minutes")
    expect(log).toEqual(["open s1"])
    yield* TestClock.adjust("1 minute")
    expect(log).toContain("close s1")
  }),
)

it.scoped("a process that cannot be reused is closed before its session is resumed", () =>
  Effect.gen(function* () {
    const { use, log, engineIs } = yield* setUp()
    yield* use()
    engineIs.reusable = false
    yield* use({ resume: "s1" })
    expect(log).toEqual(["open s1", "close s1", "open s1"])
  }),
)

it.scoped("a discarded session is closed, and a fork never takes the original's process", () =>
  Effect.gen(function* () {
    const { use, log, logged } = yield* setUp()
    yield* use()
    yield* use({ resume: "s1", fork: true }, (lease) => lease.discard)
    yield* logged("close s2")
    expect(log).toEqual(["open s1", "open s2", "close s2"])
  }),
)

it.scoped("two callers of one session take turns", () =>
  Effect.gen(function* () {
    const { use, log } = yield* setUp()
    const visit = (name: string) =>
      use({ resume: "s" }, () =>
        Effect.zipRight(
          Effect.sleep("1 second"),
          Effect.sync(() => log.push(name)),
        ),
      )
    const both = yield* Effect.fork(Effect.all([visit("first"), visit("second")], { concurrency: 2 }))
    yield* TestClock.adjust("1 second")
    expect(log).toEqual(["open s", "first"])
    yield* TestClock.adjust("1 second")
    yield* Fiber.join(both)
    expect(log).toEqual(["open s", "first", "second"])
  }),
)

it.scoped("past the cap, the session idle for longest goes", () =>
  Effect.gen(function* () {
    const { use, log, logged } = yield* setUp(2)
    for (const resume of ["a", "b", "a", "c"]) yield* Effect.zipRight(use({ resume }), TestClock.adjust("1 second"))
    yield* logged("close b")
    expect(log).not.toContain("close a")
  }),
)

it.scoped("sessions at work may pass the cap, and the surplus goes as soon as they are idle", () =>
  Effect.gen(function* () {
    const { pool, use, log } = yield* setUp(2)
    const work = (seconds: number) => use({ resume: `s${seconds}` }, () => Effect.sleep(`${seconds} seconds`))
    yield* Effect.fork(Effect.forEach([1, 2, 3, 4], work, { concurrency: "unbounded" }))
    yield* TestClock.adjust("500 millis")
    expect(yield* pool.size).toBe(4)
    yield* TestClock.adjust("4 seconds")
    expect([log.slice(4), yield* pool.size]).toEqual([["close s1", "close s2"], 2])
  }),
)

it.scoped("a lease ends without waiting for the guard to say which session may go", () =>
  Effect.gen(function* () {
    const searched = yield* Effect.makeLatch()
    const isBusy = () => Effect.as(searched.await, false)
    const { use, log, logged } = yield* setUp(1, [], { isBusy, isNeeded: isBusy, beforeClose: () => Effect.void })
    yield* use({ resume: "a" }, () => Effect.zipRight(use({ resume: "b" }), TestClock.adjust("1 second")))
    expect(log).toEqual(["open a", "open b"])
    yield* searched.open
    yield* logged("close b")
  }),
)

it.scoped("a process started ahead serves the next new session, unless its files have changed", () =>
  Effect.gen(function* () {
    const file = join(yield* scratch, "AGENTS.md")
    const { use, log, logged, ahead } = yield* setUp(8, [file])
    yield* Effect.all([ahead, logged("open s1"), use()])
    expect(log).toEqual(["open s1"])
    yield* Effect.all([ahead, logged("open s2")])
    writeFileSync(file, "Be brief")
    yield* use()
    expect(log.slice(2)).toEqual(["close s2", "open s3"])
  }),
)

it.scoped("a process started ahead and never used goes after two minutes", () =>
  Effect.gen(function* () {
    const { log, logged, ahead } = yield* setUp()
    yield* Effect.all([ahead, logged("open s1"), TestClock.adjust("2 minutes")])
    expect(log).toEqual(["open s1", "close s1"])
  }),
)

it.scoped("a turn of the engine's own reaches the last tenant, and keeps the session while it lasts", () =>
  Effect.gen(function* () {
    const { use, log, logged, own } = yield* setUp()
    const end = yield* Deferred.make<RunEvent>()
    yield* Effect.all([use(), own.offer(Stream.fromEffect(end)), logged("heard"), TestClock.adjust("2 hours")])
    expect(log).not.toContain("close s1")
    yield* Effect.all([Deferred.succeed(end, events.done()), TestClock.adjust("10 minutes")])
    expect(log).toContain("close s1")
  }),
)

it.scoped("idle sessions can be closed by tenant", () =>
  Effect.gen(function* () {
    const { pool, use, log } = yield* setUp()
    yield* Effect.all([use(), use({}, undefined, "other")])
    expect(yield* pool.closeIdle((name) => name === "other")).toBe(1)
    expect(log).toEqual(["open s1", "open s2", "close s2"])
  }),
)

it.scoped("a lease waits for a turn of the engine's own, rather than closing the session under it", () =>
  Effect.gen(function* () {
    const { use, log, logged, own, engineIs } = yield* setUp()
    const end = yield* Deferred.make<RunEvent>()
    yield* Effect.all([use(), own.offer(Stream.fromEffect(end)), logged("heard")])
    engineIs.reusable = false
    const next = yield* Effect.fork(use({ resume: "s1" }))
    yield* TestClock.adjust("1 minute")
    expect(log).toEqual(["open s1", "heard"])
    yield* Effect.all([Deferred.succeed(end, events.done()), Fiber.join(next)])
    expect(log.slice(2)).toEqual(["close s1", "open s1"])
  }),
)

it.scoped("sessions are closed even if whoever asked for that leaves", () =>
  Effect.gen(function* () {
    const { pool, use, log } = yield* setUp()
    yield* Effect.all([use(), use()])
    const closing = yield* Effect.fork(pool.closeIdle(() => true))
    yield* Effect.zipRight(Effect.yieldNow(), Fiber.interrupt(closing))
    yield* Effect.all([use({ resume: "s1" }), use({ resume: "s2" })])
    expect(log.filter((line) => line.startsWith("close"))).toHaveLength(2)
  }),
)

it.scoped("a closed session leaves no timer to keep it in memory", () =>
  Effect.gen(function* () {
    const { pool, use } = yield* setUp()
    const fibers = yield* Supervisor.track
    yield* Effect.supervised(use(), fibers)
    yield* Effect.all([pool.closeIdle(() => true), TestClock.adjust("1 second")])
    expect(yield* fibers.value).toHaveLength(0)
  }),
)

it.scoped("a needed session outlasts idleness and being let go, and then starts no turn until it is used again", () =>
  Effect.gen(function* () {
    let needed = true
    const reasons: Array<string> = []
    const { pool, use, log, logged, own } = yield* setUp(8, [], {
      isBusy: () => Effect.succeed(false),
      isNeeded: () => Effect.sync(() => needed),
      beforeClose: (_, reason) => Effect.sync(() => void reasons.push(reason)),
    })
    yield* use()
    expect(yield* pool.closeIdle(() => true)).toBe(0)
    const interrupted = Effect.as(logged("interrupt"), events.cancelled())
    yield* Effect.zipRight(own.offer(Stream.fromEffect(interrupted)), interrupted)
    yield* TestClock.adjust("3 hours")
    expect([...new Set(log)]).toEqual(["open s1", "interrupt"])

    yield* use({ resume: "s1" })
    yield* Effect.zipRight(own.offer(Stream.make(events.done())), logged("heard"))
    needed = false
    yield* TestClock.adjust("11 minutes")
    yield* logged("close s1")
    expect(reasons).toEqual(["idle"])
  }),
)
