import { deskOwner } from "@untether/bridge"
import type { Config } from "@untether/config"
import type { DeskPluginState } from "@untether/machine"
import { Effect, Option } from "effect"
import { changeDesk, describePlugin, fallsShort } from "../desk.ts"
import type { Installation } from "../installation.ts"
import { askBridge, bridgeOf } from "../worker/control.ts"
import { ok, warning } from "./finding.ts"

const NO_OWNER = "A terminal outside any project goes to no chat. Set `desk.owner_id` to one of `allowed_user_ids`."
const OFF = "off. `untether desk install` shares your terminals with the phone"
const ANSWER_WITHIN = "5 seconds"

const isPresent = ({ state }: DeskPluginState) => state !== "absent" && state !== "blocked"

const findingsOf = (states: ReadonlyArray<DeskPluginState>, suffix = "") =>
  states.some(isPresent)
    ? states.map((state) => (fallsShort(state) ? warning : ok)(`desk ${state.engine}${suffix}`, describePlugin(state)))
    : []

/** Plugins there report to the running bridge's worker, so only that can tell. An absent machine has its own finding. */
const findingsOn = (found: Installation, machine: string) =>
  askBridge(bridgeOf(found, undefined), ({ DeskPlugins }) => DeskPlugins({ machine, action: "status" })).pipe(
    Effect.timeout(ANSWER_WITHIN),
    Effect.map(Option.getOrElse(() => [])),
    Effect.match({ onSuccess: (states) => findingsOf(states, ` on ${machine}`), onFailure: () => [] }),
  )

export const deskFindings = Effect.fnUntraced(function* (found: Installation, config: Config) {
  const here = yield* changeDesk(found, "status")
  const elsewhere = yield* Effect.forEach(Object.keys(config.machines), (machine) => findingsOn(found, machine), {
    concurrency: "unbounded",
  })
  const findings = [...findingsOf(here), ...elsewhere.flat()]
  if (findings.length === 0) return here.length === 0 ? [] : [ok("desk", OFF)]
  return deskOwner(config) === undefined ? [...findings, warning("desk", NO_OWNER)] : findings
})
