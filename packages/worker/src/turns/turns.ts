import { randomUUID } from "node:crypto"
import {
  type Completed,
  engineError,
  eventsOf,
  failureOf,
  type Lease,
  makeFork,
  type Pool,
  type Prompt,
  type RunEvent,
  type Runner,
  statIfThere,
  type Tenant,
  Waitable,
} from "@untether/core"
import {
  type MachineConfig,
  type Methods,
  type TURN_CALLS,
  type TurnRequest,
  UnknownTurn,
  type WorkspaceMethods,
} from "@untether/machine"
import { Clock, Effect, Fiber, Stream } from "effect"
import type { Announced, Desk } from "../desk/desk.ts"
import { drive, type TerminalSession } from "../desk/drive.ts"
import type { Jobs } from "../jobs/jobs.ts"
import { engineMark } from "../processes/marks.ts"
import { endStrays } from "../processes/strays.ts"
import type { Runners } from "../runners.ts"
import { noDirectory } from "../workspace/git.ts"
import type { TurnSnapshotter } from "../workspace/snapshots/snapshots.ts"
import type { Archive } from "./archive.ts"
import { makeEnds } from "./ends.ts"
import { follow, type Limits } from "./follow.ts"
import { makeSender } from "./sender.ts"
import { guardStart } from "./start.ts"
import { makeSteers } from "./steers.ts"
import { Turn } from "./turn.ts"

/** A bridge that is listening has forgotten a turn well before this, so the usual turn is never written to disk. */
const ARCHIVE_AFTER = "1 second"

export interface TurnsOptions {
  readonly runners: Runners
  readonly pool: Pool
  readonly config: Effect.Effect<MachineConfig>
  readonly mark: string
  readonly jobs: Jobs
  readonly desk: Desk
  readonly archive: Archive
  readonly snapshots: TurnSnapshotter
  readonly directoryFor: WorkspaceMethods["DirectoryFor"]
  readonly stayAwake: Limits["stayAwake"]
}

/** The turns of a worker. They live in its scope, so no caller's leaving ends one. */
export const makeTurnTable = Effect.fnUntraced(function* (options: TurnsOptions) {
  const { runners, pool, config, mark, jobs, desk, archive, snapshots, stayAwake } = options
  const background = yield* makeFork()
  const turns = new Waitable(new Map<string, Turn>())
  const archived = new Set<string>()
  const steers = makeSteers(background)
  const ends = makeEnds(snapshots.atEnd, background)
  /** A sweep for what a stopped turn left running must not take the next turn's processes for those. */
  const afterSweeps = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const limits = {
    mark,
    stayAwake,
    beforeStop: jobs.turnStopping,
    silence: Effect.map(config, ({ silence }) => silence),
  }

  const all = () => [...turns.value.values()]
  const find = (turnId: string) =>
    Effect.suspend(() =>
      Effect.mapError(Effect.fromNullable(turns.value.get(turnId)), () => new UnknownTurn({ turnId })),
    )
  const enter = (turn: Turn) => {
    if (!turn.status.value.ended) ends.watch(turn)
    turns.set(turns.value.set(turn.id, turn))
  }

  const keep = Effect.fnUntraced(function* (turn: Turn) {
    const { id, cwd, unprompted, journal } = turn
    if (turns.value.get(id) !== turn || archived.has(id)) return
    archived.add(id)
    yield* archive.save({
      id,
      cwd,
      unprompted,
      entries: journal.entries,
      steers: steers.into(id),
      end: ends.recordedOf(id),
    })
    if (!turns.value.has(id)) yield* archive.remove(id)
  }, Effect.uninterruptible)

  const readArchive = Effect.map(archive.load, (stored) => {
    for (const { id, cwd, unprompted, entries, steers: outcomes, end } of stored) {
      if (turns.value.has(id)) continue
      archived.add(id)
      steers.restore(id, outcomes)
      if (end) ends.restore(id, end)
      const turn = new Turn(id, cwd, unprompted, entries)
      turn.update({ start: { before: end?.before } })
      enter(turn)
    }
  })

  const sweep = Effect.fnUntraced(function* (turn: Turn, engine: string, startedAt: number) {
    if (!(yield* config).engines.find(({ id }) => id === engine)?.reapOrphans) return
    const working = all().flatMap(({ cwd, status }) => (status.value.begun && !status.value.ended ? cwd : []))
    yield* endStrays({ mark: `${engineMark(mark, engine)}/`, directory: turn.cwd, startedAt, working, kept: jobs.kept })
  }, afterSweeps)

  /** However the work ends, the journal gets its `Completed`. Only the worker's own end leaves it without. */
  const conclude = Effect.fnUntraced(function* (
    turn: Turn,
    { engine, tenant }: Pick<TurnRequest, "engine" | "tenant">,
    work: Effect.Effect<Completed | undefined>,
  ) {
    const events = eventsOf(engine)
    const startedAt = yield* Clock.currentTimeMillis
    const lookForJobs = turn.atDesk
      ? undefined
      : jobs.turnBegan({
          ...{ id: turn.id, mark: `${engineMark(mark, engine)}/`, tenant, engine, cwd: turn.cwd },
          sessionId: () => turn.sessionId,
          startedAt,
        })
    const identity = () => ({ sessionId: turn.sessionId, model: turn.model })
    const end = yield* Effect.catchAllCause(work, (cause) =>
      Effect.as(Effect.logError(cause), events.failed(failureOf(cause), identity())),
    )
    const { stopping, begun, limit, start = {} } = turn.status.value
    turn.update({ session: undefined, prompt: undefined, start, ended: true })
    lookForJobs?.(yield* Clock.currentTimeMillis, turn.worked)
    if (stopping && begun && !turn.atDesk) background(sweep(turn, engine, startedAt))
    turn.journal.append(end ?? events.cancelled(identity()), limit)
    turns.touch()
    background(Effect.ensuring(Effect.zipRight(Effect.sleep(ARCHIVE_AFTER), Effect.exit(ends.of(turn.id))), keep(turn)))
  })

  const tenantOf = (asked: Turn, { engine, cwd, tenant: name, context }: TurnRequest): Tenant => {
    let previous = asked
    const onTurn = (events: Stream.Stream<RunEvent>, lease: Lease) => {
      const { sessionId, model, level } = previous
      const turnId = randomUUID()
      const turn = Object.assign(new Turn(turnId, cwd, { turnId, context, sessionId, model, level }), {
        sessionId,
        model,
        level,
      })
      previous = turn
      turn.update({ session: lease.session })
      enter(turn)
      // Not in the session's scope, whose closing must still leave the turn with an end.
      return Effect.asVoid(
        background(conclude(turn, { engine, tenant: name }, follow(turn, lease, events, limits))).await,
      )
    }
    return { name, onTurn }
  }

  /** Forgetting a turn must not interrupt a terminal, whose work is the person's own. */
  const followAtDesk = (
    turn: Turn,
    { interrupt }: TerminalSession,
    events: Stream.Stream<RunEvent>,
    maxCostUsd?: number,
  ) => {
    const session = { interrupt: Effect.asVoid(Effect.when(interrupt, () => turns.value.has(turn.id))) }
    return follow(turn, { session, discard: Effect.void }, events, {
      ...limits,
      maxCostUsd,
      beforeStop: () => Effect.void,
    })
  }

  desk.listen({
    onWork: ends.noteWork,
    onTurn: ({ seat, view, ...told }: Announced) => {
      const { engine, terminal } = seat
      const turnId = randomUUID()
      const unprompted = { turnId, context: "", level: "ask", sessionId: terminal.sessionId } as const
      const turn = Object.assign(new Turn(turnId, told.cwd, { ...unprompted, desk: { engine, ...told } }), {
        atDesk: true,
      })
      const session = drive(seat, view)
      turn.update({ session })
      enter(turn)
      const letGo = Effect.sync(() => seat.drop(view, seat.events.cancelled()))
      background(
        conclude(turn, { engine, tenant: "" }, Effect.ensuring(followAtDesk(turn, session, view.events), letGo)),
      )
    },
  })

  /** Gets a turn its session, in a terminal if one has it open, and gives the way to run it. */
  const sessionFor = Effect.fnUntraced(function* (turn: Turn, request: TurnRequest, runner: Runner) {
    const { cwd, resume, fork: copy, settings } = request
    const { maxCostUsd } = settings
    const terminal = yield* desk.lease(request, runner)
    if (terminal) {
      turn.atDesk = true
      turn.update({ session: terminal })
      return { session: {}, start: (prompt: Prompt) => followAtDesk(turn, terminal, terminal.run(prompt), maxCostUsd) }
    }
    // An engine whose server runs elsewhere would not notice.
    if (!(yield* statIfThere(cwd))?.isDirectory()) return yield* engineError(noDirectory(cwd).message)
    yield* afterSweeps(Effect.void)
    const lease = yield* pool.lease(runner, { cwd, resume, fork: copy, settings }, tenantOf(turn, request))
    yield* Effect.tapError(desk.checkUnshared(request, runner, lease.fresh), () => lease.discard)
    yield* lease.session.expect(settings)
    turn.update({ session: lease.session })
    const start = (prompt: Prompt) => {
      runners.noteSession(runner.id, lease.session)
      return follow(turn, lease, lease.session.run(prompt, settings), { ...limits, maxCostUsd })
    }
    return { session: lease.session, start }
  })

  const run = (turn: Turn, request: TurnRequest, runner: Runner) =>
    Effect.gen(function* () {
      const ready = Effect.gen(function* () {
        const { session, start } = yield* sessionFor(turn, request, runner)
        const prompt = yield* request.snapshots
          ? guardStart(turn, session, request, snapshots.atStart(turn.cwd))
          : turn.prompt
        return { start, prompt }
      })
      const stopped = Effect.as(
        turn.status.until(({ stopping }) => stopping),
        undefined,
      )
      const given = yield* Effect.raceFirst(ready, stopped)
      if (!given || turn.status.value.stopping) return undefined
      return yield* given.start(given.prompt)
    }).pipe(
      Effect.scoped,
      Effect.catchAll((refusal) => Effect.succeed(eventsOf(request.engine).failed(refusal))),
    )

  const open = (request: TurnRequest, runner: Runner) => {
    const { turnId, engine, cwd, settings } = request
    const turn = Object.assign(new Turn(turnId, cwd), { level: settings.level })
    const span = { attributes: { turnId, engine }, captureStackTrace: false }
    enter(turn)
    if (request.snapshots) background(snapshots.ahead(cwd))
    background(Effect.withSpan(conclude(turn, request, run(turn, request, runner)), "worker.turn", span))
    return turn
  }

  const sender = makeSender({
    ...{ archive, directoryFor: options.directoryFor },
    find: (turnId) => turns.value.get(turnId),
    prepare: (request) => Effect.map(runners.get(request.engine), (runner) => () => open(request, runner)),
  })

  const methods: Methods<(typeof TURN_CALLS)[number]> = {
    OpenTurn: Effect.fnUntraced(function* (request) {
      const known = () => turns.value.get(request.turnId)
      // Looked for again, since a repeat may have come while the engine was being set up.
      const turn =
        known() ?? (yield* Effect.map(runners.get(request.engine), (runner) => known() ?? open(request, runner)))
      yield* turn.status.until(({ session, ended }) => session !== undefined || ended)
    }),
    SendTurn: sender.send,
    StartTurn: ({ turnId, prompt }) => Effect.map(find(turnId), (turn) => turn.give(prompt)),
    Events: ({ turnId, after, draftGap }) =>
      Stream.unwrap(Effect.map(find(turnId), ({ journal }) => journal.after(after, draftGap))),
    Respond: Effect.fnUntraced(function* ({ turnId, requestId, reply }) {
      const turn = yield* find(turnId)
      const { session } = turn.status.value
      if (!session) return
      // The first reply is the one that counts, and it is sent even if its caller goes.
      if (turn.takeRequest(requestId) === "plan" && reply._tag === "Approve") turn.level = reply.level ?? "edits"
      yield* Fiber.await(background(session.respond(requestId, reply)))
    }),
    Steer: ({ turnId, steerId, prompt }) =>
      Effect.suspend(
        () => steers.outcome(steerId) ?? Effect.flatMap(find(turnId), (turn) => steers.attempt(steerId, turn, prompt)),
      ),
    SetLevel: Effect.fnUntraced(function* ({ turnId, ...wanted }) {
      const turn = yield* find(turnId)
      // A turn applies the settings that it was opened with as it begins, which would undo an earlier change.
      const { session } = yield* turn.status.until((status) => (status.begun || status.ended) && status)
      const taken = !session || (yield* Fiber.join(background(session.setLevel(wanted))))
      if (taken && session) turn.level = wanted.level
      return taken
    }),
    StartOfTurn: ({ turnId, soFar }) =>
      Effect.flatMap(find(turnId), ({ status }) => status.until(({ start }) => start ?? (soFar && {}))),
    EndOfTurn: ({ turnId }) => ends.of(turnId),
    Stop: ({ turnId }) => Effect.sync(() => sender.stop(turnId)),
    Forget: Effect.fnUntraced(function* ({ ids }) {
      for (const id of ids) {
        const turn = turns.value.get(id)
        turns.value.delete(id)
        turn?.stop()
        steers.forget(id)
        ends.forget(id)
      }
      turns.touch()
      yield* Effect.forEach(
        ids.filter((id) => archived.delete(id)),
        archive.remove,
      )
      yield* Effect.forEach(ids, archive.untake)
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
    /** Takes up the turns that other workers have left. */
    readArchive,
    /** The ids of all that are not forgotten yet. */
    held: Effect.sync(() => [...turns.value.keys()]),
    allForgotten: Effect.asVoid(turns.until(({ size }) => size === 0)),
    /** How many turns are open, under way, or waiting for their last snapshot. */
    active: Effect.sync(ends.unrecorded),
    /** Waits until what stopped turns left running has been ended. */
    swept: afterSweeps(Effect.void),
  }
})
