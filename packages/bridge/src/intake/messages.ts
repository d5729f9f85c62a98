import { gist } from "@untether/chat"
import { Effect } from "effect"
import { problem } from "../problem.ts"
import { bareAnswer, soundsLikeAnswer } from "../requests/bare-words.ts"
import type { Arrival } from "../routing/arrival.ts"
import { Router } from "../routing/router.ts"
import { type Draft, Extensions } from "../runs/hooks/extensions.ts"
import { lateQuestionJob } from "../runs/late-questions.ts"
import { Runs } from "../runs/runs.ts"
import { ABOUT } from "../store/origins.ts"
import { answerRequest, replyToLateQuestion } from "./answers.ts"
import { downloadImages, isImage } from "./attachments.ts"
import type { Command } from "./command.ts"
import { runCommand } from "./dispatch.ts"
import { askForProject, doubtName, doubtPromptBranch } from "./doubts.ts"
import { holdBack } from "./held.ts"
import { PendingContext, quoted, sharedText } from "./pending-context.ts"
import { originOfReply } from "./pointed-at.ts"
import { startPrompt } from "./prompts.ts"
import { readMessage } from "./reading.ts"
import { doubtStrayAnswer, offerAsAnswer, requestPassedBy } from "./stray-answers.ts"

const prepared = Effect.fnUntraced(function* (first: Draft) {
  let draft: Draft | undefined = first
  for (const { prepare } of (yield* Extensions).all) if (draft && prepare) draft = yield* prepare(draft)
  return draft
})

const addContext = Effect.fnUntraced(function* (arrival: Arrival, { message, after }: Draft) {
  const forwarded = quoted(`Forwarded from ${gist(message.forwardedFrom ?? "", 80)}`, message.text)
  const text = [forwarded, sharedText(message), after].filter(Boolean).join("\n\n")
  const images = yield* downloadImages(message.attachments)
  if (text !== "" || images.length > 0) yield* (yield* PendingContext).add(arrival, { text, images })
})

const refuseUnreadable = ({ message: { attachments, shared } }: Draft) => {
  const unread = attachments.find((attachment) => !isImage(attachment)) ?? (shared?.text === undefined && shared)
  return unread ? problem(`That ${unread.kind} cannot be read here. Send text or a photo.`) : Effect.void
}

/** A yes or no to a request that has gone would be taken by the agent for an answer to something else. */
const doubtLateAnswer = Effect.fnUntraced(function* (arrival: Arrival) {
  if (arrival.settled?.includes("answer") || !bareAnswer(arrival.message.text)) return false
  if ((yield* originOfReply(arrival))?.about !== ABOUT.request) return false
  const ask = "That request has been settled, or has lapsed, so this did not answer it."
  return yield* Effect.as(
    holdBack(arrival, { ask, choices: [{ label: "Send it as a message" }], doubt: "answer" }),
    true,
  )
})

/** Decides what an admitted message is, in this order: a command, not for us, an answer, context, a prompt. */
export const handleMessage = Effect.fnUntraced(function* (given: Arrival, commands: ReadonlyArray<Command>) {
  const { place, message } = given
  const router = yield* Router
  const reading = yield* readMessage(given, commands)
  const { command, args, aliases } = reading
  if (command && given.afterPaste && (command.risky || command.who === "admin")) {
    const ask = `This \`/${command.name}\` may be the end of what you pasted, so it has not been run.`
    return yield* holdBack(given, { ask, choices: [{ label: "▶️ Run it" }], doubt: "paste" })
  }
  if (command) return yield* runCommand(command, { ...given, args, commands })

  const isForward = message.forwardedFrom !== undefined
  const isMaterial = isForward || message.text === ""
  if (!reading.isForUs && !(isMaterial && (yield* (yield* PendingContext).recentPrompt(place)))) return
  if (reading.dotted) return yield* problem(`Commands start with a slash: did you mean /${reading.dotted.name}?`)

  const origin = yield* originOfReply(given)
  const waiting = isForward ? undefined : (yield* Runs).requests.meantBy(message, origin, reading.leadsWithDirective)
  const cardId = isForward || waiting || reading.leadsWithDirective ? undefined : origin?.cardId
  const lateJob = () => (cardId === undefined ? Effect.succeed(undefined) : lateQuestionJob(place.at.chat, cardId))
  const answers = waiting?.run.job ?? (yield* lateJob())
  if (!answers && !isMaterial) {
    if (yield* doubtLateAnswer(given)) return
    if (reading.leadsWithSlash || message.text.trimStart().startsWith("@")) {
      const route = yield* router.resolve(place, message)
      if (yield* doubtName(given, route, reading.names)) return
      // A feature may save a file on the branch before the prompt is looked at.
      const isDue =
        route.machine === undefined || message.attachments.length > 0 || message.replyTo || message.replyElsewhere
      if (isDue && !(yield* doubtPromptBranch(given, route))) return
    }
  }

  const draft = yield* prepared({ message, answers })
  if (!draft) return
  yield* refuseUnreadable(draft)
  const arrival = { ...given, message: draft.message }
  // A download or a transcription takes time, in which the request may have been settled.
  if (waiting?.isOpen()) return yield* answerRequest(arrival, waiting, draft, message.text)
  if (cardId !== undefined && (yield* lateJob())) return yield* replyToLateQuestion(arrival, cardId, draft)
  if (isForward || draft.message.text.trim() === "") return yield* addContext(arrival, draft)
  const mayBeUnbound = reading.inManagedTopic && aliases.length > 0 && draft.message === message
  if (mayBeUnbound && (yield* router.resolve(place, message)).unbound) return yield* askForProject(arrival, aliases)
  const passedBy = yield* requestPassedBy(arrival)
  if (passedBy && soundsLikeAnswer(draft.message.text))
    return yield* doubtStrayAnswer(given, passedBy, draft.message.text)
  yield* startPrompt(arrival, draft)
  if (passedBy) yield* offerAsAnswer(given, passedBy)
})
