import { type Edit, type Message, sameAddress } from "@untether/chat"
import { Clock, Effect } from "effect"
import type { Arrival } from "../routing/arrival.ts"
import { placeOf } from "../routing/place.ts"
import { type EditedPrompt, Extensions } from "../runs/hooks/extensions.ts"
import { Runs } from "../runs/runs.ts"
import type { Run } from "../runs/state/run.ts"
import { isUnsent } from "../runs/state/state.ts"
import type { Once } from "../store/inbox.ts"
import type { Command } from "./command.ts"
import { runCommand } from "./dispatch.ts"
import { joined } from "./gather.ts"
import { heard } from "./heard.ts"
import { holdBack } from "./held.ts"
import { readMessage } from "./reading.ts"
import { CARRIES_A_PROMPT, revise } from "./revise.ts"
import type { Services } from "./services.ts"

/** Changes a prompt that no engine has had yet. False if it is too late, or the edit would have it run elsewhere. */
const amend = Effect.fnUntraced(function* ({ arrival, revise }: EditedPrompt, run: Run) {
  const revised = isUnsent(run.status) ? yield* revise(run.job) : undefined
  if (revised?.engine !== run.job.engine || revised.typed === run.job.typed || !isUnsent(run.status)) return false
  return yield* arrival.once((yield* Runs).amend(run, revised))
})

const question = (run: Run | undefined, isCommand: boolean) => {
  if (isCommand && !run)
    return { ask: "An edited command does not run by itself. What it did before stays.", label: "▶️ Run it" }
  if (!run) return { ask: "The agent has not seen this edit.", label: "▶️ Send the edited message" }
  return run.status.phase === "queued"
    ? { ask: "The queued prompt does not have this edit.", label: "Replace it" }
    : { ask: "The agent is working from the words before your edit.", label: "⏹ Stop and rerun" }
}

/** An edit changes a prompt that is still queued. Any other edit is taken by a feature, or answered with a button that acts on it. */
export const handleEdit = Effect.fnUntraced(function* (edit: Edit, given: Once, commands: ReadonlyArray<Command>) {
  const { attachments = [], sentAt = yield* Clock.currentTimeMillis } = edit
  const edited: Message = { ...edit, _tag: "Message", attachments, sentAt }
  const records = yield* heard
  // A live location moves by edits.
  const parts = edit.shared ? undefined : yield* records.withEdit(edited)
  if (!parts) return
  const message = parts.reduce(joined)
  const once: Once = (effect) => given(Effect.zipLeft(effect, records.note(parts)))
  const arrival: Arrival = { place: placeOf(message), message, once }
  const run = (yield* Runs).all().find(({ job }) => job.replyTo === message.id && sameAddress(job.place.at, message.at))
  const { command, args, isForUs } = yield* readMessage(arrival, commands)
  if (!run && !isForUs) return

  const isPrompt = !command || CARRIES_A_PROMPT.test(message.text)
  const hasNewMedia = yield* records.hasNewMedia(parts)
  const services = yield* Effect.context<Services>()
  const prompt: EditedPrompt = { arrival, revise: (job) => Effect.provide(revise(arrival, hasNewMedia, job), services) }
  if (run && isPrompt && (yield* amend(prompt, run))) return
  const askFeatures = (yield* Extensions).first((hooks) => hooks.onPromptEdit?.(prompt))
  const verdict = isPrompt && run?.status.phase !== "queued" ? yield* askFeatures : undefined
  if (verdict === "handled") return
  if (command?.onEdit) yield* runCommand(command, { ...arrival, args, commands }, command.onEdit)
  else {
    const { ask, label } = question(run, command !== undefined)
    const said = verdict ? `${ask} ${verdict.whyNot}` : ask
    yield* holdBack(arrival, { ask: said, choices: [{ label }], doubt: "edit", stops: run?.job.id })
  }
  yield* once(Effect.void)
})
