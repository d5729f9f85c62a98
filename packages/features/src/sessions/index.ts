import type { Command, Feature } from "@untether/bridge/api"
import { Effect } from "effect"
import { pickAtDesk, withDeskSessions } from "./at-desk.ts"
import { goBack } from "./go-on.ts"
import { listRecent, pickRecent } from "./recent.ts"
import { pickFound, search, turnPage } from "./search.ts"

const command: Command = {
  name: "sessions",
  description: "Pick up a recent session, or search old ones",
  overtakable: true,
  onText: (call) => (call.args === "" ? withDeskSessions(call.place.at.chat, listRecent(call)) : search(call)),
  onTap: (tap) => {
    const [action, number] = tap.action.split(".")
    if (action === "desk") return pickAtDesk(tap)
    if (action === "page") return turnPage(tap, Number(number))
    if (action === "go") return pickFound(tap, Number(number))
    return action === "back" ? goBack(tap) : pickRecent(tap)
  },
}

/** `/sessions`. */
export const sessions: Feature = Effect.succeed({ commands: [command] })
