import type { MachineHandle } from "@untether/bridge/api"
import { END_SNAPSHOT_WITHIN, namesOf, type Snapshot, type TurnSnapshots, type WorkspaceError } from "@untether/machine"
import { Effect, Either, Option } from "effect"
import type { TurnRecord } from "./records.ts"

const SHARED = "Another run worked in that directory at the same time"
export const CUT_OFF = "That turn was cut off before its end could be recorded"

type Facts = Partial<TurnRecord>

/** A snapshot, or why there is none, as a turn's record holds it. */
export const snapshotFacts = (side: "before" | "after", taken: Either.Either<Snapshot, WorkspaceError>) =>
  Either.match(taken, {
    onRight: (snapshot): Facts => ({ [side]: snapshot }),
    onLeft: ({ message, reason }): Facts => ({ missingReason: message, noRoom: reason === "no-room" }),
  })

/** Gives the function that says how a run on this machine found and left its directory, and whether the changes are all its own. */
export const endingOn = ({ patient: { calls: machine, workspace } }: MachineHandle) => {
  const sharing = Effect.fnUntraced(
    function* (turn: TurnSnapshots, others: ReadonlyArray<string>): Effect.fn.Return<Facts, WorkspaceError> {
      const { directory } = turn.after
      const files = yield* workspace.changes(turn)
      const reached = new Set(yield* workspace.withinReach({ directory, paths: files.flatMap(namesOf), others }))
      const shared = files.filter((file) => namesOf(file).some((path) => reached.has(path)))
      if (shared.some(({ change }) => change !== "unrecorded")) return { unsafeReason: SHARED }
      return shared.length > 0 ? { caution: SHARED } : {}
    },
    Effect.orElseSucceed((): Facts => ({ unsafeReason: SHARED })),
  )

  /** A snapshot from now still gives a diff, but it may hold edits that were made since the turn. */
  const cutOff = (directory: string) =>
    Effect.map(
      Effect.either(workspace.snapshot(directory, END_SNAPSHOT_WITHIN)),
      (taken): Facts => ({
        ...snapshotFacts("after", taken),
        unsafeReason: CUT_OFF,
      }),
    )

  return Effect.fnUntraced(function* (
    known: TurnRecord,
    turnIds: ReadonlyArray<string>,
    others: ReadonlyArray<string>,
  ): Effect.fn.Return<Facts> {
    const ends = yield* Effect.forEach(turnIds, (turnId) => Effect.option(machine.EndOfTurn({ turnId })))
    // A run's first snapshot is that of the first of its turns to have one. A turn that is lost may have written.
    const first = ends.find((end) => Option.isNone(end) || end.value.before)
    if (!known.before && !first) return { usedNoTool: true }
    const taken = first && Option.getOrUndefined(first)?.before
    const start: Facts = taken ? { before: undefined, ...snapshotFacts("before", taken) } : { before: known.before }
    const { before } = start
    if (!before) return start

    // Its last is that of the last of them to use a tool.
    const last = ends.findLast((end) => Option.isNone(end) || end.value.snapshot)
    if (!last) return { before, after: before, usedNoTool: true }
    const { snapshot, sharedWith = [] } = Option.getOrUndefined(last) ?? {}
    if (!snapshot) return { before, ...(yield* cutOff(before.directory)) }
    const beside = [...others, ...sharedWith]
    const shared = Either.isRight(snapshot) && beside.length > 0
    return {
      before,
      ...snapshotFacts("after", snapshot),
      ...(shared && (yield* sharing({ before, after: snapshot.right }, beside))),
    }
  })
}
