import { gist } from "@untether/chat"
import { Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Engines } from "../machines/engines.ts"
import { problem } from "../problem.ts"
import type { Arrival } from "../routing/arrival.ts"
import { vocabularyOf } from "../routing/route.ts"
import { Router } from "../routing/router.ts"
import { type Draft, Extensions } from "../runs/hooks/extensions.ts"
import { Runs } from "../runs/runs.ts"
import { resolveSettings } from "../settings/resolve.ts"
import { dottedName, isAddressed, isForAnotherBot, leadingCommand } from "./admit.ts"
import { downloadImages, isImage } from "./attachments.ts"
import type { Command } from "./command.ts"
import { runCommand } from "./dispatch.ts"
import { PendingContext, quoted } from "./pending-context.ts"
import { startPrompt } from "./prompts.ts"
import { queryProject, queryTypo } from "./rewordings.ts"

const prepared = Effect.fnUntraced(function* (first: Draft) {
  let draft: Draft | undefined = first
  for (const { prepare } of (yield* Extensions).all) if (draft && prepare) draft = yield* prepare(draft)
  return draft
})

const addContext = Effect.fnUntraced(function* (arrival: Arrival, { message, after }: Draft) {
  const forwarded = quoted(`Forwarded from ${gist(message.forwardedFrom ?? "", 80)}`, message.text)
  const shared = quoted(`Shared ${message.shared?.kind}`, message.shared?.text ?? "")
  const text = [forwarded, shared, after].filter(Boolean).join("\n\n")
  const images = yield* downloadImages(message.attachments)
  if (text !== "" || images.length > 0) yield* (yield* PendingContext).add(arrival, { text, images })
})

/** Text that an open request was waiting for. Returns whether that was the end of it. */
const answerRequest = Effect.fnUntraced(function* (arrival: Arrival) {
  const { place, message } = arrival
  const request = (yield* Runs).requests.meantBy(message)
  if (!request) return false
  if (request.kind === "question") {
    const told = (yield* Delivery).say(place.at, `✓ Answered: ${gist(message.text, 200)}`, {
      replyTo: message.id,
      silent: true,
    })
    return yield* Effect.as(arrival.once(Effect.zipRight(request.answer, told)), true)
  }
  const { capabilities } = (yield* (yield* Engines).get(request.engine)).engine
  if (capabilities.denyReason) return yield* Effect.as(arrival.once(request.answer), true)
  // The engine cannot be given a reason with the denial, so it follows as a message.
  yield* startPrompt(
    { ...arrival, once: (effect) => arrival.once(Effect.zipRight(request.answer, effect)) },
    { steer: true },
  )
  return true
})

/** Decides what an admitted message is, in this order: a command, not for us, context, an answer, a prompt. */
export const handleMessage = Effect.fnUntraced(function* (
  given: Arrival,
  commands: ReadonlyArray<Command>,
  { confirmed = false } = {},
) {
  const { place, message } = given
  const router = yield* Router
  const around = yield* router.surroundings(place)
  const { botName, engines, aliases } = vocabularyOf(around)
  const directives = [...engines, ...aliases]
  const named = (name: string | undefined) =>
    directives.includes(name ?? "") ? undefined : commands.find((command) => command.name === name && command.onText)

  const typed = message.forwardedFrom === undefined ? message.text : ""
  const leading = leadingCommand(typed, botName)
  const command = named(leading?.name)
  if (command && leading) return yield* runCommand(command, { ...given, args: leading.args, commands })
  if (isForAnotherBot(typed, botName)) return

  const listening = resolveSettings(around, around.config.default_engine).listen.value === "all"
  const followsPrompt = typed === "" && (yield* (yield* PendingContext).recentPrompt(place)) !== undefined
  if (!listening && !followsPrompt && !isAddressed(message, botName, directives)) return
  const typo = named(dottedName(typed))
  if (typo) return yield* problem(`Commands start with a slash: did you mean /${typo.name}?`)
  if (leading && !confirmed) {
    const names = [...commands.flatMap(({ name, onText }) => (onText ? [name] : [])), ...directives]
    if (yield* queryTypo(given, yield* router.resolve(place, message), names)) return
  }

  const draft = yield* prepared({ message })
  if (!draft) return
  const arrival = { ...given, message: draft.message }
  const { text, attachments, forwardedFrom } = draft.message
  const { shared } = draft.message
  const unread = attachments.find((attachment) => !isImage(attachment)) ?? (shared?.text === undefined && shared)
  if (unread) return yield* problem(`That ${unread.kind} cannot be read here. Send text or a photo.`)
  if (forwardedFrom !== undefined || text.trim() === "") return yield* addContext(arrival, draft)
  if (attachments.length === 0 && draft.after === undefined && (yield* answerRequest(arrival))) return
  const mayBeUnbound = around.topic !== undefined && aliases.length > 0 && draft.message === message
  if (mayBeUnbound && (yield* router.resolve(place, message)).unbound) return yield* queryProject(arrival, aliases)
  yield* startPrompt(arrival, draft)
})
