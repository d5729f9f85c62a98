import { Machines, origins, problem, Runs } from "@untether/bridge/api"
import type { Address } from "@untether/chat"
import { END_SNAPSHOT_WITHIN, KEPT_DAYS, type MachineError, sawNoChange } from "@untether/machine"
import { Effect, Option, Stream } from "effect"
import { CUT_OFF, snapshotFacts } from "./ending.ts"
import { records, type TurnRecord } from "./records.ts"
import type { Tracker } from "./tracker.ts"

export const whyNoSnapshots = ({ missingReason = `${CUT_OFF}.` }: TurnRecord) =>
  `That turn has no diff or undo. ${missingReason}`

/** It ended, having written nothing, before it needed a snapshot. */
export const neededNoSnapshot = ({ usedNoTool, before, missingReason }: TurnRecord) =>
  usedNoTool === true && !before && missingReason === undefined

/** What the workspace needs to know of a turn, or why the turn has no snapshots. */
export const requestFor = Effect.fnUntraced(function* (turn: TurnRecord) {
  const { before, after } = turn
  if (!before || !after) return yield* problem(whyNoSnapshots(turn))
  return { before, after }
})

export const folderOfTurn = (turn: TurnRecord) =>
  Effect.map(requestFor(turn), ({ after: { directory } }) => ({ machine: turn.machine, directory }))

/** Whether it may have changed files. */
export const mayHaveChanges = ({ before, after, usedNoTool }: TurnRecord) =>
  !usedNoTool && !(before && after && sawNoChange({ before, after }))

export const isUndone = ({ reversed }: TurnRecord) => reversed?.way === "undo"

/** Finds the turn that a command or a button means. */
export const makeTurns = Effect.fnUntraced(function* ({ settled, started }: Tracker) {
  const runs = yield* Runs
  const machines = yield* Machines
  const told = yield* origins
  const { turns, latest } = yield* records

  /** Its second snapshot may be on its way, which is not waited for while its machine is away. */
  const get = Effect.fnUntraced(function* (chat: string, id: string) {
    const { machine } = (yield* turns.get(chat, id)) ?? {}
    const away = Effect.zipRight(
      machines.until(() => machines.isAway({ machine })),
      machines.on({ machine }).home,
    )
    yield* machine === undefined
      ? settled(chat, id)
      : Effect.raceFirst(Effect.interruptible(settled(chat, id)), Effect.interruptible(Effect.forever(away)))
    return yield* turns.get(chat, id)
  })

  const find = Effect.fnUntraced(function* (chat: string, id: string) {
    const turn = yield* get(chat, id)
    return (
      turn ?? (yield* problem(`That turn has no snapshots. They are kept for ${KEPT_DAYS} days after a turn runs.`))
    )
  })

  const last = Effect.fnUntraced(function* ({ chat, topic = "" }: Address) {
    const id = yield* latest.get(chat, topic)
    if (id === undefined)
      return yield* problem("No turn has finished here lately. `/diff all` shows what is uncommitted.")
    return yield* find(chat, id)
  })

  /** The id of the last turn that a person's message began. */
  const begunBy = (chat: string, messageId: string) =>
    Effect.map(turns.list(chat), (all) => all.findLast(({ value }) => value.promptId === messageId)?.key)

  /** The turn that a message of ours tells of, or that a person's message began. */
  const repliedTo = Effect.fnUntraced(function* (chat: string, messageId: string) {
    const runId = (yield* told.get(chat, messageId))?.runId
    if (runs.all().some(({ job }) => job.id === runId || (job.place.at.chat === chat && job.replyTo === messageId)))
      return yield* problem("That turn has not finished. Wait for it or `/cancel` it, then try again.")
    const id = runId ?? (yield* begunBy(chat, messageId))
    if (id === undefined)
      return yield* problem(
        "That message is not from a recent turn. Reply to an answer, or send the command by itself.",
      )
    return yield* find(chat, id)
  })

  /** A turn that is still running is given as if it had ended now. */
  const soFar = Effect.fnUntraced(function* (chat: string, id: string) {
    const stored = yield* get(chat, id)
    if (!stored || stored.origin) return stored
    const turn: TurnRecord = yield* started(stored)
    if (!turn.before) return turn
    const taken = yield* Effect.either(machines.on(turn).workspace.snapshot(turn.before.directory, END_SNAPSHOT_WITHIN))
    return { ...turn, ...snapshotFacts("after", taken) }
  })

  return {
    find,
    /** Those of these runs' turns that are still known. */
    ofRuns: (chat: string, ids: ReadonlyArray<string>) =>
      Effect.map(
        Effect.forEach(ids, (id) => soFar(chat, id)),
        (found): ReadonlyArray<TurnRecord> => found.filter((turn) => turn !== undefined),
      ),
    last,
    begunBy,
    repliedTo,
    /** A turn and those before it in its chat or topic, newest first. */
    backFrom: (chat: string, { id }: TurnRecord) =>
      Stream.unfoldEffect<string | undefined, TurnRecord, MachineError, never>(id, (next) =>
        Effect.map(next === undefined ? Effect.succeed(undefined) : get(chat, next), (turn) =>
          Option.fromNullable(turn && ([turn, turn.previous] as const)),
        ),
      ),
    update: (chat: string, turn: TurnRecord, change: Pick<TurnRecord, "passed" | "reversed">) =>
      turns.set(chat, turn.id, { ...turn, ...change }),
  }
})
export type Turns = Effect.Effect.Success<ReturnType<typeof makeTurns>>
