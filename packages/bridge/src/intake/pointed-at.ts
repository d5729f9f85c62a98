import { type Attachment, clip, gist } from "@untether/chat"
import type { Prompt } from "@untether/core"
import { Effect } from "effect"
import { cardOfButton } from "../requests/cards.ts"
import type { Arrival } from "../routing/arrival.ts"
import type { Job } from "../routing/job.ts"
import { Extensions, type PointedAt } from "../runs/hooks/extensions.ts"
import { Runs } from "../runs/runs.ts"
import { History } from "../store/history.ts"
import { ABOUT, type Origin, origins } from "../store/origins.ts"
import { downloadImages, isImage } from "./attachments.ts"
import { quoted } from "./pending-context.ts"

/** A longer answer came in parts, and the reply means the one that it was made to. */
const ONE_MESSAGE = 4000

/** A card that a crash kept from being recorded is known by its buttons. */
export const originOfReply = Effect.fnUntraced(function* ({ place, message: { replyTo } }: Arrival) {
  if (!replyTo) return undefined
  const { chat } = place.at
  const recorded = yield* (yield* origins).get(chat, replyTo.id)
  const cardId = replyTo.fromBot ? replyTo.buttons?.map(cardOfButton).find(Boolean) : undefined
  if (recorded || cardId === undefined) return recorded
  const unrecorded: Origin = { about: ABOUT.request, cardId }
  return unrecorded
})

/** Lets the feature that sent a message say what a reply to it points at, or take the reply itself. */
export const askFeatures = Effect.fnUntraced(function* (arrival: Arrival) {
  const about = (yield* originOfReply(arrival))?.about
  if (about === undefined || about in ABOUT) return undefined
  return yield* (yield* Extensions).first((hooks) => hooks.onReply?.(about, arrival))
})

const fileLine = ({ kind, name }: Attachment) => `(${kind}${name ? `: ${gist(name, 200)}` : ""})`

const carrying = (heading: string, text: string, attachments: ReadonlyArray<Attachment> = []) => {
  const all = [text, ...attachments.filter((each) => !isImage(each)).map(fileLine)].filter(Boolean).join("\n")
  return Effect.map(downloadImages(attachments), (images): Prompt => ({ text: quoted(heading, all), images }))
}

/** The run that a reply leads back to, if it is known. A message about a whole session stands for its last run. */
export const runRepliedTo = Effect.fnUntraced(function* (arrival: Arrival) {
  const { runId = "", machine, engine, sessionId } = (yield* originOfReply(arrival)) ?? {}
  const history = yield* History
  if ((yield* Runs).get(runId) || (yield* history.get(runId))) return runId
  return engine && sessionId && (yield* history.latestOfSession({ machine, engine }, sessionId))?.id
})

type Target = Pick<Job, "engine" | "session" | "predecessor">

/** An answer without its header and footer. The agent needs no reminder of what it has only just said. */
const answerOf = Effect.fnUntraced(function* (origin: Origin, shown: string, target: Target) {
  const history = yield* History
  const past = origin.runId === undefined ? undefined : yield* history.get(origin.runId)
  if (!past) return shown
  // It comes with the rest of that conversation.
  if (target.predecessor?.runId === past.id) return ""
  const { session, engine } = target
  const continues = session._tag === "Given" && engine === past.engine && session.sessionId === past.sessionId
  const latest = continues ? yield* history.latestOfSession(past, session.sessionId) : undefined
  if (latest?.id === past.id && past.answer.length <= ONE_MESSAGE) return ""
  return past.answer !== "" && past.answer.length <= ONE_MESSAGE ? past.answer : shown
})

/** What a reply points at, for the agent: the selected words, or else the message, with its pictures. */
export const pointedAt = Effect.fnUntraced(function* (arrival: Arrival, target: Target, given?: PointedAt) {
  const { replyTo, replyElsewhere, quote } = arrival.message
  if (replyElsewhere) {
    const { author, text, attachments } = replyElsewhere
    const known = [quote, text].filter(Boolean).join("\n") || (attachments.length > 0 ? "" : "(its text is not known)")
    return yield* carrying(`Replying to ${gist(author, 80)}, in another chat`, known, attachments)
  }
  if (given) return yield* carrying(clip(given.heading ?? "Replying to", 500), given.material)
  const origin = yield* originOfReply(arrival)
  if (quote !== undefined || !replyTo) return yield* carrying("Replying to", quote ?? "", replyTo?.attachments)
  if (origin?.about === ABOUT.progress) return yield* carrying("", "")
  return origin?.about === ABOUT.answer && !replyTo.attachments?.length
    ? yield* carrying("Replying to an earlier answer", yield* answerOf(origin, replyTo.text, target))
    : yield* carrying("Replying to", replyTo.text, replyTo.attachments)
})
