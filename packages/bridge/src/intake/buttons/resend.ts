import { Clock, Effect } from "effect"
import { Runs } from "../../runs/runs.ts"
import type { Once } from "../../store/inbox.ts"
import type { Command } from "../command.ts"
import { heldMessages } from "../held.ts"
import { handleMessage } from "../messages.ts"
import { startPrompt } from "../prompts.ts"

/** The buttons under a message that was held back, such as a mistyped command. */
export const resend: Command = {
  name: "resend",
  onTap: Effect.fnUntraced(function* ({ place, action, id, once, commands }) {
    const runs = yield* Runs
    const held = yield* heldMessages
    const found = yield* held.get(place.at.chat, id)
    const text = found?.texts[Number(action)]
    if (!found || text === undefined) return { toast: "That has been sent already, or has lapsed." }
    if (found.message.sender !== place.sender) return { toast: "Only its sender can choose that." }

    const replaced = runs.get(found.stops)
    if (replaced) yield* runs.cancel(replaced)
    const spend = held.remove(place.at.chat, id)
    const spending: Once = (effect) => once(Effect.zipLeft(effect, spend))
    const card = found.repliesTo?.[Number(action)]
    const replyTo = card ? { id: card, text: "", fromBot: true } : found.message.replyTo
    const message = { ...found.message, text, replyTo, sentAt: yield* Clock.currentTimeMillis }
    const arrival = { place, message, once: spending, settled: found.settled ?? [] }
    yield* found.prompt ? startPrompt(arrival, found.prompt) : handleMessage(arrival, commands)
    yield* spend
    return { removeButtons: true }
  }),
}
