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

/** Gives the function that says how a run on this machine left its directory, and whether the changes are all its own. */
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
    before: Snapshot,
    turnIds: ReadonlyArray<string>,
    others: ReadonlyArray<string>,
  ): Effect.fn.Return<Facts> {
    // A run's last snapshot is that of the last of its turns to use a tool.
    for (const turnId of turnIds.toReversed()) {
      const end = yield* Effect.option(machine.EndOfTurn({ turnId }))
      if (Option.isNone(end)) return yield* cutOff(before.directory)
      const { snapshot, sharedWith } = end.value
      if (!snapshot) continue
      const beside = [...others, ...sharedWith]
      const shared = Either.isRight(snapshot) && beside.length > 0
      return {
        ...snapshotFacts("after", snapshot),
        ...(shared && (yield* sharing({ before, after: snapshot.right }, beside))),
      }
    }
    return { after: before, usedNoTool: true }
  })
}
