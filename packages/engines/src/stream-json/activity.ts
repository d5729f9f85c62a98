import type { Action, Events } from "@untether/core"
import { HashMap, Option } from "effect"
import { type Assistant, textOf, type User } from "./messages.ts"
import { describeTool, type ToolCall, type ToolOutcome } from "./tools.ts"

/** What the agent is in the middle of. */
export interface Activity {
  readonly calls: HashMap.HashMap<string, ToolCall>
  readonly texts: number
  /** The text that is being written, which the next whole one replaces. */
  readonly draft?: string | undefined
}

export const noActivity: Activity = { calls: HashMap.empty(), texts: 0 }

export interface FinishedCall extends ToolCall, ToolOutcome {
  readonly id: string
  readonly ok: boolean
}

const textId = (count: number) => `text-${count}`

export const extendDraft = (events: Events, activity: Activity, delta: string) => {
  const draft = (activity.draft ?? "") + delta
  const action = events.update(textId(activity.texts + 1), { kind: "text", text: draft })
  return { activity: { ...activity, draft }, actions: [action] }
}

/** Takes back a text that broke off, since the model's second try may say something else. */
export const dropDraft = (events: Events, activity: Activity) => {
  if (activity.draft === undefined) return { activity, actions: [] }
  const texts = activity.texts + 1
  const action = events.finish(textId(texts), { kind: "text", text: "" })
  return { activity: { calls: activity.calls, texts }, actions: [action] }
}

/** The actions in one message. Tools in `unshown` make none: the engine reports those in its own way. */
export const followActivity = (
  events: Events,
  activity: Activity,
  event: Assistant | User,
  unshown: ReadonlySet<string> = new Set(),
) => {
  const { type, message, parent_tool_use_id: parent } = event
  const blocks = typeof message.content === "string" ? [] : message.content
  const speaks = type === "assistant" && !parent
  const abandons = speaks && !textOf(blocks).trim()
  const before = abandons ? dropDraft(events, activity) : { activity, actions: [] }
  let { calls, texts } = before.activity
  const actions: Array<Action> = [...before.actions]
  const finished: Array<FinishedCall> = []
  for (const block of blocks) {
    if (block.type === "text" && speaks && block.text.trim())
      actions.push(events.finish(textId(++texts), { kind: "text", text: block.text }))
    if (block.type === "tool_use") {
      calls = HashMap.set(calls, block.id, block)
      if (!unshown.has(block.name)) actions.push(events.begin(block.id, describeTool(block)))
    }
    if (block.type === "tool_result") {
      const id = block.tool_use_id
      const call = Option.getOrUndefined(HashMap.get(calls, id))
      if (!call) continue
      calls = HashMap.remove(calls, id)
      const { name, input } = call
      const structured = event.type === "user" ? event.tool_use_result : undefined
      const outcome = { id, name, input, text: textOf(block.content), structured, ok: !block.is_error }
      finished.push(outcome)
      if (!unshown.has(name)) actions.push(events.finish(id, describeTool(call, outcome), outcome.ok))
    }
  }
  return { activity: { calls, texts, draft: speaks ? undefined : activity.draft }, actions, finished }
}
