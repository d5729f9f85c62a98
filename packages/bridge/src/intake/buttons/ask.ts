import { Effect } from "effect"
import { Runs } from "../../runs/runs.ts"
import { answerInWords } from "../answers.ts"
import type { Command, TapCall } from "../command.ts"

const GONE = "That request has been settled, or has lapsed."

/** Makes a queued prompt the reason for denying the request that it waits behind. */
const denyWith = Effect.fnUntraced(function* ({ place, id }: TapCall) {
  const runs = yield* Runs
  const queued = runs.all().find(({ job, status }) => job.id === id && status.phase === "queued" && !status.steering)
  if (!queued) return "That is no longer queued."
  const waiting = runs.requests.withCard(place.at.chat, queued.status.behindCard ?? "")
  if (!waiting) return GONE
  yield* runs.useAsAnswer(queued)
  yield* answerInWords(waiting, queued.job.prompt, queued.job.replyTo)
})

/** The buttons of approvals, questions and plans. */
export const ask: Command = {
  name: "ask",
  onTap: Effect.fnUntraced(function* (tap) {
    const { place, messageId, action, id, once } = tap
    if (action === "reason") return { toast: yield* once(denyWith(tap)) }
    return { toast: (yield* once((yield* Runs).requests.tap(place.at.chat, messageId, id, action))) ?? GONE }
  }),
}
