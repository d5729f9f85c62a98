import { deskOwner } from "@untether/bridge"
import type { Config } from "@untether/config"
import { Effect } from "effect"
import { changeDesk, describePlugin, fallsShort } from "../desk.ts"
import type { Installation } from "../installation.ts"
import { ok, warning } from "./finding.ts"

const NO_OWNER = "A terminal outside any project goes to no chat. Set `desk.owner_id` to one of `allowed_user_ids`."

export const deskFindings = Effect.fnUntraced(function* (found: Installation, config: Config) {
  const states = yield* changeDesk(found, "status")
  const present = states.filter(({ state }) => state !== "absent" && state !== "blocked")
  if (present.length === 0)
    return states.length === 0 ? [] : [ok("desk", "off. `untether desk install` shares your terminals with the phone")]
  return [
    ...states.map((state) => (fallsShort(state) ? warning : ok)(`desk ${state.engine}`, describePlugin(state))),
    ...(deskOwner(config) === undefined ? [warning("desk", NO_OWNER)] : []),
  ]
})
