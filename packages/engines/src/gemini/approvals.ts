import { pathToFileURL } from "node:url"
import { engineError, type Host, holdsPrivate, placesOf } from "@untether/core"
import { Effect, Schema } from "effect"
import type { Profile } from "../acp/profile.ts"
import type { Requests } from "../acp/requests.ts"
import { denialOf } from "../denial.ts"
import { typed } from "../fields.ts"
import { makeGate } from "../gate.ts"
import { installFile } from "../install.ts"
import { geminiFolder } from "./about.ts"
import { approvalOfCall, Call, isAllowedByUser } from "./calls.ts"
import { GATE_VARIABLE, PRELOAD } from "./preload.ts"

const Hook = Schema.Union(typed("hello", {}), typed("hooks", { any: Schema.Boolean }), Call)

const UNCHECKED_WARNING =
  "untether cannot check this Gemini CLI's reads or the commands that it deems safe, as happens in a container or with a build that is not npm's."
const HOW_TO_FIX = "Install it with `npm install -g @google/gemini-cli` and run it outside a container"

/** Puts each call of one Gemini process to the policy. Gives the variables to start it with, and its profile's part. */
export const makeApprovals = Effect.fnUntraced(function* (host: Host) {
  let greeted = false
  let hasNoHooks = false
  let requests: Requests | undefined

  const onCall = Effect.fnUntraced(function* (call: Call) {
    if (call.decision === "deny") return `Tool execution for "${call.tool}" denied by policy.`
    const approval = yield* approvalOfCall(call)
    // To the policy, writing a plan is a read.
    const stopped = requests && (yield* requests.beforeCall(call.kind === "edit" ? undefined : approval))
    if (stopped !== undefined || !approval) return stopped
    const decided = requests && (yield* requests.decide({ ...approval, takesReason: true }, isAllowedByUser(call)))
    return denialOf(decided?.reply)
  })
  const gate = yield* makeGate(Hook, (hook) => {
    if (hook.type === "call") return onCall(hook)
    if (hook.type === "hooks") hasNoHooks = !hook.any
    greeted = true
    return Effect.succeed(undefined)
  })
  const preload = pathToFileURL(yield* installFile(geminiFolder(host), PRELOAD, ".mjs")).href

  const profile: Pick<Profile, "attach" | "gatesWrites" | "warning"> = {
    gatesWrites: () => hasNoHooks,
    attach: (given) => {
      requests = given
    },
    warning: Effect.fnUntraced(function* (bounds) {
      if (greeted) return undefined
      if (!holdsPrivate(yield* placesOf(bounds))) return `${UNCHECKED_WARNING} ${HOW_TO_FIX} to have them checked.`
      return yield* engineError(
        `${UNCHECKED_WARNING} This project holds the bot token. ${HOW_TO_FIX}, or choose another project.`,
      )
    }),
  }
  const NODE_OPTIONS = `${host.env.NODE_OPTIONS ?? ""} --import=${preload}`.trim()
  return { env: { [GATE_VARIABLE]: gate, NODE_OPTIONS }, profile }
})
