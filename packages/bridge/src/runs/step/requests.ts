import { type AgentMessage, afterPlan, asksForSecret, Reply, type Request } from "@untether/core"
import type { Gesture } from "../../requests/card.ts"
import { type Grant, grantFor } from "../../requests/grants.ts"
import { isRoutine } from "../../requests/kinds.ts"
import { cardId, isWaiting, type OpenRequest, react, UNREACHABLE } from "../../requests/open-request.ts"
import { isOn } from "../../settings/resolve.ts"
import type { RunState } from "../state/state.ts"
import { andThen, type Step, Task, Write } from "./messages.ts"
import { markSent, sayBefore } from "./said.ts"

const ASSUME = "The user has turned questions off. Make a sensible assumption, say what you assumed, and go on."

const NO_SECRETS =
  "The user is in a chat, where a secret cannot be entered safely. Tell them how to provide it on this machine instead."
const SECRET_WARNING =
  "The agent asked for a secret. That was declined, since a chat keeps what is typed. Provide it on the machine that runs the agent."

/** While a run plans, nothing is granted, and no grant counts. */
export const takesGrants = ({ permissions, sessionId, atDesk }: RunState): boolean =>
  !atDesk && permissions !== "plan" && permissions !== "plan-auto" && sessionId !== undefined

export const findCard = ({ requests }: RunState, id: string): OpenRequest | undefined =>
  requests.find((open) => isWaiting(open) && cardId(open) === id)

/** Moves the run and its session on from planning. At `plan-auto` nobody was asked, so the plan is shown. */
export const approvePlan = (state: RunState, unseen?: string): Step => ({
  state: { ...state, permissions: afterPlan(state.permissions ?? "plan") },
  writes: [...(unseen === undefined ? [] : [Write.PostApprovedPlan({ text: unseen })]), Write.GrantPlan()],
})

const deskLabel = ({ project, branch, machine, directory }: RunState["job"]) =>
  [project ?? directory, branch && `@${branch}`, machine && `on ${machine}`].filter(Boolean).join(" ")

const put = (state: RunState, open: OpenRequest): RunState => ({
  ...state,
  requests: state.requests.some(({ id }) => id === open.id)
    ? state.requests.map((each) => (each.id === open.id ? open : each))
    : [...state.requests, open],
})

/** A request is either before a person, or on its way back to the engine. */
export const pursue = (state: RunState, open: OpenRequest): Task =>
  isWaiting(open) ? Task.ShowCard({ open }) : Task.Respond({ turnId: state.turn?.id ?? "", open })

const advance = (state: RunState, given: OpenRequest, unseenPlan?: string): Step => {
  const approvesPlan = !state.atDesk && given.request.kind === "plan" && given.reply?._tag === "Approve"
  const open = approvesPlan
    ? { ...given, reply: Reply.Approve({ level: afterPlan(state.permissions ?? "plan") }) }
    : given
  const kept: Step = { state: put(state, open), tasks: [pursue(state, open)] }
  return approvesPlan ? andThen(kept, (next) => approvePlan(next, unseenPlan)) : kept
}

/** The reply that what was already chosen or granted gives, if any. */
const standingReply = (state: RunState, request: Request, granted: boolean) => {
  const { permissions, settings, restAllowed, atDesk } = state
  if (atDesk) return undefined
  if (request.kind === "approval")
    return takesGrants(state) && (granted || (restAllowed && isRoutine(request))) ? Reply.Approve({}) : undefined
  if (request.kind === "plan") return permissions === "plan-auto" ? Reply.Approve({}) : undefined
  if (asksForSecret(request)) return Reply.Deny({ reason: NO_SECRETS })
  if (settings && !isOn(settings.questions)) return Reply.Deny({ reason: ASSUME })
  return request.questions.length === 0 ? Reply.Answer({ answers: [] }) : undefined
}

export const raise = (
  state: RunState,
  id: string,
  request: Request,
  given: { token: string; granted: boolean; kind?: Grant | undefined; said?: ReadonlyArray<AgentMessage> | undefined },
): Step => {
  if (state.requests.some((open) => open.id === id)) return { state }
  const choices =
    request.kind === "approval" && takesGrants(state)
      ? { grant: grantFor(request), kind: given.kind, mayAllowMore: true }
      : {}
  const reply = standingReply(state, request, given.granted)
  const desk = state.atDesk ? { desk: deskLabel(state.job) } : {}
  const open = { id, request, token: given.token, ...choices, ...desk, messageIds: [], answers: [], ticked: [], reply }
  const plan = request.kind === "plan" ? request.text : undefined
  const isShown = reply === undefined || plan !== undefined
  const writes = asksForSecret(request) ? [Write.Warn({ text: SECRET_WARNING })] : []
  return andThen(isShown ? sayBefore(state, given.said ?? [], plan) : { state, writes }, (next) =>
    advance(next, open, plan),
  )
}

/** The engine no longer waits for these. */
export const withdraw = (state: RunState, gone: ReadonlyArray<OpenRequest>, verdict = "⌛ No longer needed"): Step =>
  gone.length === 0
    ? { state }
    : {
        state: { ...state, requests: state.requests.filter((open) => !gone.includes(open)) },
        writes: gone.filter(isWaiting).map((open) => Write.RetireCard({ open, verdict })),
      }

const TOO_LATE = "🖥 That request had been answered at the desk already, so the answer from here was not used."

/** In a terminal, a request's end is `ok` unless the desk's answer is the one that counted. */
export const settledAtDesk = (state: RunState, gone: ReadonlyArray<OpenRequest>, ok: boolean | undefined): Step =>
  andThen(withdraw(state, gone, ok || state.stop ? undefined : "🖥 Settled at the desk"), (next) => ({
    state: next,
    writes: !ok && !state.stop && !gone.every(isWaiting) ? [Write.Say({ messages: [{ text: TOO_LATE }] })] : [],
  }))

/** What a question that the agent does not wait on adds to the answer, while nobody has answered it. */
export const textIfUnanswered = (open: OpenRequest): string | undefined =>
  isWaiting(open) && open.request.kind === "question" ? open.request.ifUnanswered : undefined

/** At a turn's end, such questions keep their buttons, and so are not said again as text. */
export const leaveQuestionsOpen = (state: RunState): Step => {
  const { sessionId, requests } = state
  const left = requests.filter((open) => textIfUnanswered(open) !== undefined)
  if (left.length === 0 || sessionId === undefined) return { state }
  const texts = left.map((open) => ({ text: textIfUnanswered(open)?.trim() ?? "" }))
  return {
    state: { ...markSent(state, texts), requests: requests.filter((open) => !left.includes(open)) },
    writes: left.map((open) => Write.KeepQuestion({ open, sessionId })),
  }
}

/** Settles the waiting requests that a new grant, or a new level, covers. */
export const reconsider = (state: RunState, grant?: Grant): Step =>
  state.requests.filter(isWaiting).reduce<Step>(
    (soFar, open) =>
      andThen(soFar, (now) => {
        const granted = grant !== undefined && [open.grant?.key, open.kind?.key].includes(grant.key)
        const reply = standingReply(now, open.request, granted)
        if (reply?._tag !== "Approve") return { state: now }
        const writes = [Write.RetireCard({ open, verdict: "✅ Approved" })]
        return andThen({ state: now, writes }, () => advance(now, { ...open, reply, messageIds: [] }))
      }),
    { state },
  )

export const answer = (state: RunState, id: string, gesture: Gesture, tapped?: string): Step => {
  const found = findCard(state, id)
  if (!found) return { state }
  const { next, toast, verdict, allows } = react(found, gesture)
  // The tapped message can be one that we do not know of: it has only just arrived, or a crash hid its id.
  const isNews = tapped !== undefined && !found.messageIds.includes(tapped)
  const shown = isNews ? [found.messageIds, [tapped]] : [found.messageIds]
  if (verdict === undefined) {
    if (next === found) return { state, toast }
    return {
      state: put(state, next),
      toast,
      writes: shown.map((messageIds) => Write.RedrawCard({ open: { ...next, messageIds } })),
    }
  }
  const writes = [
    ...shown.map((messageIds) => Write.RetireCard({ open: { ...found, messageIds }, verdict })),
    ...(typeof allows === "object" ? [Write.Grant({ grant: allows })] : []),
  ]
  const decided = andThen({ state, writes, toast }, () => advance(state, next))
  if (!allows) return decided
  return andThen(decided, (now) =>
    typeof allows === "object" ? reconsider(now, allows) : reconsider({ ...now, restAllowed: true }),
  )
}

export const cardShown = (state: RunState, id: string, messageIds: ReadonlyArray<string>): Step => {
  const open = findCard(state, id)
  if (!open) return { state }
  if (messageIds.length > 0) return { state: put(state, { ...open, messageIds }) }
  // A terminal still has its own dialog.
  return state.atDesk ? withdraw(state, [open]) : answer(state, id, UNREACHABLE)
}
