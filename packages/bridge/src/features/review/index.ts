import { Effect, Schedule } from "effect"
import type { Garnish } from "../../extension.ts"
import type { Feature } from "../../feature.ts"
import type { Run } from "../../runs/run.ts"
import { Workspace } from "../../workspace/workspace.ts"
import { diffButton, diffCommand } from "./diff.ts"
import { makeNotes } from "./notes.ts"
import { makeTracker } from "./tracker.ts"
import { undoCommand } from "./undo.ts"
import { tally } from "./view.ts"

/** After this, an answer leaves with its button but without the count. */
const ANSWER_WAIT = "150 millis"

/** `/diff` and `/undo`, from snapshots around each turn. */
export const review: Feature = Effect.gen(function* () {
  const workspace = yield* Workspace
  const tracker = yield* makeTracker
  const notes = yield* makeNotes

  const changes = ({ job }: Run) => {
    const buttons = [[diffButton(job.id)]]
    return tracker.find(job.place.at.chat, job.id).pipe(
      Effect.flatMap(({ before, after }) =>
        before.tree === after.tree ? Effect.succeed([]) : workspace.changes({ before, after }),
      ),
      Effect.timeoutTo({
        duration: ANSWER_WAIT,
        onSuccess: (files) => (files.length > 0 ? { lines: [`📝 ${tally(files)}`], buttons } : undefined),
        onTimeout: (): Garnish => ({ buttons }),
      }),
      Effect.orElseSucceed(() => undefined),
    )
  }

  return {
    commands: [diffCommand(tracker), undoCommand(tracker, notes)],
    chore: Effect.repeat(Effect.ignoreLogged(workspace.pruneSnapshots), Schedule.spaced("1 day")),
    beforeRun: (run) => Effect.zipWith(tracker.open(run), notes.give(run), (pending, note) => ({ pending, note })),
    garnish: Effect.fnUntraced(function* (run, result) {
      yield* notes.settle(run, result)
      const turn = run.unprompted ? undefined : yield* tracker.close(run)
      return turn?.before && (yield* changes(run))
    }),
    // An unprompted turn may have no last message, and so no garnish. The session's next run waits for the snapshot.
    afterRun: (run) => Effect.asVoid(run.unprompted ? tracker.close(run) : tracker.settled(run.job.id)),
  }
})
