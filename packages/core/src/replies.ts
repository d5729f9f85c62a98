import type { Request } from "./actions.ts"
import type { Reply } from "./runner.ts"

/** The reason that goes with a denial when the person gave none. */
export const PLAIN_DENIAL =
  "The user denied this. Do not try another way round: say what you wanted it for, and ask how to go on."

/** What a reply says to one of a request's questions. */
export const answerTo = (index: number, reply: Reply): ReadonlyArray<string> =>
  reply._tag === "Answer" ? (reply.answers[index] ?? []) : reply._tag === "Deny" && reply.reason ? [reply.reason] : []

/** The reply to questions as one more message, for an agent that did not wait for it. */
export const answerAsText = (request: Request, reply: Reply): string =>
  (request.kind === "question" ? request.questions : [])
    .map(({ text }, index) => `${text}\n${answerTo(index, reply).join(", ") || "(no answer)"}`)
    .join("\n\n")
