import { type Duration, Effect, FiberMap, Option } from "effect"
import { problem } from "../../problem.ts"
import { overlaps } from "../../runs/neighbours.ts"
import { RunQueue } from "../../runs/queue.ts"
import type { Run } from "../../runs/run.ts"
import { Database } from "../../store/database.ts"
import { gist } from "../../text/format.ts"
import type { Address } from "../../transport/incoming.ts"
import { KEPT_DAYS } from "../../workspace/snapshots/store.ts"
import { Workspace } from "../../workspace/workspace.ts"
import { records, type TurnRecord } from "./records.ts"

const PROMPT_WAIT = "1 second"
/** The later that the second snapshot is, the likelier it is to hold somebody else's edits. */
const SECOND_SNAPSHOT_WAIT = "5 seconds"

const TOO_SLOW = "Its snapshot took too long. A large repository's first one can, and later ones are quicker."
const UNPROMPTED = "The agent began it by itself, so no snapshot was taken first."
const SHARED = "Another run worked in that directory at the same time"
const RESTARTED = "The bridge was down before it could record the turn's end"

const hasBegun = ({ status }: Run) => status.startedAt !== undefined

const blank = ({ job }: Run): TurnRecord => ({
  id: job.id,
  title: gist(job.trigger ?? job.typed ?? job.prompt.text, 48),
  engine: job.engine,
})

/** Takes the snapshots around each turn, and notes whether it had its directory to itself. */
export const makeTracker = Effect.gen(function* () {
  const { transaction } = yield* Database
  const workspace = yield* Workspace
  const queue = yield* RunQueue
  const { turns, latest } = yield* records
  /** For each turn that awaits its second snapshot, the directories of the runs that have ended meanwhile. */
  const watching = new Map<Run, Set<string>>()
  const snapshotting = yield* FiberMap.make<string>()

  const snapshot = (side: "before" | "after", { job }: Run, duration: Duration.DurationInput) =>
    workspace.snapshot(job.directory).pipe(
      Effect.timeoutFail({ duration, onTimeout: () => problem(TOO_SLOW) }),
      Effect.match({
        onSuccess: (taken): Partial<TurnRecord> => ({ [side]: taken }),
        onFailure: ({ message }): Partial<TurnRecord> => ({ lack: message }),
      }),
    )

  const settled = (id: string) =>
    Effect.suspend(() =>
      Option.match(FiberMap.unsafeGet(snapshotting, id), { onNone: () => Effect.void, onSome: (fiber) => fiber.await }),
    )

  /** Begins the first snapshot, and gives a way to wait for it. */
  const open = (run: Run) =>
    Effect.suspend(() => {
      watching.set(run, new Set())
      const save = (taken: Partial<TurnRecord>) =>
        turns.set(run.job.place.at.chat, run.job.id, { ...blank(run), ...taken })
      const taking = Effect.catchAllDefect(Effect.flatMap(snapshot("before", run, PROMPT_WAIT), save), Effect.logError)
      return Effect.as(FiberMap.run(snapshotting, run.job.id, Effect.interruptible(taking)), settled(run.job.id))
    })

  const ending = Effect.fnUntraced(function* (run: Run, { before }: TurnRecord) {
    const ended = watching.get(run)
    if (!before || (ended && run.activity.count === 0)) return { after: before }
    const after = yield* snapshot("after", run, SECOND_SNAPSHOT_WAIT)
    if (!ended) return { ...after, doubt: RESTARTED }
    const working = queue.all().flatMap((other) => (hasBegun(other) ? other.job.directory : []))
    return { ...after, doubt: (yield* overlaps(run.job.directory, [...ended, ...working])) ? SHARED : undefined }
  })

  /** Makes a run its scope's last turn. The second snapshot goes on in the background. */
  const close = Effect.fnUntraced(function* (run: Run) {
    const { chat, topic = "" } = run.job.place.at
    const unprompted = run.unprompted && run.activity.count > 0 ? { ...blank(run), lack: UNPROMPTED } : undefined
    const turn = hasBegun(run) ? ((yield* turns.get(chat, run.job.id)) ?? unprompted) : undefined
    if (hasBegun(run)) for (const [other, ended] of watching) if (other !== run) ended.add(run.job.directory)
    if (!turn) return void watching.delete(run)

    const save = (end: Partial<TurnRecord>) =>
      turns.set(chat, turn.id, { ...turn, sessionId: run.status.sessionId, ...end })
    yield* transaction(Effect.zipRight(save({}), latest.set(chat, topic, turn.id)))
    yield* Effect.flatMap(ending(run, turn), save).pipe(
      Effect.catchAllDefect(Effect.logError),
      Effect.ensuring(Effect.sync(() => watching.delete(run))),
      Effect.interruptible,
      FiberMap.run(snapshotting, turn.id),
    )
    return turn
  })

  /** A turn with both of its snapshots, or why it has none. */
  const find = Effect.fnUntraced(function* (chat: string, id: string) {
    yield* settled(id)
    const turn = yield* turns.get(chat, id)
    if (!turn) return yield* problem(`That turn's snapshots are gone. They are kept for ${KEPT_DAYS} days.`)
    const { before, after, lack = `${RESTARTED}.` } = turn
    if (!before || !after) return yield* problem(`That turn has no diff or undo. ${lack}`)
    return { ...turn, before, after }
  })

  const last = Effect.fnUntraced(function* ({ chat, topic = "" }: Address) {
    const id = yield* latest.get(chat, topic)
    if (id === undefined)
      return yield* problem("No turn has finished here lately. `/diff all` shows what is uncommitted.")
    return yield* find(chat, id)
  })

  return { open, close, settled, find, last }
})
export type Tracker = Effect.Effect.Success<typeof makeTracker>
export type TrackedTurn = Effect.Effect.Success<ReturnType<Tracker["find"]>>
