import { type ActionDetail, eventsOf, type Failure, providerFailure, type RunEvent, retryNotice } from "@untether/core"
import { Schema } from "effect"
import { keyed, maybe, textField, typed } from "../../fields.ts"
import { commandOutput } from "../../output.ts"
import { PermissionAsked, QuestionAsked } from "../schema.ts"

const events = eventsOf("opencode")
const text = maybe(Schema.String)

const TextPart = typed("text", {
  id: Schema.String,
  messageID: Schema.String,
  text: Schema.String,
  synthetic: maybe(Schema.Boolean),
})
const ToolPart = typed("tool", {
  callID: Schema.String,
  tool: Schema.String,
  state: Schema.Struct({ status: Schema.String, input: maybe(keyed(Schema.Unknown)), output: text }),
})

const report = <const Type extends ReadonlyArray<string>, A, I>(types: Type, properties: Schema.Schema<A, I>) =>
  Schema.Struct({ root: Schema.String, type: Schema.Literal<Array<Type[number]>>(...types), properties })

export const Report = Schema.Union(
  typed("open", { root: Schema.String }),
  report(["permission.asked"], PermissionAsked),
  report(["question.asked"], QuestionAsked),
  report(["permission.replied", "question.replied", "question.rejected"], Schema.Struct({ requestID: Schema.String })),
  report(
    ["session.status"],
    Schema.Struct({ status: Schema.Struct({ type: Schema.String, message: text, attempt: maybe(Schema.Number) }) }),
  ),
  report(
    ["session.error"],
    Schema.Struct({
      error: maybe(Schema.Struct({ name: Schema.String, data: maybe(Schema.Struct({ message: text })) })),
    }),
  ),
  report(
    ["message.updated"],
    Schema.Struct({
      info: Schema.Struct({
        id: Schema.String,
        role: Schema.String,
        modelID: text,
        summary: Schema.optional(Schema.Unknown),
      }),
    }),
  ),
  report(["message.part.updated"], Schema.Struct({ part: Schema.Union(TextPart, ToolPart) })),
)
export type Report = typeof Report.Type

export interface Turn {
  /** What each of its messages is. The text of a summary is not said to the person. */
  readonly messages: Readonly<Record<string, "prompt" | "answer" | "summary">>
  readonly model?: string | undefined
  readonly ending?: "cancelled" | Failure
}

export const noTurn: Turn = { messages: {} }

const detailOf = ({ tool: name, state: { input, output } }: typeof ToolPart.Type): ActionDetail => {
  const [command, path, task] = ["command", "filePath", "description"].map((key) => textField(input, key))
  if (name === "bash" && command !== undefined) return { kind: "command", command, output: commandOutput(output) }
  if (name === "task" && task !== undefined) return { kind: "subagent", task }
  if ((name === "edit" || name === "write") && path !== undefined)
    return { kind: "files", changes: [{ path, change: "update" }] }
  return { kind: "tool", name, target: textField(input, "pattern", "url", "query") ?? path }
}

const onTool = (part: typeof ToolPart.Type): ReadonlyArray<RunEvent> => {
  const { status } = part.state
  if (status === "pending" || part.tool === "question") return []
  const detail = detailOf(part)
  return [
    status === "running" ? events.begin(part.callID, detail) : events.finish(part.callID, detail, status !== "error"),
  ]
}

const ending = ({ ending: how, model }: Turn) =>
  how === undefined ? events.done({ model }) : how === "cancelled" ? events.cancelled() : events.failed(how, { model })

/** The next state, the events, and the text of a prompt if this is one. */
export const translate = (turn: Turn, report: Report): readonly [Turn, ReadonlyArray<RunEvent>, prompt?: string] => {
  switch (report.type) {
    case "session.status": {
      const { type, message = "", attempt } = report.properties.status
      if (type === "retry") return [turn, [events.finish("retry", retryNotice(message, { attempt }))]]
      return type === "idle" ? [noTurn, [ending(turn)]] : [turn, [events.started()]]
    }
    case "session.error": {
      const { name = "OpenCode failed and gave no reason.", data } = report.properties.error ?? {}
      const how = name === "MessageAbortedError" ? "cancelled" : providerFailure(data?.message ?? name)
      // One that comes after its turn's end is no news of the next.
      return [Object.keys(turn.messages).length === 0 ? turn : { ...turn, ending: how }, []]
    }
    case "message.updated": {
      const { id, role, modelID = turn.model, summary } = report.properties.info
      if (turn.messages[id]) return [turn, []]
      const kind = role === "user" ? "prompt" : summary === true ? "summary" : "answer"
      // A further answer shows that OpenCode got over an error, as when it compacts a full context.
      return [{ messages: { ...turn.messages, [id]: kind }, model: modelID }, []]
    }
    case "message.part.updated": {
      const { part } = report.properties
      if (part.type === "tool") return [turn, onTool(part)]
      const kind = part.synthetic ? undefined : turn.messages[part.messageID]
      if (kind === "prompt") return [turn, [], part.text]
      return [turn, kind === "answer" && part.text ? [events.finish(part.id, { kind: "text", text: part.text })] : []]
    }
    default:
      return [turn, []]
  }
}
