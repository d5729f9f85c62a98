import type { Reply, Request } from "@untether/core"
import type { QuestionAsked } from "./schema.ts"

/** What OpenCode asks, and the call that gives it a reply. */
export const questionOf = ({ id, questions }: typeof QuestionAsked.Type) => {
  const url = `/question/${encodeURIComponent(id)}`
  const request: Request = {
    kind: "question",
    questions: questions.map(({ question, ...rest }) => ({ text: question, ...rest })),
  }
  const put = (reply?: Reply): readonly [url: string, body: object] =>
    reply?._tag === "Answer" ? [`${url}/reply`, { answers: reply.answers }] : [`${url}/reject`, {}]
  return { request, put }
}
