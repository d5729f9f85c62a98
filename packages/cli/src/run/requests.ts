import * as Prompt from "@effect/cli/Prompt"
import { circumstances, visible } from "@untether/bridge"
import { cleanText, gist } from "@untether/chat"
import { PLAIN_DENIAL, type Question, Reply, type Request } from "@untether/core"
import { Effect, Redacted } from "effect"
import { Shell } from "../shell.ts"

/** All of what is being asked, with nothing in it that a terminal would act on. */
export const describeRequest = (request: Request): string => {
  if (request.kind === "plan") return `plan:\n${cleanText(request.text)}`
  if (request.kind === "question") return cleanText(request.questions.map(({ text }) => text).join("\n"))
  return visible(
    [`${request.tool}: ${request.subject}`, request.reason, circumstances(request).text, request.diff]
      .filter(Boolean)
      .join("\n"),
  )
}

const answer = Effect.fnUntraced(function* ({ text, options, multiple, secret }: Question) {
  const message = gist(cleanText(text), 300)
  if (secret) return [Redacted.value(yield* Prompt.hidden({ message }))]
  const choices = options.map(({ label, description = "" }) => ({
    title: cleanText(label),
    description: cleanText(description),
    value: [label],
  }))
  const other = { title: "Something else", value: [] }
  const picked = multiple
    ? (yield* Prompt.multiSelect({ message, choices })).flat()
    : yield* Prompt.select<ReadonlyArray<string>>({ message, choices: [...choices, other] })
  return picked.length > 0 ? picked : [yield* Prompt.text({ message: "Your answer" })]
})

export const askInTerminal = Effect.fnUntraced(function* (request: Request) {
  if (request.kind === "question") return Reply.Answer({ answers: yield* Effect.forEach(request.questions, answer) })
  yield* (yield* Shell).printError(describeRequest(request))
  return (yield* Prompt.confirm({ message: "Approve?" })) ? Reply.Approve({}) : Reply.Deny({ reason: PLAIN_DENIAL })
})

export const denyUnasked = Effect.fnUntraced(function* (request: Request) {
  yield* (yield* Shell).printError(`denied, as nobody is here to ask: ${describeRequest(request)}`)
  return Reply.Deny({ reason: "Nobody is here to answer. Go on without it, and say what was left undone." })
})
