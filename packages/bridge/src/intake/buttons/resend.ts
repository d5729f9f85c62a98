import { Clock, Effect } from "effect"
import type { Once } from "../../store/inbox.ts"
import type { Command } from "../command.ts"
import { handleMessage } from "../messages.ts"
import { rewordings } from "../rewordings.ts"

/** The buttons under a message that was held back, such as a mistyped command. */
export const resend: Command = {
  name: "resend",
  onTap: Effect.fnUntraced(function* ({ place, action, id, once, commands }) {
    const held = yield* rewordings
    const found = yield* held.get(place.at.chat, id)
    const text = found?.texts[Number(action)]
    if (!found || text === undefined) return { toast: "That has been sent already, or has lapsed." }
    if (found.message.sender !== place.sender) return { toast: "Only its sender can choose that." }

    const spend = held.remove(place.at.chat, id)
    const spending: Once = (effect) => once(Effect.zipLeft(effect, spend))
    const message = { ...found.message, text, sentAt: yield* Clock.currentTimeMillis }
    yield* handleMessage({ place, message, once: spending }, commands, { confirmed: true })
    yield* spend
    return { removeButtons: true }
  }),
}
