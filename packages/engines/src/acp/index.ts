import { defineEngine, type Engine, LEVELS_WITHOUT_SANDBOX } from "@untether/core"
import { Effect, Schema } from "effect"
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

/** Any agent that speaks the Agent Client Protocol on its stdio when started with `command`. */
export const acpEngine = (id: string, [command = id, ...args]: ReadonlyArray<string>): Engine => {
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
  return defineEngine({
    id,
    title: id,
    binary: command,
    capabilities: { levels: LEVELS_WITHOUT_SANDBOX, approvals: true, images: true },
    // Its own settings, such as `QWEN_CODE_…` for `qwen`.
    environment: { prefixes: [`${id.toUpperCase()}_`] },
    options: Schema.Struct({ model: Schema.optional(Schema.String) }),
    make: ({ model }, host) => Effect.succeed({ ...makeDriver(host, { command, args }, profile), defaults: { model } }),
  })
}
