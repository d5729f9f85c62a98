import type { Action, Events } from "@untether/core"
import { HashMap, Option } from "effect"
import { type Assistant, textOf, type User } from "./messages.ts"
import { describeTool, type ToolCall, type ToolOutcome } from "./tools.ts"

/** What the agent is in the middle of. */
export interface Activity {
  readonly calls: HashMap.HashMap<string, ToolCall>
  readonly texts: number
}

export const noActivity: Activity = { calls: HashMap.empty(), texts: 0 }

export interface FinishedCall extends ToolCall, ToolOutcome {
  readonly id: string
  readonly ok: boolean
}

/** The actions in one message. Tools in `unshown` make none: the engine reports those in its own way. */
export const followActivity = (
  events: Events,
  activity: Activity,
  event: Assistant | User,
  unshown: ReadonlySet<string> = new Set(),
) => {
  const { type, message, parent_tool_use_id: parent } = event
  let { calls, texts } = activity
  const actions: Array<Action> = []
  const finished: Array<FinishedCall> = []
  for (const block of typeof message.content === "string" ? [] : message.content) {
    if (block.type === "text" && type === "assistant" && !parent && block.text.trim())
      actions.push(events.finish(`text-${++texts}`, { kind: "text", text: block.text }))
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
  return { activity: { calls, texts }, actions, finished }
}
