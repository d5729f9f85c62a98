// Text that is typed, not as a reply, while an approval or a plan waits. In the waiting run's own lane it is queued,
// and its progress message offers the same choice. Anywhere else, as in handoff mode, it starts at once.
import { sameAddress } from "@untether/chat"
import { Effect } from "effect"
import { bareAnswer } from "../requests/bare-words.ts"
import type { Arrival } from "../routing/arrival.ts"
import { Router } from "../routing/router.ts"
import type { Waiting } from "../runs/answers.ts"
import { Runs } from "../runs/runs.ts"
import { holdBack } from "./held.ts"

/** The sender's own request that this message would not wait behind, unless the message is aimed somewhere. */
export const requestPassedBy = Effect.fnUntraced(function* ({ place, message, settled }: Arrival) {
  if (message.replyTo || settled?.includes("answer") || /^\s*\//.test(message.text)) return undefined
  const waiting = (yield* Runs).requests
    .waitingIn(place.at.chat)
    .filter(({ kind, run: { job } }) => kind !== "question" && sameAddress(job.place.at, place.at))
    .filter(({ run: { job } }) => job.place.sender === place.sender)
  if (waiting.length === 0) return undefined
  const { owner, engine, context, sessionId } = yield* (yield* Router).resolve(place, message)
  const waitsBehind = ({ run: { job } }: Waiting) =>
    owner !== undefined &&
    job.owner === owner &&
    job.engine === engine.value &&
    job.project === context.value.project &&
    job.branch === context.value.branch
  const isAimed = context.source === "directive" || sessionId !== undefined
  return isAimed || waiting.some(waitsBehind) ? undefined : waiting.at(-1)
})

/** Holds back a yes, a no or an objection, which a new run could make nothing of. */
export const doubtStrayAnswer = (arrival: Arrival, { messageIds }: Waiting, text: string) =>
  holdBack(arrival, {
    doubt: "answer",
    ask: "A request is waiting, and this did not answer it. Tap one of its buttons, or reply to it.",
    choices: [
      ...(bareAnswer(text) === "yes" ? [] : [{ label: "❌ Deny it with this", replyTo: messageIds.at(-1) }]),
      { label: "Run this separately" },
    ],
  })

/** Says that a message which has begun a run of its own was no answer, and offers to make it one. */
export const offerAsAnswer = Effect.fnUntraced(function* (arrival: Arrival, { messageIds }: Waiting) {
  const { place, message } = arrival
  const begun = (yield* Runs).all().find(({ job }) => job.place.at.chat === place.at.chat && job.replyTo === message.id)
  if (!begun) return
  yield* holdBack(arrival, {
    doubt: "answer",
    ask: "This runs separately. An earlier request is still waiting.",
    choices: [{ label: "❌ Deny it with this instead", replyTo: messageIds.at(-1) }],
    stops: begun.job.id,
  })
})
