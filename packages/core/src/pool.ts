import { Clock, Duration, Effect, ExecutionStrategy, Exit, FiberMap, Scope, Stream } from "effect"
import { fingerprint } from "./disk.ts"
import type { RunEvent } from "./events.ts"
import type { Runner, Session, SessionOptions } from "./runner.ts"

export interface PoolLimits {
  /** How long a session's process outlives its last turn. */
  readonly idle: Duration.DurationInput
  /** How much longer background work may keep it. */
  readonly backgroundHold: Duration.DurationInput
  /** Past this many sessions, the one idle for longest is closed. */
  readonly sessions: number
}

export interface Lease {
  readonly session: Session
  /** Closes the session when the lease ends, rather than keeping it. */
  readonly discard: Effect.Effect<void>
}

/** Whoever used a session last. It hears of the turns that the engine starts by itself. */
export interface Tenant {
  readonly name: string
  readonly onTurn: (turn: Stream.Stream<RunEvent>, lease: Lease) => Effect.Effect<void>
}

interface Entry {
  readonly runner: Runner
  readonly cwd: string
  readonly scope: Scope.CloseableScope
  readonly free: Effect.Latch
  sessionId: string | undefined
  session?: Session
  tenant?: Tenant
  /** For a process started ahead, the state of its start-up files at the time. */
  startedOn?: string | undefined
  leased: boolean
  discarded: boolean
  ownTurns: number
  usedAt: number
}

const AHEAD_FOR = Duration.minutes(2)
const BUSY_RECHECK = Duration.seconds(30)

/** Keeps sessions live between turns, and starts them ahead. A session is leased to one caller at a time. */
export const makePool = Effect.fnUntraced(function* (limits: Effect.Effect<PoolLimits>) {
  const poolScope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.parallel)
  const timers = yield* FiberMap.make<Entry>()
  const entries = new Set<Entry>()

  const isIdle = (entry: Entry) => !entry.leased && entry.ownTurns === 0
  const startupState = ({ runner, cwd }: Entry) => fingerprint(runner.startupFiles?.(cwd) ?? [])
  const take = (entry: Entry) => {
    entry.leased = true
    entry.free.unsafeClose()
  }

  // It stays listed while it closes, so that nobody resumes the session under a process that is still writing it.
  const close = (entry: Entry) =>
    Effect.suspend(() => {
      take(entry)
      entry.discarded = true
      return Scope.close(entry.scope, Exit.void)
    }).pipe(
      Effect.ensuring(Effect.sync(() => entries.delete(entry))),
      Effect.ensuring(entry.free.open),
      Effect.uninterruptible,
    )

  const expire = Effect.fnUntraced(function* (entry: Entry) {
    const { idle, backgroundHold } = yield* limits
    yield* Effect.sleep(entry.tenant ? idle : AHEAD_FOR)
    const untilQuiet = Effect.repeat(Effect.tap(entry.session?.busy ?? Effect.succeed(false), pauseIf), {
      while: Boolean,
    })
    yield* Effect.timeoutOption(untilQuiet, backgroundHold)
    if (isIdle(entry)) yield* close(entry)
  })
  const pauseIf = (busy: boolean) => (busy ? Effect.sleep(BUSY_RECHECK) : Effect.void)

  const rest = Effect.fnUntraced(function* (entry: Entry) {
    entry.usedAt = yield* Clock.currentTimeMillis
    if (!isIdle(entry)) return
    if (entry.discarded) take(entry)
    yield* FiberMap.run(timers, entry, entry.discarded ? close(entry) : Effect.interruptible(expire(entry)))
  })

  const release = (entry: Entry) =>
    Effect.suspend(() => {
      entry.leased = false
      entry.discarded ||= entry.session === undefined
      return Effect.zipRight(
        rest(entry),
        Effect.when(entry.free.open, () => !entry.leased),
      )
    })

  const leaseOf = (entry: Entry, session: Session): Lease => ({
    session: { ...session, run: (prompt, settings) => learnId(entry, session.run(prompt, settings)) },
    discard: Effect.sync(() => {
      entry.discarded = true
    }),
  })

  const learnId = (entry: Entry, turn: Stream.Stream<RunEvent>) =>
    Stream.map(turn, (event) => {
      if (event._tag !== "Action") entry.sessionId = event.sessionId ?? entry.sessionId
      return event
    })

  const open = Effect.fnUntraced(function* (entry: Entry, options: SessionOptions) {
    const session = yield* Scope.extend(entry.runner.open(options), entry.scope)
    entry.session = session
    const hear = (turn: Stream.Stream<RunEvent>) =>
      Effect.acquireUseRelease(
        Effect.sync(() => entry.ownTurns++),
        () => entry.tenant?.onTurn(turn, leaseOf(entry, session)) ?? Effect.void,
        () =>
          Effect.zipRight(
            Effect.sync(() => entry.ownTurns--),
            rest(entry),
          ),
      )
    yield* Effect.forkIn(Effect.interruptible(Stream.runForEach(session.unprompted, hear)), entry.scope)
    return session
  })

  const makeRoom = Effect.gen(function* () {
    const surplus = entries.size - (yield* limits).sessions
    if (surplus <= 0) return
    const idle = [...entries].filter(isIdle).sort((a, b) => a.usedAt - b.usedAt)
    const quiet = yield* Effect.filter(idle, (entry) => entry.session?.busy ?? Effect.succeed(false), { negate: true })
    for (const entry of quiet.slice(0, surplus).filter(isIdle)) {
      entry.discarded = true
      yield* rest(entry)
    }
  })

  const find = (runner: Runner, { cwd, resume, fork }: SessionOptions) =>
    [...entries].find((entry) =>
      entry.runner.id !== runner.id || fork
        ? false
        : resume === undefined
          ? entry.sessionId === undefined && entry.cwd === cwd && !entry.tenant && !entry.discarded
          : entry.sessionId === resume,
    )

  /** Takes the entry for a session, a new one if there is none. Nothing between the look and the taking yields. */
  const claim = Effect.fnUntraced(function* (runner: Runner, options: SessionOptions, tenant: Tenant | undefined) {
    const scope = yield* Scope.fork(poolScope, ExecutionStrategy.sequential)
    let found = find(runner, options)
    while (found?.leased) {
      yield* Effect.interruptible(found.free.await).pipe(Effect.onInterrupt(() => Scope.close(scope, Exit.void)))
      found = find(runner, options)
    }
    const entry: Entry = found ?? {
      ...{ runner, scope, cwd: options.cwd, sessionId: options.fork ? undefined : options.resume },
      ...{ free: Effect.unsafeMakeLatch(), leased: true, discarded: false, ownTurns: 0, usedAt: 0 },
    }
    take(entry)
    entries.add(entry)
    if (tenant) entry.tenant = tenant
    yield* found ? Effect.zipRight(Scope.close(scope, Exit.void), FiberMap.remove(timers, entry)) : makeRoom
    return entry
  })

  const fits = Effect.fnUntraced(function* (entry: Entry, session: Session, runner: Runner, options: SessionOptions) {
    if (entry.discarded || entry.runner !== runner || entry.cwd !== options.cwd) return false
    if (entry.startedOn !== undefined && entry.startedOn !== (yield* startupState(entry))) return false
    return yield* session.reusable(options.settings)
  })

  /** Waits until the session is free, and holds it for the scope. */
  const lease = Effect.fnUntraced(function* (runner: Runner, options: SessionOptions, tenant: Tenant) {
    for (;;) {
      const entry = yield* Effect.acquireRelease(claim(runner, options, tenant), (held) =>
        entries.has(held) ? release(held) : Effect.void,
      )
      if (!entry.session) return leaseOf(entry, yield* open(entry, options))
      const reuse = yield* fits(entry, entry.session, runner, options)
      entry.startedOn = undefined
      if (reuse) return leaseOf(entry, entry.session)
      yield* close(entry)
    }
  })

  /** Starts a session's process in the background, because a prompt is likely to come. */
  const startAhead = (runner: Runner, given: SessionOptions) =>
    Effect.acquireUseRelease(
      claim(runner, given, undefined),
      Effect.fnUntraced(function* (entry) {
        if (entry.session) return
        entry.startedOn = yield* startupState(entry)
        yield* open(entry, given)
      }),
      release,
    ).pipe(Effect.interruptible, Effect.forkIn(poolScope), Effect.asVoid)

  return {
    lease,
    startAhead,
    /** Closes the idle sessions that are chosen by their last tenant or their id, and counts them. */
    closeIdle: (
      chosen: (tenant: string | undefined, sessionId: string | undefined) => boolean,
    ): Effect.Effect<number> =>
      Effect.suspend(() => {
        const idle = [...entries].filter((entry) => isIdle(entry) && chosen(entry.tenant?.name, entry.sessionId))
        for (const entry of idle) take(entry)
        return Effect.as(Effect.forEach(idle, close, { concurrency: "unbounded" }), idle.length)
      }),
    /** Whether a process now holds this session for somebody. Nobody hears the turns of one started ahead. */
    isLive: (engine: string, sessionId: string) =>
      Effect.sync(() =>
        [...entries].some((entry) => entry.tenant && entry.runner.id === engine && entry.sessionId === sessionId),
      ),
    size: Effect.sync(() => entries.size),
  }
})
export type Pool = Effect.Effect.Success<ReturnType<typeof makePool>>
