import { afterPlan, allowsLess, Permissions } from "@untether/core"
import { Effect, Schema } from "effect"
import { Grants } from "../requests/grants.ts"
import type { Allowance, Job } from "../routing/job.ts"
import { Router } from "../routing/router.ts"
import { isOn, type Resolved, resolveSettings } from "../settings/resolve.ts"

export type LevelSource = Pick<Job, "place" | "machine" | "engine" | "permissions" | "untrusted" | "ceiling">

const lower = (one: Permissions, other: Permissions) => (allowsLess(other, one) ? other : one)

const allowanceOf = (job: LevelSource, resolved: Resolved, planApproved: boolean): Allowance => {
  const { value, source } = resolved.permissions
  const chosen = Schema.is(Permissions)(value) ? value : "ask"
  const wanted = job.permissions ?? (job.untrusted ? lower(chosen, "edits") : chosen)
  const most = job.ceiling?.permissions ?? "full"
  return {
    permissions: planApproved ? lower(afterPlan(wanted), afterPlan(most)) : lower(wanted, most),
    strict: job.permissions !== undefined || source === "topic" || source === "chat" || job.ceiling?.strict === true,
    askEdits: isOn(resolved.diffPreview) || job.ceiling?.askEdits === true,
  }
}

/** What a turn of this job in this session would be allowed now, with the settings that decide it. */
export const levelNow = Effect.fnUntraced(function* (job: LevelSource, sessionId: string | undefined) {
  const around = yield* (yield* Router).surroundings(job.place)
  const resolved = resolveSettings(around, job.engine)
  const planApproved = yield* (yield* Grants).plans.has({
    chat: job.place.at.chat,
    machine: job.machine,
    engine: job.engine,
    sessionId,
  })
  return { config: around.config, resolved, allowance: allowanceOf(job, resolved, planApproved) }
})

/** A job that follows from a run, held to what that run was allowed. */
export const heldTo = (
  job: Job,
  { permissions, strict = false, askEdits = false }: { readonly [K in keyof Allowance]?: Allowance[K] | undefined },
): Job => (permissions === undefined ? job : { ...job, ceiling: { permissions, strict, askEdits } })
