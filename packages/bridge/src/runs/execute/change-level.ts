import { startingLevel } from "@untether/core"
import { Effect } from "effect"
import { machineFor } from "../../machines/machines.ts"
import { levelNow } from "../level.ts"
import { isLowered } from "../step/level.ts"
import { Input } from "../step/messages.ts"
import { type LiveRun, report } from "../writer.ts"

/**
 * Takes a change of level to the turn that is under way. Unless a level was just `chosen` for it, a run keeps what its
 * approved plan gave it.
 */
export const changeLevel = Effect.fnUntraced(function* (run: LiveRun, chosen: boolean) {
  const { view } = run
  yield* view.until(({ phase, turn }) => phase === "finished" || (turn?.sent !== undefined && !turn.outdated))
  const { settings: before, sessionId, resumes, turn, phase } = view.status
  if (!turn || phase === "finished") return
  const { resolved: settings, allowance } = yield* levelNow(view.job, sessionId ?? resumes)
  const sameChoice =
    before?.permissions.value === settings.permissions.value && before?.diffPreview.value === settings.diffPreview.value
  if (sameChoice && !chosen) return
  const { permissions, strict, askEdits } = allowance
  const same = permissions === view.status.permissions && askEdits === view.status.askEdits
  // Whoever chooses the level that a turn has already wants it in force, and not "the rest of this turn".
  if (same && !isLowered(view.status, allowance))
    return yield* chosen ? report(run, Input.RestWithdrawn()) : Effect.void
  const level = { level: startingLevel(permissions), strict, askEdits }
  // If the turn has gone, its follower is told too.
  const taken = yield* Effect.orElseSucceed(
    (yield* machineFor(view.job)).patient.calls.SetLevel({ turnId: turn.id, ...level }),
    () => false,
  )
  yield* report(run, Input.LevelChanged({ turnId: turn.id, allowance, settings, taken }))
})
