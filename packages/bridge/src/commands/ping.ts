import { Effect } from "effect"
import { Extensions } from "../extension.ts"
import { Lifecycle } from "../lifecycle/lifecycle.ts"
import { duration } from "../text/format.ts"
import type { Command } from "./command.ts"

export const ping: Command = {
  name: "ping",
  description: "Check that the bridge is up",
  onText: Effect.fnUntraced(function* ({ place }) {
    const summaries = yield* (yield* Extensions).each((hooks) => hooks.summary?.(place.at.chat))
    return [`🏓 pong · up ${duration(yield* (yield* Lifecycle).uptime)}`, ...summaries].join("\n")
  }),
}
