import { gist } from "@untether/chat"
import type { Prompt } from "@untether/core"
import { Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { newId } from "../ids.ts"
import { Engines } from "../machines/engines.ts"
import { bareAnswer } from "../requests/bare-words.ts"
import type { Arrival } from "../routing/arrival.ts"
import { followUp, type Job, withContext } from "../routing/job.ts"
import type { Waiting } from "../runs/answers.ts"
import type { Draft } from "../runs/hooks/extensions.ts"
import { checkSize, Runs } from "../runs/runs.ts"
import { Bot } from "../setup.ts"
import { ABOUT } from "../store/origins.ts"
import { withoutMention } from "./admit.ts"
import { downloadImages } from "./attachments.ts"
import { PendingContext, sharedText } from "./pending-context.ts"

const ONLY_A_TYPED_YES =
  "Nothing was approved: a spoken or edited yes does not count. Tap Approve, or reply to the request with a typed yes."

/** Gives a request the words of a message. What an engine cannot take with a reply goes into its turn as a prompt. */
export const answerInWords = Effect.fnUntraced(function* (waiting: Waiting, said: Prompt, replyTo: string | undefined) {
  const { run, kind } = waiting
  const runs = yield* Runs
  const { capabilities } = (yield* (yield* Engines).get(run.job.engine)).engine
  const { images = [] } = said
  const readsWords = kind === "question" || waiting.takesReason || capabilities.denyReason === true
  yield* checkSize(said)
  if (readsWords && images.length === 0) return yield* waiting.answer({ text: said.text })

  const caption = `This picture goes with my reply${said.text ? `: ${said.text}` : "."}`
  const prompt = { text: (!readsWords && said.text) || caption, images, literal: true }
  const job: Job = { ...followUp(run.job, { _tag: "OfRun", runId: run.job.id }, prompt), id: newId(), replyTo }
  yield* runs.submit(job, { wantsToSteer: true })
  yield* waiting.answer({ text: said.text || "(a picture)", after: job.id })
})

const saidIn = Effect.fnUntraced(function* ({ message, after }: Draft) {
  const words = withoutMention(message.text, (yield* Bot).name)
  const parts = [words, message.quote && `(About: ${message.quote})`, sharedText(message), after]
  return { text: parts.filter(Boolean).join("\n\n"), images: yield* downloadImages(message.attachments) }
})

/** A reply to a question that outlived its run. */
export const replyToLateQuestion = Effect.fnUntraced(function* (
  { place, once }: Arrival,
  cardId: string,
  draft: Draft,
) {
  const { requests } = yield* Runs
  const said = yield* saidIn(draft)
  const gesture = { text: said.text || "(a picture)" }
  yield* checkSize(said)
  yield* once(requests.answerLate(place.at.chat, draft.message.replyTo?.id ?? "", cardId, gesture, said.images))
})

/** A message that an open request was waiting for. `typed` is its text before any feature saw it. */
export const answerRequest = Effect.fnUntraced(function* (
  { place, once, settled }: Arrival,
  waiting: Waiting,
  draft: Draft,
  typed: string,
) {
  const { message } = draft
  const delivery = yield* Delivery
  const pending = yield* PendingContext
  const origin = { ...waiting.run.origin, about: ABOUT.progress }
  const say = (text: string, silent: boolean) => delivery.say(place.at, text, { replyTo: message.id, origin, silent })
  const isOnlyText = message.attachments.length === 0 && draft.after === undefined && message.quote === undefined
  const words = withoutMention(message.text, (yield* Bot).name)
  const bare = waiting.kind !== "question" && isOnlyText ? bareAnswer(words) : undefined
  if (bare === "yes" && (message.text !== typed || settled)) return yield* once(say(ONLY_A_TYPED_YES, false))
  if (bare) return yield* once(waiting.answer({ action: bare }))

  const own = yield* saidIn(draft)
  yield* Effect.gen(function* () {
    const kept = yield* pending.take(place)
    yield* answerInWords(waiting, kept ? withContext(own, kept) : own, message.id)
    if (waiting.kind === "question") yield* say(`✓ Answered: ${gist(own.text, 200) || "with a picture"}`, true)
  }).pipe(once)
})
