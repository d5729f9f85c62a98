import { Database, type MachineHandle, Machines, type Run, Runs } from "@untether/bridge/api"
import { gist } from "@untether/chat"
import { makeLocks } from "@untether/core"
import { Effect, FiberMap, FiberSet } from "effect"
import { endingOn, snapshotFacts } from "./ending.ts"
import { records, type TurnRecord } from "./records.ts"
import { rememberPrompt } from "./since.ts"

const PROMPT_WAIT = "1 second"

const UNPROMPTED = "The agent began it by itself, so no snapshot was taken first."
const AT_DESK = "It was begun in a terminal, so no snapshot was taken first."

const hasBegun = ({ status }: Run) => status.startedAt !== undefined
const mayHaveWritten = (run: Run) => hasBegun(run) && run.activity.count > 0

const blank = ({ job }: Run): TurnRecord => ({
  id: job.id,
  title: gist(job.trigger ?? job.typed ?? job.prompt.text, 48),
  machine: job.machine,
  engine: job.engine,
  promptId: job.replyTo,
})

const turnIdsOf = ({ status: { earlier = [], turn } }: Run) =>
  turn?.sent === undefined ? earlier : [...earlier, turn.id]

/** Records the snapshots around each turn, and whether another run could have changed the same files. */
export const makeTracker = Effect.gen(function* () {
  const database = yield* Database
  const { transaction } = database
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

  /** Begins the first snapshot, and gives a way to wait for it. */
  const open = Effect.fnUntraced(function* (run: Run) {
    const { id, place, directory } = run.job
    followed.add(run)
    const taking = yield* Effect.either(machines.on(run.job).patient.workspace.snapshot(directory, PROMPT_WAIT)).pipe(
      Effect.flatMap((taken) => turns.set(place.at.chat, id, { ...blank(run), ...snapshotFacts("before", taken) })),
      Effect.catchAllDefect(Effect.logError),
      Effect.interruptible,
      FiberMap.run(opening, id),
    )
    return taking.await
  })

  const storeEnd = Effect.fnUntraced(function* (chat: string, id: string) {
    const { others = [], turnIds } = (yield* unsettled.get(chat, id)) ?? {}
    if (!turnIds) return
    const { before, machine } = (yield* turns.get(chat, id)) ?? {}
    const end = before && (yield* endingOn(machines.on({ machine }))(before, turnIds, others))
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

  /** Stores that a run, which is ending, may have written beside those that have their first snapshot. */
  const warnOthers = Effect.fnUntraced(function* (run: Run) {
    for (const { job, state } of besides(run)) {
      const { chat } = job.place.at
      if (state === "queued" || !(FiberMap.unsafeHas(opening, job.id) || (yield* turns.get(chat, job.id)))) continue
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
    if (turn.before && !usedNoTool)
      yield* unsettled.set(chat, id, { others: [...others, ...working], turnIds: turnIdsOf(run) })
    return closed
  }, transaction)

  return {
    open,
    /** Makes a run its scope's last turn. Its second snapshot is stored in the background. */
    close: (run: Run) => Effect.tap(storeClose(run), () => settle(run.job.place.at.chat, run.job.id)),
    settled,
    /** Takes up what the last bridge left unsettled, while the worker still knows it. */
    settleAll: Effect.fnUntraced(function* ({ machine }: MachineHandle) {
      for (const { chat, key } of yield* unsettled.list())
        if ((yield* turns.get(chat, key))?.machine === machine) yield* settled(chat, key)
    }),
  }
})
export type Tracker = Effect.Effect.Success<typeof makeTracker>
