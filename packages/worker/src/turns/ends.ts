import { type TurnEnd, UnknownTurn, workspaceError } from "@untether/machine"
import { Effect, Either, Fiber } from "effect"
import type { TurnSnapshotter } from "../workspace/snapshots/snapshots.ts"
import type { Turn } from "./turn.ts"

/** An answer does not wait for a slow snapshot, so a bridge can stop between `Forget` and storing the end. */
const KEPT_AFTER_FORGET = 32

const BYPASSED = "The engine ran a tool without waiting for the snapshot. Update untether and the engine."

/**
 * Takes a snapshot as each turn ends, whether or not a bridge is listening, so that it holds none of the edits that a
 * person makes before one is.
 */
export const makeEnds = (
  snapshot: TurnSnapshotter["atEnd"],
  background: <A>(work: Effect.Effect<A>) => Fiber.RuntimeFiber<A>,
) => {
  /** For each turn whose end is not recorded yet, the directories of the turns that used a tool and have ended since. */
  const open = new Map<Turn, Set<string>>()
  const ends = new Map<string, Fiber.RuntimeFiber<TurnEnd>>()
  const forgotten = new Set<string>()

  const record = Effect.fnUntraced(function* (turn: Turn): Effect.fn.Return<TurnEnd> {
    const { before } = turn.status.value.start ?? {}
    if (turn.gate === "bypassed") {
      const none = Either.left(workspaceError("failed", BYPASSED))
      return { before: none, snapshot: none, sharedWith: [] }
    }
    if (!turn.worked || !before) return { before, sharedWith: [] }
    const taken = yield* Effect.either(snapshot(turn.cwd))
    const working = [...open.keys()].filter((other) => other !== turn && other.worked)
    return { before, snapshot: taken, sharedWith: [...(open.get(turn) ?? []), ...working.map(({ cwd }) => cwd)] }
  })

  const recordedOf = (turnId: string) => {
    const exit = ends.get(turnId)?.unsafePoll()
    return exit?._tag === "Success" ? exit.value : undefined
  }

  return {
    /** From a turn's opening. */
    watch: (turn: Turn) => {
      open.set(turn, new Set())
      forgotten.delete(turn.id)
      const end = turn.status
        .until(({ ended }) => ended)
        .pipe(
          Effect.tap(() => {
            if (turn.worked) for (const [other, ended] of open) if (other !== turn) ended.add(turn.cwd)
          }),
          Effect.flatMap(() => record(turn)),
          Effect.ensuring(Effect.sync(() => open.delete(turn))),
        )
      ends.set(turn.id, background(end))
    },
    /** Something that is none of these turns has used a tool there. */
    noteWork: (cwd: string) => {
      for (const others of open.values()) others.add(cwd)
    },
    of: (turnId: string) =>
      Effect.suspend(() => {
        const end = ends.get(turnId)
        return end ? Fiber.join(end) : Effect.fail(new UnknownTurn({ turnId }))
      }),
    recordedOf,
    unrecorded: () => open.size,
    restore: (turnId: string, end: TurnEnd) => void ends.set(turnId, background(Effect.succeed(end))),
    forget: (turnId: string) => {
      if (ends.has(turnId)) forgotten.add(turnId)
      for (const older of [...forgotten].slice(0, -KEPT_AFTER_FORGET)) {
        forgotten.delete(older)
        ends.delete(older)
      }
    },
  }
}
