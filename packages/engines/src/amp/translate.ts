import { addUsage, eventsOf, providerFailure, type RunEvent, type Usage } from "@untether/core"
import { Schema } from "effect"
import { maybe } from "../fields.ts"
import { type Activity, followActivity, noActivity } from "../stream-json/activity.ts"
import { Assistant, textOf, tokensIn, User } from "../stream-json/messages.ts"

export const events = eventsOf("amp")

export const Event = Schema.Union(
  Assistant,
  User,
  Schema.Struct({
    type: Schema.Literal("system", "result"),
    subtype: Schema.String,
    session_id: maybe(Schema.String),
    is_error: maybe(Schema.Boolean),
    result: maybe(Schema.String),
    error: maybe(Schema.String),
  }),
)

export interface State {
  readonly activity: Activity
  readonly answer: string
  readonly usage: Usage
}

export const initial: State = { activity: noActivity, answer: "", usage: {} }

const afterReply = (state: State, { message, parent_tool_use_id }: Assistant): State => {
  const usage =
    message.usage &&
    addUsage(state.usage, {
      inputTokens: tokensIn(message.usage),
      outputTokens: message.usage.output_tokens ?? 0,
      modelCalls: 1,
    })
  const answer = parent_tool_use_id ? "" : textOf(message.content)
  return { ...state, usage: usage ?? state.usage, answer: answer || state.answer }
}

/** `model` is only a label: Amp chooses its own. */
export const translate =
  (model: string | undefined) =>
  (state: State, event: typeof Event.Type): readonly [State, ReadonlyArray<RunEvent>] => {
    if (event.type === "assistant" || event.type === "user") {
      const { activity, actions } = followActivity(events, state.activity, event)
      return [{ ...(event.type === "assistant" ? afterReply(state, event) : state), activity }, actions]
    }
    const identity = { sessionId: event.session_id, model }
    const ending = { ...identity, usage: state.usage, answer: event.result || state.answer }
    if (event.is_error || event.subtype.startsWith("error"))
      return [
        state,
        [events.failed(providerFailure(event.error ?? "Amp failed and gave no reason. Try again."), ending)],
      ]
    if (event.type === "result") return [state, [events.done(ending)]]
    return [state, event.subtype === "init" ? [events.started(identity)] : []]
  }
