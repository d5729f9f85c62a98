import { Effect } from "effect"
import { Runs } from "../../runs/runs.ts"
import type { Command } from "../command.ts"

/** The buttons of approvals, questions and plans. */
export const ask: Command = {
  name: "ask",
  onTap: Effect.fnUntraced(function* ({ place, messageId, action, id, once }) {
    return { toast: yield* once((yield* Runs).requests.tap(place.at.chat, messageId, id, action)) }
  }),
}
