import type { Permissions } from "@untether/core"
import { Schema } from "effect"
import { extraArgument, setting } from "../fields.ts"

const Mode = Schema.Literal("default", "plan", "plan-auto", "auto", "acceptEdits", "bypassPermissions")

export const MODES: Readonly<Record<typeof Mode.Type, Permissions>> = {
  default: "ask",
  plan: "plan",
  "plan-auto": "plan-auto",
  auto: "auto",
  acceptEdits: "edits",
  bypassPermissions: "full",
}

export const SKIP_PERMISSIONS = "--dangerously-skip-permissions"

const RESERVED =
  /^(-[prc]|--(print|output-format|input-format|resume|continue|permission-mode|permission-prompt-tool))(=|$)/

export const Options = Schema.Struct({
  model: setting,
  permission_mode: Schema.optional(Mode),
  allowed_tools: Schema.optional(Schema.Union(Schema.Array(Schema.String), Schema.String)),
  dangerously_skip_permissions: Schema.optional(Schema.Boolean),
  use_api_billing: Schema.optional(Schema.Boolean),
  extra_args: Schema.optional(Schema.Array(extraArgument(RESERVED))),
  stream_idle_timeout_ms: Schema.optional(Schema.Int.pipe(Schema.positive())),
})
export type Options = typeof Options.Type

/** The level that the table's older keys choose. Planning outranks skipping permissions. */
export const configuredPermissions = (options: Options): Permissions | undefined => {
  const mode = options.permission_mode && MODES[options.permission_mode]
  const skips = options.dangerously_skip_permissions || options.extra_args?.includes(SKIP_PERMISSIONS)
  return skips && !mode?.startsWith("plan") ? "full" : mode
}
