import { type Level, Permissions, type Settings } from "@untether/core"
import { Effect, Schema } from "effect"
import { Extensions } from "../extension.ts"
import { Grants } from "../requests/grants.ts"
import { Router } from "../routing/router.ts"
import { isOn, resolveSettings } from "../settings/resolve.ts"
import { briefing } from "./briefing.ts"
import type { Job } from "./job.ts"

type Asked = Pick<Job, "permissions" | "untrusted">

/** Where an approved plan takes a session. */
export const afterPlan = (permissions: Permissions): Level =>
  permissions === "plan" ? "edits" : permissions === "plan-auto" ? "full" : permissions

const permissionsInForce = (job: Asked, chosen: Permissions, planApproved: boolean): Permissions => {
  const capped = job.untrusted && (chosen === "auto" || chosen === "full" || chosen === "plan-auto") ? "edits" : chosen
  const permissions = job.permissions ?? capped
  return planApproved ? afterPlan(permissions) : permissions
}

/** How a turn in this session would run now. */
export const turnSettings = Effect.fnUntraced(function* (
  job: Asked & Pick<Job, "place" | "engine">,
  sessionId: string | undefined,
) {
  const around = yield* (yield* Router).surroundings(job.place)
  const resolved = resolveSettings(around, job.engine)
  const planApproved = yield* (yield* Grants).plans.has({ chat: job.place.at.chat, engine: job.engine, sessionId })
  const { value, source } = resolved.permissions
  const permissions = permissionsInForce(job, Schema.is(Permissions)(value) ? value : "ask", planApproved)
  const extras = (yield* Extensions).all.map((hooks) => hooks.briefing?.(around.config))
  const settings: Settings = {
    level: permissions === "plan-auto" ? "plan" : permissions,
    strict: job.permissions !== undefined || source === "topic" || source === "chat",
    askEdits: isOn(resolved.diffPreview),
    model: resolved.model.value,
    reasoning: resolved.reasoning.value,
    instructions: briefing(around.config, isOn(resolved.questions), extras),
  }
  return { resolved, permissions, settings }
})
