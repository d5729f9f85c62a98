import { type Capabilities, GO_AHEAD } from "@untether/core"
import { APPROVE_PLAN } from "../../requests/plan.ts"
import { sequel } from "../../routing/job.ts"
import { heldTo } from "../level.ts"
import type { Alternative } from "../offers.ts"
import type { Result, RunState } from "../state/state.ts"

const RESUME = "You were interrupted part-way. Check what has been done already, then finish the task."

/** What a run's last message offers to do next. */
export const nextSteps = (
  status: RunState,
  result: Result,
  capabilities: Capabilities | undefined,
): ReadonlyArray<Alternative> => {
  const { job, sessionId, promptAccepted, permissions } = status
  const sameSession = sessionId === undefined ? job : { ...job, session: { _tag: "Given" as const, sessionId } }
  if (result.outcome === "interrupted") {
    // An engine that had not acted on the prompt yet may never have stored it.
    const rest = promptAccepted && sessionId !== undefined ? sequel(job, sessionId, RESUME) : sameSession
    return [{ label: "▶️ Resume", job: heldTo(rest, status) }]
  }

  if (result.outcome === "done" && permissions === "plan" && !capabilities?.plans && sessionId !== undefined)
    return [{ label: APPROVE_PLAN, job: { ...sequel(job, sessionId, GO_AHEAD), approvesPlan: true } }]

  const locked = status.resumes
  if (result.failure?.kind === "session-locked" && locked !== undefined) {
    const session = { _tag: "Given" as const, sessionId: locked }
    const copy = { label: "Go on in a copy", job: { ...job, session: { ...session, fork: true } } }
    return [
      { label: "Try again", job: { ...job, session: { ...session, patient: true } } },
      ...(capabilities?.fork ? [copy] : []),
    ]
  }
  return []
}
