// An MCP server can ask the person to fill in a form, or to visit a page. Both become questions.
import type { ActionDetail, Question, Reply, Request } from "@untether/core"
import { Schema } from "effect"
import { keyed, lenient, maybe } from "./fields.ts"

const Titled = Schema.Array(Schema.Struct({ const: Schema.String, title: maybe(Schema.String) }))
const choices = { enum: maybe(Schema.Array(Schema.String)), oneOf: maybe(Titled), anyOf: maybe(Titled) }
const Field = Schema.Struct({
  type: Schema.Literal("string", "number", "integer", "boolean", "array"),
  title: maybe(Schema.String),
  description: maybe(Schema.String),
  items: maybe(Schema.Struct(choices)),
  ...choices,
})
type Field = typeof Field.Type

const decodeForm = lenient(
  Schema.Struct({ properties: maybe(keyed(Field)), required: maybe(Schema.Array(Schema.String)) }),
)

export interface Elicitation {
  readonly server: string
  readonly message: string
  readonly url?: string | undefined
  readonly form?: unknown
}

export const DECLINED = { action: "decline" } as const
const [AGREE, DONE, DECLINE, SKIP] = ["Agree", "Done", "Decline to answer", "Skip this one"]

/** Each choice's label, and the value that it stands for. */
const choicesOf = (field: Field): ReadonlyArray<readonly [string, string | boolean]> => {
  if (field.type === "boolean")
    return [
      ["Yes", true],
      ["No", false],
    ]
  const { enum: plain = [], oneOf, anyOf } = field.items ?? field
  return (
    (oneOf ?? anyOf)?.map(({ const: value, title = value }) => [title, value] as const) ??
    plain.map((value) => [value, value])
  )
}

/** Nothing if the answer does not suit the field. */
const fieldValue = (field: Field, answer: ReadonlyArray<string>): unknown => {
  const offered = choicesOf(field)
  const chosen = answer.map(
    (given) => offered.find(([label]) => label.toLowerCase() === given.trim().toLowerCase())?.[1],
  )
  if (offered.length > 0) return chosen.includes(undefined) ? undefined : field.type === "array" ? chosen : chosen[0]
  const [typed] = answer
  if (field.type === "string") return typed
  const fits = field.type === "integer" ? Number.isInteger : Number.isFinite
  return typed?.trim() && fits(Number(typed)) ? Number(typed) : undefined
}

const labelled = (...labels: ReadonlyArray<string>) => labels.map((label) => ({ label }))

/** The questions for an elicitation, and how their reply is put to the server. Nothing if it cannot be asked in a chat. */
export const parseElicitation = ({ server, message, url, form }: Elicitation) => {
  const opening = `The MCP server ${server} asks: ${message}`
  const parsed = url === undefined ? decodeForm(form) : {}
  if (!parsed) return undefined
  const { properties = {}, required = [] } = parsed
  const fields = Object.entries(properties)
  const ask = (
    questions: ReadonlyArray<Question>,
    contentOf: (answers: ReadonlyArray<ReadonlyArray<string>>) => object | undefined,
  ) => ({
    request: { kind: "question", questions } satisfies Request,
    result: (reply: Reply) => {
      const content =
        reply._tag === "Answer" && !reply.answers.flat().includes(DECLINE) ? contentOf(reply.answers) : undefined
      return content ? { action: "accept", content: url === undefined ? content : undefined } : DECLINED
    },
  })

  if (fields.length === 0) {
    const yes = url === undefined ? AGREE : DONE
    const text = url === undefined ? opening : `${opening}\n\nIf you trust it, open \`${url}\``
    return ask([{ text, options: labelled(yes, DECLINE) }], (answers) => (answers[0]?.[0] === yes ? {} : undefined))
  }
  const questions = fields.map(([name, field], at) => ({
    text: [at === 0 && `${opening}\n`, field.title ?? name, field.description].filter(Boolean).join("\n"),
    options: labelled(...choicesOf(field).map(([label]) => label), ...(required.includes(name) ? [] : [SKIP]), DECLINE),
    multiple: field.type === "array",
  }))
  return ask(questions, (answers) => {
    const given = fields.flatMap(([name, field], at) => {
      const answer = answers[at] ?? []
      return answer.includes(SKIP) && !required.includes(name) ? [] : [[name, fieldValue(field, answer)] as const]
    })
    return given.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(given)
  })
}

export const unaskable = (server: string): ActionDetail => ({
  kind: "warning",
  text: `The MCP server ${server} asked for something that cannot be entered here, so it was declined. Do that step in a terminal.`,
})
