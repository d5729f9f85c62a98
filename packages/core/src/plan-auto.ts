// `plan-auto` plans, approves its own plan and goes on at `full`. The chat and `untether run` both follow these rules.
import type { Completed } from "./events.ts"
import type { Level, Permissions } from "./levels.ts"
import type { Capabilities } from "./runner.ts"

/** The prompt that carries out a plan which came as an answer. */
export const GO_AHEAD = "The plan is approved. Go ahead."

/** The level that a turn starts at. */
export const startingLevel = (permissions: Permissions): Level => (permissions === "plan-auto" ? "plan" : permissions)

/** Where an approved plan takes a session. */
export const afterPlan = (permissions: Permissions): Level =>
  permissions === "plan" ? "edits" : permissions === "plan-auto" ? "full" : permissions

/** An engine with no plan request gives its plan as its answer, so a second turn must carry it out. */
export const needsGoAhead = (
  permissions: Permissions | undefined,
  { plans }: Pick<Capabilities, "plans">,
  { outcome }: { readonly outcome: Completed["outcome"] | "interrupted" },
): boolean => permissions === "plan-auto" && !plans && outcome === "done"
