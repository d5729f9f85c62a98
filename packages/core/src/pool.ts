import { Duration, Effect, ExecutionStrategy, Exit, FiberMap, identity, Schedule, Schema, Scope, Stream } from "effect"
import { coalesce } from "./coalesce.ts"
import { fingerprint, realLocation } from "./disk.ts"
import type { RunEvent } from "./events.ts"
import { isInside } from "./paths.ts"
import type { Runner, Session, SessionOptions } from "./runner.ts"

export interface PoolLimits {
  /** How long a session's process outlives its last turn. */
  readonly idle: Duration.DurationInput
  /** How much longer background work may keep it. */
  readonly backgroundHold: Duration.DurationInput
  /** Past this many sessions, those idle for longest are closed. One that is at work never is. */
  readonly sessions: number
}

export interface Lease {
  readonly session: Session
  /** Closes the session when the lease ends, rather than keeping it. */
  readonly discard: Effect.Effect<void>
  /** Its process has run no turn yet. */
  readonly fresh: boolean
}

/** The last user of a session, who is given the turns that the engine starts by itself. */
export interface Tenant {
  readonly name: string
  readonly onTurn: (turn: Stream.Stream<RunEvent>, lease: Lease) => Effect.Effect<void>
}

/** `relaunch`: the session goes on in a new process. */
export const CloseReason = Schema.Literal("idle", "limit", "memory", "asked", "relaunch", "upgrade", "folder-removed")
export type CloseReason = typeof CloseReason.Type

export interface PooledSession {
  readonly engine: string
  readonly sessionId: string | undefined
}

/** Speaks for what a session has left running that its engine does not know of, or does not know to be wanted. */
export interface PoolGuard {
  /** It counts as having background work. */
  readonly isBusy: (session: PooledSession) => Effect.Effect<boolean>
  /** It stays open for as long as it can be used, however idle it is and whoever asks for it to close. */
  readonly isNeeded: (session: PooledSession) => Effect.Effect<boolean>
  readonly beforeClose: (session: PooledSession, reason: CloseReason) => Effect.Effect<void>
}

const NO_GUARD: PoolGuard = {
  isBusy: () => Effect.succeed(false),
  isNeeded: () => Effect.succeed(false),
  beforeClose: () => Effect.void,
}

interface Entry {
  readonly runner: Runner
  readonly cwd: string
  /** Open while the entry is not held, and after it has closed. */
  readonly free: Effect.Latch
  /** Counts what holds the entry: a lease, an unprompted turn, or its own closing. */
  holds: number
  /** It is to be closed as soon as nothing holds it. */
  discarded: boolean
  /** Its tenant has let go of it, and it is open only because it is needed. It may start no turn. */
  muted?: boolean
  usedAt: number
  hasRun?: boolean
  sessionId: string | undefined
  scope?: Scope.CloseableScope
  session?: Session
  tenant?: Tenant
  /** For a process started ahead, the state of its start-up files at the time. */
  startupFingerprint?: string | undefined
}

const UNUSED_IDLE_TIME = Duration.minutes(2)
const BUSY_RECHECK = Duration.seconds(30)

const newEntry = (runner: Runner, { cwd, resume, fork }: SessionOptions): Entry => ({
  runner,
  cwd,
  free: Effect.unsafeMakeLatch(),
  holds: 0,
  discarded: false,
  usedAt: 0,
  sessionId: fork ? undefined : resume,
})

const isIdle = (entry: Entry) => entry.holds === 0
const pooled = ({ runner, sessionId }: Entry): PooledSession => ({ engine: runner.id, sessionId })
const startupState = ({ runner, cwd }: Entry) => fingerprint(runner.startupFiles?.(cwd) ?? [])

const hold = (entry: Entry) => {
  entry.holds++
  entry.free.unsafeClose()
}

/** Whether this is the session that is asked for or, for a new one, a process that was started ahead for it. */
const matches = (entry: Entry, runner: Runner, { cwd, resume, fork }: SessionOptions) => {
  if (entry.runner.id !== runner.id || fork) return false
  if (resume !== undefined) return entry.sessionId === resume
  return entry.sessionId === undefined && entry.cwd === cwd && !entry.tenant && !entry.discarded
}

/** Its live session, if that can still serve these options. */
const reusable = Effect.fnUntraced(function* (entry: Entry, runner: Runner, { cwd, settings }: SessionOptions) {
  const { session, startupFingerprint } = entry
  entry.startupFingerprint = undefined
  if (!session || entry.discarded || entry.runner !== runner || entry.cwd !== cwd) return undefined
  if (startupFingerprint !== undefined && startupFingerprint !== (yield* startupState(entry))) return undefined
  return (yield* session.reusable(settings)) ? session : undefined
})

/** An engine that is still starting its turn misses an interrupt, so it is repeated. */
const cutShort = (session: Session, turn: Stream.Stream<RunEvent>) =>
  Effect.raceFirst(
    Stream.runDrain(turn),
    Effect.asVoid(Effect.repeat(session.interrupt, Schedule.spaced("100 millis"))),
  )

const leaseOf = (entry: Entry, session: Session): Lease => {
  const learnId = (event: RunEvent) => {
    if (event._tag !== "Action") Object.assign(entry, { hasRun: true, sessionId: event.sessionId ?? entry.sessionId })
    return event
  }
  return {
    fresh: !entry.hasRun,
    session: { ...session, run: (prompt, settings) => Stream.map(session.run(prompt, settings), learnId) },
    discard: Effect.sync(() => {
      entry.discarded = true
    }),
  }
}

/** Keeps sessions live between turns, and starts them ahead. A session is leased to one caller at a time. */
export const makePool = Effect.fnUntraced(function* (limits: Effect.Effect<PoolLimits>, guard: PoolGuard = NO_GUARD) {
  const poolScope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.parallel)
  const clock = yield* Effect.clock
  const timers = yield* FiberMap.make<Entry>()
  const entries = new Set<Entry>()

  const isNeeded = (entry: Entry) => guard.isNeeded(pooled(entry))
  const isBusy = (entry: Entry) =>
    Effect.exists(
      [entry.session?.busy ?? Effect.succeed(false), guard.isBusy(pooled(entry)), isNeeded(entry)],
      identity,
    )

  // An entry stays listed while it closes, so that nobody resumes the session under a process that is still writing it.
  const close = (entry: Entry, reason: CloseReason) =>
    FiberMap.remove(timers, entry).pipe(
      Effect.zipRight(guard.beforeClose(pooled(entry), reason)),
      Effect.zipRight(entry.scope ? Scope.close(entry.scope, Exit.void) : Effect.void),
      Effect.ensuring(Effect.sync(() => entries.delete(entry))),
      Effect.ensuring(entry.free.open),
    )

  /** Closes the idle ones among these entries, and returns them. No caller can interrupt the closing. */
  const closeInBackground = (chosen: ReadonlyArray<Entry>, reason: CloseReason) =>
    Effect.suspend(() => {
      const idle = chosen.filter(isIdle)
      for (const entry of idle) {
        entry.discarded = true
        hold(entry)
      }
      return Effect.forEach(idle, (entry) => Effect.as(Effect.forkIn(close(entry, reason), poolScope), entry))
    }).pipe(Effect.uninterruptible)

  const expire = Effect.fnUntraced(function* (entry: Entry) {
    const { idle, backgroundHold } = yield* limits
    yield* Effect.sleep(entry.tenant ? idle : UNUSED_IDLE_TIME)
    const whileTrue = (ask: Effect.Effect<boolean>) =>
      Effect.repeat(ask, { while: Boolean, schedule: Schedule.spaced(BUSY_RECHECK) })
    yield* Effect.timeoutOption(whileTrue(isBusy(entry)), backgroundHold)
    yield* whileTrue(isNeeded(entry))
    yield* closeInBackground([entry], "idle")
  }, Effect.interruptible)

  const makeRoom = Effect.gen(function* () {
    const { sessions } = yield* limits
    const surplus = () => Math.max(0, [...entries].filter(({ discarded }) => !discarded).length - sessions)
    if (surplus() === 0) return
    const oldestFirst = [...entries].filter(isIdle).sort((a, b) => a.usedAt - b.usedAt)
    const quiet = yield* Effect.filter(oldestFirst, isBusy, { negate: true, concurrency: "unbounded" })
    // Counted again, since another caller may have made room meanwhile.
    yield* closeInBackground(quiet.filter(isIdle).slice(0, surplus()), "limit")
  })

  const makeRoomLater = Effect.forkIn(Effect.interruptible(coalesce(makeRoom)), poolScope)

  const release = Effect.fnUntraced(function* (entry: Entry) {
    entry.holds--
    entry.usedAt = clock.unsafeCurrentTimeMillis()
    if (!isIdle(entry)) return
    if (entry.discarded || !entry.session) return yield* Effect.asVoid(closeInBackground([entry], "relaunch"))
    entry.free.unsafeOpen()
    yield* FiberMap.run(timers, entry, expire(entry))
    // A turn's answer waits for its lease to end, and the guard may be in the middle of a search of all processes.
    yield* makeRoomLater
  })

  const open = Effect.fnUntraced(function* (entry: Entry, options: SessionOptions) {
    entry.scope = yield* Scope.fork(poolScope, ExecutionStrategy.sequential)
    const session = yield* Scope.extend(entry.runner.open(options), entry.scope)
    const onUnprompted = (turn: Stream.Stream<RunEvent>) =>
      Effect.acquireUseRelease(
        Effect.sync(() => hold(entry)),
        () =>
          (entry.muted ? cutShort(session, turn) : entry.tenant?.onTurn(turn, leaseOf(entry, session))) ?? Effect.void,
        () => release(entry),
      )
    yield* Effect.forkIn(Effect.interruptible(Stream.runForEach(session.unprompted, onUnprompted)), entry.scope)
    entry.session = session
    return session
  })

  /** Waits for a session's entry to be idle, or makes one, and holds it. Nothing yields between the check and the hold. */
  const claim = Effect.fnUntraced(function* (runner: Runner, options: SessionOptions, tenant?: Tenant) {
    const find = () => [...entries].find((entry) => matches(entry, runner, options))
    let found = find()
    for (; found && !isIdle(found); found = find()) yield* Effect.interruptible(found.free.await)
    const entry = found ?? newEntry(runner, options)
    hold(entry)
    entries.add(entry)
    if (tenant) Object.assign(entry, { tenant, muted: false })
    yield* found ? FiberMap.remove(timers, entry) : makeRoom
    return entry
  })

  /** Waits until the session is free, and holds it for the scope. */
  const lease = Effect.fnUntraced(function* (runner: Runner, options: SessionOptions, tenant: Tenant) {
    for (;;) {
      const entry = yield* claim(runner, options, tenant)
      const ready = entry.scope ? reusable(entry, runner, options) : open(entry, options)
      const session = yield* Effect.onError(Effect.interruptible(ready), () => release(entry))
      if (session) {
        yield* Effect.addFinalizer(() => release(entry))
        return leaseOf(entry, session)
      }
      entry.discarded = true
      yield* release(entry)
      yield* Effect.interruptible(entry.free.await)
    }
  }, Effect.uninterruptible)

  /** Starts a session's process in the background, because a prompt is likely to come. */
  const startAhead = (runner: Runner, options: SessionOptions) =>
    Effect.acquireUseRelease(
      claim(runner, options),
      Effect.fnUntraced(function* (entry) {
        if (entry.scope) return
        entry.startupFingerprint = yield* startupState(entry)
        yield* open(entry, options)
      }),
      release,
    ).pipe(Effect.interruptible, Effect.forkIn(poolScope), Effect.asVoid)

  const closeAndCount = Effect.fnUntraced(function* (chosen: ReadonlyArray<Entry>, reason: CloseReason) {
    const closing = yield* closeInBackground(chosen, reason)
    for (const { free } of closing) yield* free.await
    return closing.length
  })

  return {
    lease,
    startAhead,
    /** Closes the idle sessions that are chosen by their last tenant or their id, and counts them. */
    closeIdle: Effect.fnUntraced(function* (
      chosen: (tenant?: string, sessionId?: string) => boolean,
      { reason = "asked", evenIfNeeded }: { readonly reason?: CloseReason; readonly evenIfNeeded?: boolean } = {},
    ) {
      const matching = [...entries].filter(({ tenant, sessionId }) => chosen(tenant?.name, sessionId))
      const needed = evenIfNeeded ? [] : yield* Effect.filter(matching, isNeeded)
      if (reason === "asked") for (const entry of needed.filter(isIdle)) entry.muted = true
      return yield* closeAndCount(
        matching.filter((entry) => !needed.includes(entry)),
        reason,
      )
    }),
    /** Closes the idle sessions that run in a folder, given by its real path, or below it. */
    closeIdleIn: (folder: string) =>
      Effect.flatMap(
        Effect.filter([...entries], ({ cwd }) => Effect.map(realLocation(cwd), (real) => isInside(folder, real))),
        (inside) => closeAndCount(inside, "folder-removed"),
      ),
    /** Closes the idle sessions that have no background work. */
    closeQuiet: Effect.suspend(() =>
      Effect.flatMap(Effect.filter([...entries], isBusy, { negate: true }), (quiet) => closeAndCount(quiet, "upgrade")),
    ),
    /** Whether any session has background work. */
    busy: Effect.suspend(() => Effect.exists([...entries], isBusy)),
    /** Whether a process now holds this session for somebody. One that was only started ahead does not count. */
    isLive: (engine: string, sessionId: string) =>
      Effect.sync(() =>
        [...entries].some((entry) => entry.tenant && entry.runner.id === engine && entry.sessionId === sessionId),
      ),
    size: Effect.sync(() => entries.size),
  }
})
export type Pool = Effect.Effect.Success<ReturnType<typeof makePool>>
