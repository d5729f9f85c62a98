import { Database, namesOf, type Run, Runs, type Turn, Workspace, workspaceError } from "@untether/bridge/api"
import { gist } from "@untether/chat"
import { type Duration, Effect, FiberMap, Option } from "effect"
import { findPrivateState } from "./private-state.ts"
import { records, type TurnRecord } from "./records.ts"

const PROMPT_WAIT = "1 second"
/** The later that the second snapshot is, the likelier it is to hold somebody else's edits. */
const SECOND_SNAPSHOT_WAIT = "5 seconds"

const TOO_SLOW = "Its snapshot took too long. A large repository's first one can, and later ones are quicker."
const UNPROMPTED = "The agent began it by itself, so no snapshot was taken first."
const SHARED = "Another run worked in that directory at the same time"
export const RESTARTED = "The bridge was down before it could record the turn's end"

const hasBegun = ({ status }: Run) => status.startedAt !== undefined
const mayHaveWritten = (run: Run) => hasBegun(run) && run.activity.count > 0

const blank = ({ job }: Run): TurnRecord => ({
  id: job.id,
  title: gist(job.trigger ?? job.typed ?? job.prompt.text, 48),
  engine: job.engine,
  promptId: job.replyTo,
})

/** Takes the snapshots around each turn, and notes whether another run could have changed the same files. */
export const makeTracker = Effect.gen(function* () {
  const { transaction } = yield* Database
  const workspace = yield* Workspace
  const runs = yield* Runs
  const { turns, latest } = yield* records
  const privateState = yield* findPrivateState
  /** For each turn that awaits its second snapshot, the directories of the runs that have ended meanwhile. */
  const watching = new Map<Run, Set<string>>()
  const snapshotting = yield* FiberMap.make<string>()

  const snapshot = (side: "before" | "after", { job }: Run, duration: Duration.DurationInput) =>
    workspace.snapshot(job.directory, privateState).pipe(
      Effect.timeoutFail({ duration, onTimeout: () => workspaceError("failed", TOO_SLOW) }),
      Effect.match({
        onSuccess: (taken): Partial<TurnRecord> => ({ [side]: taken }),
        onFailure: ({ message, reason }): Partial<TurnRecord> => ({ lack: message, noRoom: reason === "no-room" }),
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

  const sharing = Effect.fnUntraced(
    function* (turn: Turn, others: ReadonlyArray<string>) {
      const { directory } = turn.after
      const files = yield* workspace.changes({ ...turn, privateState })
      const reached = new Set(yield* workspace.withinReach({ directory, paths: files.flatMap(namesOf), others }))
      const shared = files.filter((file) => namesOf(file).some((path) => reached.has(path)))
      if (shared.some(({ change }) => change !== "unrecorded")) return { doubt: SHARED }
      return shared.length > 0 ? { caution: SHARED } : {}
    },
    Effect.orElseSucceed(() => ({ doubt: SHARED })),
  )

  const ending = Effect.fnUntraced(function* (run: Run, { before }: TurnRecord) {
    const ended = watching.get(run)
    if (!before || (ended && run.activity.count === 0)) return { after: before }
    const taken = yield* snapshot("after", run, SECOND_SNAPSHOT_WAIT)
    if (!ended) return { ...taken, doubt: RESTARTED }
    const others = [...runs.all().flatMap((other) => (mayHaveWritten(other) ? other.job.directory : [])), ...ended]
    if (!taken.after || others.length === 0) return taken
    return { ...taken, ...(yield* sharing({ before, after: taken.after }, others)) }
  })

  /** Makes a run its scope's last turn. The second snapshot goes on in the background. */
  const close = Effect.fnUntraced(function* (run: Run) {
    const { chat, topic = "" } = run.job.place.at
    const unprompted = run.unprompted && run.activity.count > 0 ? { ...blank(run), lack: UNPROMPTED } : undefined
    const turn = hasBegun(run) ? ((yield* turns.get(chat, run.job.id)) ?? unprompted) : undefined
    if (mayHaveWritten(run)) for (const [other, ended] of watching) if (other !== run) ended.add(run.job.directory)
    if (!turn) {
      watching.delete(run)
      return yield* Effect.as(turns.remove(chat, run.job.id), undefined)
    }

    const last = yield* latest.get(chat, topic)
    // After a crash, a turn may be closed a second time, which must not make a loop of the turns before it.
    const closedBefore = turn.origin || turn.sessionId || last === turn.id
    const facts = {
      sessionId: run.status.sessionId,
      origin: run.origin,
      previous: closedBefore ? turn.previous : last,
      usedNoTool: watching.has(run) && run.activity.count === 0,
    }
    const save = (end: Partial<TurnRecord>) => turns.set(chat, turn.id, { ...turn, ...facts, ...end })
    yield* transaction(Effect.zipRight(save({}), latest.set(chat, topic, turn.id)))
    yield* Effect.flatMap(ending(run, turn), save).pipe(
      Effect.catchAllDefect(Effect.logError),
      Effect.ensuring(Effect.sync(() => watching.delete(run))),
      Effect.interruptible,
      FiberMap.run(snapshotting, turn.id),
    )
    return { ...turn, ...facts }
  })

  return { open, close, settled }
})
export type Tracker = Effect.Effect.Success<typeof makeTracker>
