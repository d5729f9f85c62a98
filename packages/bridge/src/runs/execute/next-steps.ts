import { type Capabilities, type FailureKind, GO_AHEAD } from "@untether/core"
import { APPROVE_PLAN } from "../../requests/plan.ts"
import { carryOn, sequel } from "../../routing/job.ts"
import { heldTo } from "../level.ts"
import type { Alternative } from "../offers.ts"
import type { Run } from "../state/run.ts"
import type { Result } from "../state/state.ts"

const INTERRUPTED = "You were interrupted part-way."

const FAILED = "An error stopped you part-way."

/** What can pass, or be put right, with the prompt left as it is. A limit has choices of its own. */
const WORTH_RETRYING: ReadonlyArray<FailureKind> = [
  "login",
  "network",
  "provider",
  "no-access",
  "missing",
  "cut-off",
  "stream-idle",
]

/** What a run's last message offers to do next. */
export const nextSteps = (
  { status, activity, unprompted }: Run,
  result: Result,
  capabilities: Capabilities | undefined,
): ReadonlyArray<Alternative> => {
  const { job, sessionId, promptAccepted, permissions } = status
  const sameSession = sessionId === undefined ? job : { ...job, session: { _tag: "Given" as const, sessionId } }
  if (result.outcome === "interrupted") {
    if (status.atDesk) return []
    // An engine that had not acted on the prompt yet may never have stored it.
    const rest = promptAccepted && sessionId !== undefined ? carryOn(job, sessionId, INTERRUPTED) : sameSession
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
  if (result.outcome !== "error") return []

  const { kind = "other" } = result.failure ?? {}
  if (kind === "context-full" && sessionId !== undefined)
    return [
      ...(capabilities?.compact
        ? [{ label: "/compact", job: heldTo(sequel(job, sessionId, "/compact"), status) }]
        : []),
      ...(unprompted
        ? []
        : [{ label: "Retry in a /new session", job: heldTo({ ...job, session: { _tag: "New" } }, status) }]),
    ]
  // With no session, any other error is a refusal to start, which would only come again.
  if (kind === "other" ? sessionId === undefined : !WORTH_RETRYING.includes(kind)) return []
  const partWay = (activity.count > 0 || unprompted) && sessionId !== undefined
  return [{ label: "Retry", job: heldTo(partWay ? carryOn(job, sessionId, FAILED) : sameSession, status) }]
}
