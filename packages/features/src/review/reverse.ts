import { History, machineFor, newId, Runs } from "@untether/bridge/api"
import type { Restoration } from "@untether/machine"
import { Array as Arr, Clock, Effect } from "effect"
import { underUndone } from "./buttons.ts"
import type { Notes } from "./notes.ts"
import { type Reversal, records, type TurnFiles } from "./records.ts"
import { requestFor, type Turns } from "./turns.ts"
import { leftByAll } from "./undo-plan.ts"

/** A reversal of the turns that have files, given oldest first. */
export const reversalOf = (
  way: Reversal["way"],
  turns: ReadonlyArray<TurnFiles>,
  rerunId?: string,
): Reversal | undefined => {
  const [first, ...later] = turns.filter(({ paths }) => paths.length > 0)
  return first && { way, ...first, later, rerunId }
}

/** An undo takes the newest turn first, and a redo the oldest. */
const inOrder = <A>(way: Reversal["way"], oldestFirst: ReadonlyArray<A>) =>
  way === "undo" ? oldestFirst.toReversed() : oldestFirst

const stepsOf = ({ way, turnId, paths, later = [] }: Reversal) => inOrder(way, [{ turnId, paths }, ...later])

export const pathsOf = (turns: ReadonlyArray<TurnFiles>) => [...new Set(turns.flatMap(({ paths }) => paths))]

export const pathsIn = (reversal: Reversal) => pathsOf(stepsOf(reversal))

/** Gives the id that its buttons carry. */
export const keep = Effect.fnUntraced(function* (chat: string, reversal: Reversal) {
  const id = newId()
  yield* (yield* records).reversals.set(chat, id, reversal)
  return id
})

const failed = (paths: ReadonlyArray<string>): Restoration => ({
  ...leftByAll([]),
  skipped: paths.map((path) => ({ path, reason: "failed" })),
})

/** Carries out undos and redos, of one turn or of several. */
export const makeReverser = (turns: Turns, notes: Notes) => {
  /** Changes the files. `save` stores how far it has come, since a turn that is repeated out of order looks changed. */
  const restore = Effect.fnUntraced(function* (
    chat: string,
    reversal: Reversal,
    save: (reversal: Reversal) => Effect.Effect<unknown>,
  ) {
    const done = [...(reversal.done ?? [])]
    for (const { turnId, paths } of stepsOf(reversal).slice(done.length)) {
      const attempt = Effect.gen(function* () {
        const turn = yield* turns.find(chat, turnId)
        // Once asked for, it may have been done, so a lost link is waited out. Only taps on this message wait with it.
        const { workspace } = (yield* machineFor(turn)).patient
        return yield* workspace[reversal.way]({ ...(yield* requestFor(turn)), paths })
      })
      // Once files have changed it must go on to its end, where Redo is offered.
      done.push(
        yield* done.length === 0
          ? attempt
          : Effect.orElseSucceed(Effect.tapError(attempt, Effect.logWarning), () => failed(paths)),
      )
      yield* save({ ...reversal, done })
    }
    return { ...reversal, done }
  })

  /** The rerun's own session never saw these turns, so it hears only that files have changed. */
  const tellRerun = Effect.fnUntraced(function* (
    rerunId: string,
    paths: ReadonlyArray<string>,
    told: ReadonlyArray<string | undefined>,
  ) {
    const session = (yield* Runs).get(rerunId)?.origin ?? (yield* (yield* History).get(rerunId))
    if (session && !told.includes(session.sessionId)) yield* notes.add(session, { way: "foreign", paths })
  })

  /** Stores what `restore` did, and what the sessions are to be told. It belongs in the tap's transaction. */
  const record = Effect.fnUntraced(function* (chat: string, reversal: Reversal) {
    const { way, rerunId, done = [] } = reversal
    const at = yield* Clock.currentTimeMillis
    const outcomes = Arr.zipWith(stepsOf(reversal), done, ({ turnId, paths }, outcome) => {
      // Not `outcome.files`: a tap that is handled again after a crash finds some of its work done.
      const skipped = new Set(outcome.skipped.map(({ path }) => path))
      return { turnId, paths: paths.filter((path) => !skipped.has(path)), skipped: [...skipped] }
    })
    const told: Array<string | undefined> = []
    for (const { turnId, paths } of outcomes) {
      // Not through `turns`, which waits on work that needs a transaction of its own.
      const turn = paths.length > 0 ? yield* (yield* records).turns.get(chat, turnId) : undefined
      if (!turn) continue
      yield* notes.add(turn, { way, paths })
      yield* turns.update(chat, turn, { passed: way === "undo", reversed: { way, paths, at } })
      told.push(turn.sessionId)
    }
    const paths = pathsOf(outcomes).sort()
    if (way === "redo" && rerunId !== undefined && paths.length > 0) yield* tellRerun(rerunId, paths, told)

    // A redo that left files out can be tried again, since the snapshot may hold their only copy.
    const undone = outcomes.map(({ turnId, paths, skipped }) => ({ turnId, paths: way === "undo" ? paths : skipped }))
    const redo = reversalOf("redo", inOrder(way, undone), rerunId)
    return { paths, left: leftByAll(done), buttons: redo && underUndone(yield* keep(chat, redo), redo.turnId) }
  })

  return { restore, record }
}
export type Reverser = ReturnType<typeof makeReverser>
