import { type Feature, type Garnish, Machines, problem, type Run, type Services } from "@untether/bridge/api"
import { Effect, Schedule } from "effect"
import { backgroundFor } from "./background.ts"
import { diffButton } from "./buttons.ts"
import { diffCommand } from "./diff.ts"
import { makeNotes } from "./notes.ts"
import { pointedAtInDiff } from "./place.ts"
import { makeRerun } from "./rerun.ts"
import { makeReverser } from "./reverse.ts"
import { DIFF } from "./show.ts"
import { makeTracker } from "./tracker.ts"
import { makeTurns } from "./turns.ts"
import { undoCommand } from "./undo.ts"
import { tally } from "./view.ts"

/** After this, an answer leaves with its button but without the count. */
const ANSWER_WAIT_MS = 150
/** The count takes two round trips to another machine, which are waited for unless they are slower than this. */
const SLOWEST_TRIP_MS = 250
const NO_ROOM = "⚠️ No undo: there was no room for a snapshot. /diff says more."

/** `/diff`, `/undo`, Rerun and the hand-over to another engine, all from snapshots around each turn. */
export const review: Feature = Effect.gen(function* () {
  const machines = yield* Machines
  const tracker = yield* makeTracker
  const turns = yield* makeTurns(tracker)
  const notes = yield* makeNotes
  const reverser = makeReverser(turns, notes)
  const rerun = makeRerun(turns, notes, reverser)
  const withServices = Effect.provide(yield* Effect.context<Services>())

  const footer = Effect.fnUntraced(function* (chat: string, id: string) {
    const { before, after, noRoom, machine } = yield* turns.find(chat, id)
    if (noRoom) return { lines: [NO_ROOM] }
    const files = before && after ? yield* machines.on({ machine }).workspace.changes({ before, after }) : []
    return files.length > 0 ? { lines: [`📝 ${tally(files)}`], buttons: [[diffButton(id)]] } : undefined
  })

  const changes = Effect.fnUntraced(function* ({ job }: Run) {
    const link = yield* machines.measuredLinkOf(job)
    const { roundTripMs = 0 } = link?._tag === "Up" ? link : {}
    return yield* footer(job.place.at.chat, job.id).pipe(
      Effect.timeoutTo({
        duration: ANSWER_WAIT_MS + (roundTripMs > SLOWEST_TRIP_MS ? 0 : 2 * roundTripMs),
        onSuccess: (garnish): Garnish | undefined => garnish,
        onTimeout: (): Garnish => ({ buttons: [[diffButton(job.id)]] }),
      }),
      Effect.orElseSucceed(() => undefined),
    )
  })

  return {
    commands: [diffCommand(turns), undoCommand(turns, reverser), rerun.command],
    chore: machines.onEach((machine) =>
      Effect.zipRight(
        tracker.settleAll(machine),
        Effect.repeat(Effect.ignoreLogged(machine.patient.workspace.pruneSnapshots), Schedule.spaced("1 day")),
      ),
    ),
    needsSnapshots: true,
    onReply: (about, { message }) => Effect.succeed(about === DIFF ? pointedAtInDiff(message) : undefined),
    onPromptEdit: (edit) => withServices(Effect.mapError(rerun.onEdit(edit), ({ message }) => problem(message))),
    beforeRun: (run) =>
      withServices(
        Effect.zipRight(
          tracker.open(run),
          Effect.all({ background: backgroundFor(turns, run), note: notes.give(run) }),
        ),
      ),
    garnish: Effect.fnUntraced(function* (run, result) {
      yield* notes.settle(run, result)
      const turn = run.unprompted ? undefined : yield* tracker.close(run)
      return turn && !turn.usedNoTool ? yield* changes(run) : undefined
    }),
    // An unprompted turn may have no last message, and so no garnish. The session's next run waits for the snapshot.
    afterRun: (run) =>
      Effect.asVoid(run.unprompted ? tracker.close(run) : tracker.settled(run.job.place.at.chat, run.job.id)),
  }
})
