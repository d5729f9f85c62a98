import { type Command, Delivery, holdBack, Lifecycle, problem, Setup } from "@untether/bridge/api"
import { Effect } from "effect"

export const restart: Command = {
  name: "restart",
  description: "Restart the bridge",
  who: "admin",
  onText: Effect.fnUntraced(function* (call) {
    const { place, message, once, args } = call
    if (args !== "")
      return yield* holdBack(call, {
        ask: "`/restart` restarts the bridge, and takes no words. Which do you mean?",
        choices: [
          { label: "Ask the agent", text: `restart ${args}` },
          { label: "Restart the bridge", text: "/restart" },
        ],
      })
    const { embedded, tryRestart = Effect.void } = yield* Setup
    if (embedded) return "This bridge is part of another program. Restart that on its machine."
    const lifecycle = yield* Lifecycle
    yield* Effect.mapError(Effect.unlessEffect(tryRestart, lifecycle.isEnding), ({ message: why }) =>
      problem(`The bridge was not restarted, as it would not have come back. It carries on as it was.\n${why}`),
    )
    if (yield* lifecycle.isEnding) return "A restart is under way already."
    // Settled first, or the next process would find this message and restart again.
    yield* once((yield* Delivery).say(place.at, "🔄 Restarting…", { replyTo: message.id }))
    yield* lifecycle.end("restart")
  }),
}
