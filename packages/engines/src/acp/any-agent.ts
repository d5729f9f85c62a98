import type { Host } from "@untether/core"
import { Effect } from "effect"
import { makeDriver } from "./driver.ts"
import type { Profile } from "./profile.ts"
import { approvalOf, describeCall } from "./tools.ts"

const ASKING = ["default", "ask", "read-only"]

/** ACP obliges no agent to ask, so below `full` we need a mode whose name is known to mean that it will. */
const MODES: Profile["modes"] = {
  plan: ["plan", "read-only"],
  ask: ASKING,
  edits: ASKING,
  sandbox: [],
  auto: ASKING,
  full: ["default"],
}

export const makeAnyDriver = (id: string, launch: Parameters<typeof makeDriver>[1], host: Host) => {
  const profile: Profile = {
    id,
    title: id,
    modes: MODES,
    describe: describeCall,
    request: approvalOf,
    warning: () =>
      Effect.succeed(
        `${id} chooses what it asks about, and ACP cannot make it ask before reading. It may read untether's config, and the bot token in it, unasked.`,
      ),
  }
  return Effect.succeed(makeDriver(host, launch, profile))
}
