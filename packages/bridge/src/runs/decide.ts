import { paragraphs, rich } from "@untether/chat"
import { type Approval, type Question, Reply, type Request } from "@untether/core"
import { Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Spool } from "../delivery/spool.ts"
import { approvalAsk, approvalDocuments } from "../requests/approval.ts"
import { type Ask, Asking } from "../requests/asking.ts"
import { Grants, grantFor, type SessionRef } from "../requests/grants.ts"
import { planAsk, planBody } from "../requests/plan.ts"
import { questionAsk } from "../requests/question.ts"
import { isOn } from "../settings/resolve.ts"
import { afterPlan } from "./level.ts"
import type { Run } from "./state/run.ts"

const ASSUME = "The user has turned questions off. Make a sensible assumption, say what you assumed, and go on."

const envelopeOf = (run: Run) => ({ to: run.job.place.at, replyTo: run.job.replyTo, origin: run.origin })

export const sessionOf = ({ job, status }: Run): SessionRef => ({
  chat: job.place.at.chat,
  engine: job.engine,
  sessionId: status.sessionId,
})

/** The run counts as waiting, not as stalled, for as long as a person has the request. */
const askPerson = <A>(run: Run, id: string, request: Request, ask: Omit<Ask<A>, "envelope">) => {
  const mark = (change: () => unknown) =>
    Effect.map(Clock.currentTimeMillis, (now) => {
      change()
      run.activity.lastSignAt = now
      run.update()
    })
  return Effect.acquireUseRelease(
    mark(() => run.activity.waitingOn.set(id, request)),
    () => Effect.flatMap(Asking, (asking) => asking.ask({ ...ask, envelope: envelopeOf(run) })),
    () => mark(() => run.activity.waitingOn.delete(id)),
  )
}

const decideApproval = Effect.fnUntraced(function* (run: Run, id: string, approval: Approval) {
  const { approvals } = yield* Grants
  const planning = run.status.permissions === "plan" || run.status.permissions === "plan-auto"
  const grant = planning || run.status.sessionId === undefined ? undefined : grantFor(approval)
  const session = () => ({ ...sessionOf(run), directory: run.job.directory })
  if (grant && (yield* approvals.has(session(), grant.key))) return Reply.Approve({})
  for (const { name, text } of approvalDocuments(approval)) {
    const file = yield* Effect.orDie((yield* Spool).text(name, text))
    yield* (yield* Delivery).post({ ...envelopeOf(run), body: rich(""), file, silent: true, ephemeral: true })
  }
  const { reply, forSession } = yield* askPerson(
    run,
    id,
    approval,
    approvalAsk(run.job.engine, approval, grant?.covers),
  )
  if (grant && forSession) yield* approvals.add(session(), grant.key)
  return reply
})

const decideQuestions = (run: Run, id: string, questions: ReadonlyArray<Question>) => {
  if (run.status.settings && !isOn(run.status.settings.questions)) return Effect.succeed(Reply.Deny({ reason: ASSUME }))
  const answers = Effect.forEach(questions, (question, index) =>
    askPerson(run, id, { kind: "question", questions: [question] }, questionAsk(question, index, questions.length)),
  )
  return Effect.map(answers, (all) => Reply.Answer({ answers: all }))
}

/** Moves the run and its session on from planning, and returns the level that they have now. */
const approvePlan = Effect.fnUntraced(function* (run: Run) {
  const level = afterPlan(run.status.permissions ?? "plan")
  yield* (yield* Grants).plans.add(sessionOf(run))
  run.update({ permissions: level })
  return level
})

/** At `plan-auto` the plan is shown, and approved on the user's behalf. */
export const approvePlanUnasked = Effect.fnUntraced(function* (run: Run, text: string) {
  const body = paragraphs(planBody(run.job.engine, text), "✅ Approved for you (plan-auto)")
  yield* (yield* Delivery).post({ ...envelopeOf(run), body, silent: true })
  return yield* approvePlan(run)
})

const decidePlan = Effect.fnUntraced(function* (run: Run, id: string, text: string) {
  if (run.status.permissions === "plan-auto") return Reply.Approve({ level: yield* approvePlanUnasked(run, text) })
  const { reply } = yield* askPerson(run, id, { kind: "plan", text }, planAsk(run.job.engine, text))
  return reply._tag === "Approve" ? Reply.Approve({ level: yield* approvePlan(run) }) : reply
})

/** Answers an engine's request from what was already chosen or granted, or else by asking. */
export const decide = Effect.fnUntraced(function* (run: Run, id: string, request: Request) {
  switch (request.kind) {
    case "approval":
      return yield* decideApproval(run, id, request)
    case "question":
      return yield* decideQuestions(run, id, request.questions)
    case "plan":
      return yield* decidePlan(run, id, request.text)
  }
})
