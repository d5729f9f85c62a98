import { Database, type MachineHandle, Machines, type Run, Runs, titleOf } from "@untether/bridge/api"
import { gist } from "@untether/chat"
import { makeLocks } from "@untether/core"
import type { FallibleMethods } from "@untether/machine"
import { Effect, FiberMap, FiberSet } from "effect"
import { endingOn, snapshotFacts } from "./ending.ts"
import { records, type TurnRecord } from "./records.ts"
import { rememberPrompt } from "./since.ts"

const UNPROMPTED = "The agent began it by itself, so no snapshot was taken first."
const AT_DESK = "It was begun in a terminal, so no snapshot was taken first."

const hasBegun = ({ status }: Run) => status.startedAt !== undefined
const mayHaveWritten = (run: Run) => hasBegun(run) && run.activity.count > 0

const blank = ({ job }: Run): TurnRecord => ({
  id: job.id,
  title: gist(titleOf(job), 48),
  machine: job.machine,
  engine: job.engine,
  promptId: job.replyTo,
})

const turnIdsOf = ({ status: { earlier = [], turn } }: Run, { steers }: TurnRecord) =>
  (turn?.sent === undefined ? earlier : [...earlier, turn.id]).slice(steers)

/** Records the snapshots around each turn, and whether another run could have changed the same files. */
export const makeTracker = Effect.gen(function* () {
  const database = yield* Database
  const { transaction, unflushed } = database
  const machines = yield* Machines
  const runs = yield* Runs
  const { turns, latest, unsettled } = yield* records
  const opening = yield* FiberMap.make<string>()
  const fork = yield* FiberSet.makeRuntime()
  const locks = makeLocks()
  /** Only of a run that this process has followed from its start is it certain that no tool was missed. */
  const followed = new WeakSet<Run>()

  /** Only runs on one machine can change each other's files. */
  const besides = (run: Run) => runs.all().filter(({ job }) => job.machine === run.job.machine)

  /** The first snapshot that any of a running turn's tries has, or why it has none. Nothing if none has written. */
  const startOf = Effect.fnUntraced(function* (run: Run, turn: TurnRecord, machine: FallibleMethods, soFar: boolean) {
    for (const turnId of turnIdsOf(run, turn)) {
      const { before } = yield* machine.StartOfTurn({ turnId, soFar })
      if (before) return snapshotFacts("before", before)
    }
  })

  /** Stores the first snapshot as soon as there is one, so that even a turn whose worker dies has a diff. */
  const storeStart = Effect.fnUntraced(function* (run: Run, turn: TurnRecord) {
    const { chat } = run.job.place.at
    for (let asked = 0; ; ) {
      yield* run.until(({ promptAccepted }) => promptAccepted && turnIdsOf(run, turn).length > asked)
      asked = turnIdsOf(run, turn).length
      const start = yield* startOf(run, turn, machines.on(run.job).patient.calls, false)
      if (start) return yield* unflushed(turns.set(chat, turn.id, { ...turn, ...start }))
    }
  })

  const open = Effect.fnUntraced(function* (run: Run) {
    const turn = { ...blank(run), steers: run.status.earlier?.length }
    followed.add(run)
    yield* unflushed(turns.set(run.job.place.at.chat, turn.id, turn))
    yield* Effect.ignore(storeStart(run, turn)).pipe(
      Effect.catchAllDefect(Effect.logError),
      Effect.interruptible,
      FiberMap.run(opening, turn.id),
    )
  })

  const storeEnd = Effect.fnUntraced(function* (chat: string, id: string) {
    const { others = [], turnIds } = (yield* unsettled.get(chat, id)) ?? {}
    if (!turnIds) return
    const known = yield* turns.get(chat, id)
    const end = known && (yield* endingOn(machines.on(known))(known, turnIds, others))
    yield* Effect.gen(function* () {
      const turn = yield* turns.get(chat, id)
      if (turn) yield* turns.set(chat, id, { ...turn, ...end })
      yield* unsettled.remove(chat, id)
    }).pipe(transaction)
  }, Effect.catchAllDefect(Effect.logError))

  const settle = (chat: string, id: string) =>
    Effect.sync(() => fork(Effect.interruptible(locks(id)(storeEnd(chat, id)))))

  /** Waits until an ended turn's second snapshot is stored, even one that the last bridge was waiting for. */
  const settled = (chat: string, id: string) => Effect.flatMap(settle(chat, id), (fiber) => Effect.asVoid(fiber.await))

  /** Stores that a run, which is ending, may have written beside those that have been prepared. */
  const warnOthers = Effect.fnUntraced(function* (run: Run) {
    for (const { job, state } of besides(run)) {
      const { chat } = job.place.at
      if (state === "queued" || !(yield* turns.get(chat, job.id))) continue
      const { others = [] } = (yield* unsettled.get(chat, job.id)) ?? {}
      yield* unsettled.set(chat, job.id, { others: [...new Set([...others, run.job.directory])] })
    }
  })

  const storeClose = Effect.fnUntraced(function* (run: Run) {
    const { id, place } = run.job
    const { chat, topic = "" } = place.at
    yield* Effect.provideService(rememberPrompt(run), Database, database)
    if (mayHaveWritten(run)) yield* warnOthers(run)
    const unprompted =
      run.unprompted && run.activity.count > 0
        ? { ...blank(run), missingReason: run.status.atDesk ? AT_DESK : UNPROMPTED }
        : undefined
    const turn = hasBegun(run) ? ((yield* turns.get(chat, id)) ?? unprompted) : undefined
    // After a crash, a run may be closed a second time.
    if (turn?.origin) return turn
    const { others = [] } = (yield* unsettled.take(chat, id)) ?? {}
    if (!turn) return yield* Effect.as(turns.remove(chat, id), undefined)

    const usedNoTool = followed.has(run) && run.activity.count === 0
    const closed: TurnRecord = {
      ...turn,
      sessionId: run.status.sessionId,
      origin: run.origin,
      previous: yield* latest.get(chat, topic),
      usedNoTool,
      after: usedNoTool ? turn.before : undefined,
    }
    yield* turns.set(chat, id, closed)
    yield* latest.set(chat, topic, id)
    const working = besides(run).flatMap((other) => (mayHaveWritten(other) ? other.job.directory : []))
    if (turn.missingReason === undefined && !usedNoTool)
      yield* unsettled.set(chat, id, { others: [...others, ...working], turnIds: turnIdsOf(run, turn) })
    return closed
  }, unflushed)

  return {
    open,
    /** Makes a run its scope's last turn. Its second snapshot is stored in the background. */
    close: (run: Run) =>
      FiberMap.remove(opening, run.job.id).pipe(
        Effect.zipRight(storeClose(run)),
        Effect.tap(() => settle(run.job.place.at.chat, run.job.id)),
      ),
    /** A running turn with its first snapshot, which may not be stored yet. */
    started: Effect.fnUntraced(function* (turn: TurnRecord) {
      const run = runs.get(turn.id)
      if (!run || turn.before || turn.missingReason !== undefined) return turn
      const start = yield* Effect.orElseSucceed(startOf(run, turn, machines.on(turn).calls, true), () => ({}))
      return { ...turn, ...(start ?? { usedNoTool: true }) }
    }),
    settled,
    /** Takes up what the last bridge left unsettled, while the worker still knows it. */
    settleAll: Effect.fnUntraced(function* ({ machine }: MachineHandle) {
      for (const { chat, key } of yield* unsettled.list())
        if ((yield* turns.get(chat, key))?.machine === machine) yield* settled(chat, key)
    }),
  }
})
export type Tracker = Effect.Effect.Success<typeof makeTracker>
