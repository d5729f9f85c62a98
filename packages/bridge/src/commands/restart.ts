import { Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Lifecycle } from "../lifecycle/lifecycle.ts"
import { Setup } from "../setup.ts"
import type { Command } from "./command.ts"

export const restart: Command = {
  name: "restart",
  description: "Restart the bridge",
  who: "admin",
  onText: Effect.fnUntraced(function* ({ place, message, once }) {
    if ((yield* Setup).embedded) return "This bridge is part of another program. Restart that on its machine."
    const lifecycle = yield* Lifecycle
    if (yield* lifecycle.isEnding) return "A restart is under way already."
    // Settled first, or the next process would find this message and restart again.
    yield* once((yield* Delivery).say(place.at, "🔄 Restarting…", { replyTo: message.id }))
    yield* lifecycle.end("restart")
  }),
}
