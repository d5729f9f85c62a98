import { defineEngine, type Engine, LEVELS_WITHOUT_SANDBOX } from "@untether/core"
import { Effect, Schema } from "effect"
import { driverOnDemand } from "../on-demand.ts"

export const loadAcp = () => import("./any-agent.ts")

/** Any agent that speaks the Agent Client Protocol on its stdio when started with `command`. */
export const acpEngine = (id: string, [command = id, ...args]: ReadonlyArray<string>): Engine =>
  defineEngine({
    id,
    title: id,
    binary: command,
    capabilities: { levels: LEVELS_WITHOUT_SANDBOX, approvals: true, images: true },
    // Its own settings, such as `QWEN_CODE_…` for `qwen`.
    environment: { prefixes: [`${id.toUpperCase()}_`] },
    options: Schema.Struct({ model: Schema.optional(Schema.String) }),
    make: ({ model }, host) =>
      Effect.map(
        driverOnDemand(async () => (await loadAcp()).makeAnyDriver(id, { command, args }, host), {
          sessions: true,
          models: true,
          inspect: true,
        }),
        (driver) => ({ ...driver, defaults: { model } }),
      ),
  })
