import { allowsLess } from "@untether/core"
import { Effect } from "effect"
import { enginesOn } from "../../machines/machine-engines.ts"
import { MORE_WITH_SANDBOX } from "../../requests/open-request.ts"
import { Runs } from "../../runs/runs.ts"
import type { Run } from "../../runs/state/run.ts"
import { isUnsent } from "../../runs/state/state.ts"
import { origins } from "../../store/origins.ts"
import { answerInWords } from "../answers.ts"
import type { Command, TapCall } from "../command.ts"

const GONE = "That request has been settled, or has lapsed."

/** Makes a queued prompt the reason for denying the request that it waits behind. */
const denyWith = Effect.fnUntraced(function* ({ place, id }: TapCall) {
  const runs = yield* Runs
  const queued = runs.get(id)
  if (!queued || !isUnsent(queued.status)) return "That is no longer queued."
  const waiting = runs.requests.withCard(place.at.chat, queued.status.behindCard ?? "")
  if (!waiting) return GONE
  yield* runs.useAsAnswer(queued)
  yield* answerInWords(waiting, queued.job.prompt, queued.job.replyTo)
})

/** A run whose level a trigger fixed, or that is held below `sandbox`, would not follow the chat there. */
const couldUseSandbox = Effect.fnUntraced(function* ({ job, status: { permissions = "plan" } }: Run) {
  const held =
    job.permissions !== undefined || job.untrusted || allowsLess(job.ceiling?.permissions ?? "full", "sandbox")
  if (held || permissions === "sandbox" || permissions === "full") return false
  return (yield* (yield* enginesOn(job)).sandboxProblem(job.engine)) === undefined
})

/** The buttons of approvals, questions and plans. */
export const ask: Command = {
  name: "ask",
  onTap: Effect.fnUntraced(function* (tap) {
    const { place, messageId, action, id, once } = tap
    if (action === "reason") return { toast: yield* once(denyWith(tap)) }
    const { requests } = yield* Runs
    const waiting = requests.withCard(place.at.chat, id)
    const meant = action === "more" && waiting && (yield* couldUseSandbox(waiting.run)) ? MORE_WITH_SANDBOX : action
    const toast = yield* once(requests.tap(place.at.chat, messageId, id, meant))
    if (waiting || toast !== undefined) return { toast }
    // A card that a crash kept from being recorded would otherwise wait for ever.
    return { toast: GONE, removeButtons: (yield* (yield* origins).get(place.at.chat, messageId)) === undefined }
  }),
}
