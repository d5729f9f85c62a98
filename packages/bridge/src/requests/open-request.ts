import { gist, type TextLimits } from "@untether/chat"
import { Reply, ReplySchema, Request } from "@untether/core"
import { Schema } from "effect"
import { approvalCard, decideApproval } from "./approval.ts"
import type { Card, Decision, Gesture } from "./card.ts"
import { Grant } from "./grants.ts"
import { decidePlan, planCard } from "./plan.ts"
import { answerQuestion, questionCard } from "./question.ts"

/** A request from its raising until the engine has its reply. It is a row, so its buttons work across a restart. */
export const OpenRequest = Schema.Struct({
  /** The engine's, which is unique within its turn. */
  id: Schema.String,
  request: Request,
  /** Unguessable. Its buttons carry it. */
  token: Schema.String,
  /** What "For this session" would allow, where that is on offer. */
  grant: Schema.optional(Grant),
  /** The same for "Allow npm test …". */
  kind: Schema.optional(Grant),
  mayAllowMore: Schema.optional(Schema.Boolean),
  more: Schema.optional(Schema.Struct({ sandbox: Schema.Boolean })),
  /** Set if it was raised in a terminal: the project, or else the folder. */
  desk: Schema.optional(Schema.String),
  /** The messages of the card that is now showing, the one with the buttons last. */
  messageIds: Schema.Array(Schema.String),
  /** Questions come one at a time: these are the answers so far, and the ticks on the one that is showing. */
  answers: Schema.Array(Schema.Array(Schema.String)),
  ticked: Schema.Array(Schema.Number),
  /** Decided, and perhaps not with the engine yet. */
  reply: Schema.optional(ReplySchema),
  /** The run whose prompt goes with the reply, and so has to reach the engine first. */
  after: Schema.optional(Schema.String),
  /** A question whose run has ended. It can still be answered, but holds nothing up. */
  late: Schema.optional(Schema.Boolean),
})
export type OpenRequest = typeof OpenRequest.Type

export const isWaiting = ({ reply }: OpenRequest): boolean => reply === undefined

/** Each question has a card of its own, so that a late tap cannot answer the next one. */
export const cardId = ({ token, answers }: OpenRequest): string => `${token}.${answers.length}`

export const cardOf = (
  engine: string,
  { request, answers, ticked, ...choices }: OpenRequest,
  limits: TextLimits,
): Card => {
  if (request.kind === "approval") return approvalCard(engine, request, choices, limits)
  return request.kind === "plan"
    ? planCard(engine, request.text, limits)
    : questionCard(request.questions, answers.length, ticked, limits)
}

/** What now waits for an answer. */
export const waitingFor = ({ request, answers }: OpenRequest): Request =>
  request.kind === "question" ? { ...request, questions: request.questions.slice(answers.length) } : request

const LONGEST_VERDICT = 200

/** What a tap on "More…" becomes where the run could move to the `sandbox` level. */
export const MORE_WITH_SANDBOX = "more+sandbox"

export interface Reaction {
  readonly next: OpenRequest
  /** For the tap's toast. */
  readonly toast?: string
  /** The card is done with, and this takes the place of its buttons. */
  readonly verdict?: string
  readonly allows?: Decision["allows"]
}

export const react = (open: OpenRequest, gesture: Gesture): Reaction => {
  const { request } = open
  const closed = (text: string, change: Partial<OpenRequest>, allows?: Decision["allows"]): Reaction => {
    const verdict = gist(text, LONGEST_VERDICT)
    const after = ("text" in gesture && gesture.after) || open.after
    return { next: { ...open, ...change, after, messageIds: [], ticked: [] }, toast: verdict, verdict, allows }
  }
  const action = "action" in gesture ? gesture.action : ""
  if (action === "less") return { next: { ...open, more: undefined } }
  if (action.startsWith("more")) return { next: { ...open, more: { sandbox: action === MORE_WITH_SANDBOX } } }
  if (request.kind !== "question") {
    const decision = request.kind === "plan" ? decidePlan(gesture) : decideApproval(gesture, open)
    if (!decision) return { next: open, toast: "That is not on offer for this request." }
    return closed(decision.verdict, { reply: decision.reply }, decision.allows)
  }
  const outcome = answerQuestion(request.questions[open.answers.length], open.ticked, gesture)
  if ("toast" in outcome)
    return { next: outcome.ticked === open.ticked ? open : { ...open, ticked: outcome.ticked }, toast: outcome.toast }
  const answers = [...open.answers, outcome.answer]
  const reply = answers.length >= request.questions.length ? Reply.Answer({ answers }) : undefined
  return closed(`→ ${outcome.answer.join(", ")}`, { answers, reply })
}

/** The gesture that stands for a person who cannot be shown the card at all. */
export const UNREACHABLE: Gesture = { text: "The user could not be reached." }
