import { randomUUID } from "node:crypto"
import {
  type Completed,
  eventsOf,
  failureOf,
  type Lease,
  type Pool,
  type RunEvent,
  type Tenant,
  Waitable,
} from "@untether/core"
import {
  type MachineConfig,
  type Methods,
  type SteerOutcome,
  type TURN_CALLS,
  type TurnRequest,
  UnknownTurn,
} from "@untether/machine"
import { Clock, Effect, Fiber, FiberSet, Stream } from "effect"
import { endStrays } from "../processes/strays.ts"
import type { Runners } from "../runners.ts"
import type { Archive } from "./archive.ts"
import { follow } from "./follow.ts"
import { Turn } from "./turn.ts"

/** A bridge that is listening has forgotten a turn well before this, so the usual turn is never written to disk. */
const ARCHIVE_AFTER = "1 second"
const STEER_CONFIRMED_WITHIN = "10 seconds"

export interface TurnsOptions {
  readonly runners: Runners
  readonly pool: Pool
  readonly config: Effect.Effect<MachineConfig>
  readonly mark: string
  readonly archive: Archive
}

/** The turns of a worker. They live in its scope, so no caller's leaving ends one. */
export const makeTurnTable = Effect.fnUntraced(function* ({ runners, pool, config, mark, archive }: TurnsOptions) {
  const fork = yield* FiberSet.makeRuntime()
  const background = <A>(work: Effect.Effect<A>) => fork(Effect.interruptible(work))
  const stored = yield* archive.load
  const turns = new Waitable(
    new Map(stored.map(({ id, cwd, unprompted, entries }) => [id, new Turn(id, cwd, unprompted, entries)])),
  )
  const archived = new Set(turns.value.keys())
  const steers = new Map<string, Fiber.Fiber<SteerOutcome>>()
  /** A sweep for what a stopped turn left running must not take the next turn's processes for those. */
  const afterSweeps = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const limits = { mark, silence: Effect.map(config, ({ silence }) => silence) }

  const all = () => [...turns.value.values()]
  const find = (turnId: string) =>
    Effect.suspend(() =>
      Effect.mapError(Effect.fromNullable(turns.value.get(turnId)), () => new UnknownTurn({ turnId })),
    )
  const enter = (turn: Turn) => turns.set(turns.value.set(turn.id, turn))

  const keep = Effect.fnUntraced(function* (turn: Turn) {
    const { id, cwd, unprompted, journal } = turn
    if (turns.value.get(id) !== turn || archived.has(id)) return
    archived.add(id)
    yield* archive.save({ id, cwd, unprompted, entries: journal.entries })
    if (!turns.value.has(id)) yield* archive.remove(id)
  }, Effect.uninterruptible)

  const sweep = Effect.fnUntraced(function* (turn: Turn, engine: string, startedAt: number) {
    if (!(yield* config).engines.find(({ id }) => id === engine)?.reapOrphans) return
    const working = all().flatMap(({ cwd, status }) => (status.value.begun && !status.value.ended ? cwd : []))
    yield* endStrays({ mark, directory: turn.cwd, startedAt, working })
  }, afterSweeps)

  /** However the work ends, the journal gets its `Completed`. Only the worker's own end leaves it without. */
  const conclude = Effect.fnUntraced(function* (
    turn: Turn,
    engine: string,
    work: Effect.Effect<Completed | undefined>,
  ) {
    const events = eventsOf(engine)
    const startedAt = yield* Clock.currentTimeMillis
    const identity = () => ({ sessionId: turn.sessionId, model: turn.model })
    const end = yield* Effect.catchAllCause(work, (cause) =>
      Effect.as(Effect.logError(cause), events.failed(failureOf(cause), identity())),
    )
    const { stopping, begun, limit } = turn.status.value
    turn.update({ session: undefined, prompt: undefined, ended: true })
    if (stopping && begun) background(sweep(turn, engine, startedAt))
    turn.journal.append(end ?? events.cancelled(identity()), limit)
    turns.touch()
    background(Effect.ensuring(Effect.sleep(ARCHIVE_AFTER), keep(turn)))
  })

  const tenantOf = (asked: Turn, { engine, cwd, tenant: name, context }: TurnRequest): Tenant => ({
    name,
    onTurn: (events: Stream.Stream<RunEvent>, lease: Lease) => {
      const { sessionId, model, level } = asked
      const turnId = randomUUID()
      const turn = new Turn(turnId, cwd, { turnId, context, sessionId, model, level })
      turn.level = level
      turn.update({ session: lease.session })
      enter(turn)
      // Not in the session's scope, whose closing must still leave the turn with an end.
      return Effect.asVoid(background(conclude(turn, engine, follow(turn, lease, events, limits))).await)
    },
  })

  const run = Effect.fnUntraced(function* (
    turn: Turn,
    request: TurnRequest,
    runner: Effect.Effect.Success<ReturnType<Runners["get"]>>,
  ) {
    const { cwd, resume, fork: copy, settings } = request
    const ready = Effect.gen(function* () {
      yield* afterSweeps(Effect.void)
      const lease = yield* pool.lease(runner, { cwd, resume, fork: copy, settings }, tenantOf(turn, request))
      yield* lease.session.expect(settings)
      turn.update({ session: lease.session })
      return { lease, prompt: yield* turn.status.until(({ prompt }) => prompt) }
    })
    const stopped = Effect.as(
      turn.status.until(({ stopping }) => stopping),
      undefined,
    )
    const given = yield* Effect.raceFirst(ready, stopped)
    if (!given || turn.status.value.stopping) return undefined
    const { lease, prompt } = given
    runners.noteSession(runner.id, lease.session)
    return yield* follow(turn, lease, lease.session.run(prompt, settings), {
      ...limits,
      maxCostUsd: settings.maxCostUsd,
    })
  }, Effect.scoped)

  const steer = Effect.fnUntraced(function* (turn: Turn, prompt: Parameters<Lease["session"]["steer"]>[0]) {
    // An engine can be steered only once it has begun the turn.
    const { session, stopping } = yield* turn.status.until((status) => (status.begun || status.ended) && status)
    if (!session || stopping) return "refused" as const
    const givenUp = Effect.zipRight(
      turn.status.until(({ ended }) => ended),
      Effect.sleep(STEER_CONFIRMED_WITHIN),
    )
    return yield* Effect.raceFirst(
      Effect.map(session.steer(prompt), (taken): SteerOutcome => (taken ? "taken" : "refused")),
      Effect.as(givenUp, "unconfirmed" as const),
    )
  })

  const methods: Methods<(typeof TURN_CALLS)[number]> = {
    OpenTurn: Effect.fnUntraced(function* (request) {
      const { turnId, engine, cwd, settings } = request
      const runner = yield* runners.get(engine)
      const known = turns.value.get(turnId)
      const turn = known ?? new Turn(turnId, cwd)
      if (!known) {
        turn.level = settings.level
        enter(turn)
        background(
          Effect.withSpan(conclude(turn, engine, run(turn, request, runner)), "worker.turn", {
            attributes: { turnId, engine },
            captureStackTrace: false,
          }),
        )
      }
      yield* turn.status.until(({ session, ended }) => session !== undefined || ended)
    }),
    StartTurn: ({ turnId, prompt }) =>
      Effect.map(find(turnId), (turn) => {
        if (!turn.status.value.ended && !turn.status.value.prompt) turn.update({ prompt })
      }),
    Events: ({ turnId, after }) => Stream.unwrap(Effect.map(find(turnId), ({ journal }) => journal.after(after))),
    Respond: Effect.fnUntraced(function* ({ turnId, requestId, reply }) {
      const turn = yield* find(turnId)
      if (turn.requests.get(requestId) === "plan" && reply._tag === "Approve") turn.level = reply.level ?? "edits"
      yield* turn.status.value.session?.respond(requestId, reply) ?? Effect.void
    }),
    Steer: Effect.fnUntraced(function* ({ turnId, steerId, prompt }) {
      const attempt = steers.get(steerId) ?? background(steer(yield* find(turnId), prompt))
      steers.set(steerId, attempt)
      return yield* Fiber.join(attempt)
    }),
    Stop: ({ turnId }) => Effect.sync(() => turns.value.get(turnId)?.stop()),
    Forget: Effect.fnUntraced(function* ({ ids }) {
      for (const id of ids) {
        turns.value.get(id)?.stop()
        turns.value.delete(id)
        steers.delete(id)
      }
      turns.touch()
      yield* Effect.forEach(
        ids.filter((id) => archived.delete(id)),
        archive.remove,
      )
    }),
  }

  const watch = Stream.suspend(() => {
    const told = new WeakSet<Turn>()
    const next = turns.until(() => all().find((turn) => turn.unprompted && !told.has(turn)))
    return Stream.mapConcat(Stream.repeatEffect(next), (turn) => {
      told.add(turn)
      return turn.unprompted ? [turn.unprompted] : []
    })
  })

  return {
    methods,
    watch,
    ids: Effect.sync(() => all().flatMap(({ id, unprompted }) => (unprompted ? [] : id))),
    /** How many turns are open or under way. */
    active: Effect.sync(() => all().filter(({ status }) => !status.value.ended).length),
    /** Waits until what stopped turns left running has been ended. */
    swept: afterSweeps(Effect.void),
  }
})
