import { type Command, Extensions, Lifecycle } from "@untether/bridge/api"
import { duration } from "@untether/chat"
import { Effect } from "effect"

export const ping: Command = {
  name: "ping",
  description: "Check that the bridge is up",
  bare: true,
  onText: Effect.fnUntraced(function* ({ place }) {
    const summaries = yield* (yield* Extensions).each((hooks) => hooks.summary?.(place.at.chat))
    return [`🏓 pong · up ${duration(yield* (yield* Lifecycle).uptime)}`, ...summaries].join("\n")
  }),
}
