import { answerAsText, type Prompt } from "@untether/core"
import { Duration, Effect, Schema } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { newId } from "../ids.ts"
import type { Gesture } from "../requests/card.ts"
import { Cards } from "../requests/cards.ts"
import { cardId, OpenRequest, react } from "../requests/open-request.ts"
import { Job, sequel } from "../routing/job.ts"
import { collection } from "../store/collection.ts"
import { RunOrigin } from "../store/origins.ts"
import { heldTo } from "./level.ts"
import type { Run } from "./state/run.ts"

/** Questions that were still open when their run ended, by chat and card. `job` is what the answer continues. */
const lateQuestions = collection(
  "late-questions",
  Schema.Struct({ open: OpenRequest, job: Job, origin: RunOrigin }),
  Duration.days(30),
)

export const keepQuestion = Effect.fnUntraced(function* (
  { job, status, origin }: Run,
  open: OpenRequest,
  sessionId: string,
) {
  const next = heldTo(sequel(job, sessionId, ""), status)
  const late = { ...open, late: true }
  yield* (yield* lateQuestions).set(job.place.at.chat, cardId(open), { open: late, job: next, origin })
  yield* (yield* Cards).redraw({ engine: job.engine, to: job.place.at, origin }, late)
})

/** The job that an answer to this card would continue, if it is such a question. */
export const lateQuestionJob = (chat: string, id: string | undefined) =>
  Effect.flatMap(lateQuestions, (records) => Effect.map(records.get(chat, id ?? ""), (kept) => kept?.job))

/** Takes an answer to such a question. Once all its parts are answered, it gives the job that tells the agent. */
export const answerLateQuestion = Effect.fnUntraced(function* (
  chat: string,
  messageId: string,
  id: string,
  gesture: Gesture,
  added: Prompt["images"] = [],
) {
  const records = yield* lateQuestions
  const cards = yield* Cards
  const kept = yield* records.take(chat, id)
  if (!kept) return undefined
  const { origin } = kept
  const images = [...(kept.job.prompt.images ?? []), ...added]
  const job = { ...kept.job, prompt: { text: "", images } }
  const asker = { engine: job.engine, to: job.place.at, replyTo: job.replyTo, origin }
  const open = { ...kept.open, messageIds: [messageId] }
  const { next, toast, verdict } = react(open, gesture)
  if (verdict !== undefined) yield* cards.retire(asker, open, verdict)
  else if (next !== open) yield* cards.redraw(asker, next)
  if (next.reply) {
    const prompt = { text: answerAsText(next.request, next.reply), images, literal: true }
    return { toast, job: { ...job, id: newId(), replyTo: messageId, prompt } satisfies Job }
  }
  yield* records.set(chat, cardId(next), { origin, job, open: next })
  if (verdict !== undefined) yield* (yield* Delivery).background(cards.show(asker, next))
  return { toast }
})
