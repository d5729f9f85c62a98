import { Effect } from "effect"
import { Asking } from "../../requests/asking.ts"
import type { Command } from "../command.ts"

/** The buttons of approvals, questions and plans. */
export const ask: Command = {
  name: "ask",
  onTap: ({ place, action, id }) =>
    Effect.flatMap(Asking, (asking) => Effect.map(asking.tap(id, action, place.at.chat), (toast) => ({ toast }))),
}
