import type { Feature, Garnish, Run } from "@untether/bridge/api"
import { Workspace } from "@untether/machine"
import { Effect, Schedule } from "effect"
import { diffButton } from "./buttons.ts"
import { diffCommand } from "./diff.ts"
import { makeNotes } from "./notes.ts"
import { pointedAtInDiff } from "./place.ts"
import { DIFF } from "./show.ts"
import { makeTracker } from "./tracker.ts"
import { makeTurns } from "./turns.ts"
import { undoCommand } from "./undo.ts"
import { tally } from "./view.ts"

/** After this, an answer leaves with its button but without the count. */
const ANSWER_WAIT = "150 millis"
const NO_ROOM = "⚠️ No undo: there was no room for a snapshot. /diff says more."

/** `/diff` and `/undo`, from snapshots around each turn. */
export const review: Feature = Effect.gen(function* () {
  const workspace = yield* Workspace
  const tracker = yield* makeTracker
  const turns = yield* makeTurns(tracker)
  const notes = yield* makeNotes

  const footer = Effect.fnUntraced(function* (chat: string, id: string) {
    const { before, after, noRoom } = yield* turns.find(chat, id)
    if (noRoom) return { lines: [NO_ROOM] }
    const files = before && after ? yield* workspace.changes({ before, after }) : []
    return files.length > 0 ? { lines: [`📝 ${tally(files)}`], buttons: [[diffButton(id)]] } : undefined
  })

  const changes = ({ job }: Run) =>
    footer(job.place.at.chat, job.id).pipe(
      Effect.timeoutTo({
        duration: ANSWER_WAIT,
        onSuccess: (garnish): Garnish | undefined => garnish,
        onTimeout: (): Garnish => ({ buttons: [[diffButton(job.id)]] }),
      }),
      Effect.orElseSucceed(() => undefined),
    )

  return {
    commands: [diffCommand(turns), undoCommand(turns, notes)],
    chore: Effect.zipRight(
      tracker.settleAll,
      Effect.repeat(Effect.ignoreLogged(workspace.pruneSnapshots), Schedule.spaced("1 day")),
    ),
    onReply: (about, { message }) => Effect.succeed(about === DIFF ? pointedAtInDiff(message) : undefined),
    beforeRun: (run) => Effect.zipWith(tracker.open(run), notes.give(run), (pending, note) => ({ pending, note })),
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
