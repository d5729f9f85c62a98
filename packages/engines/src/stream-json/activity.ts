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
  { type, message, parent_tool_use_id: parent, ...rest }: Assistant | User,
  unshown: ReadonlySet<string> = new Set(),
) => {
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
      const structured = "tool_use_result" in rest ? rest.tool_use_result : undefined
      const outcome = { text: textOf(block.content), structured }
      finished.push({ ...call, ...outcome, id, ok: !block.is_error })
      if (!unshown.has(call.name)) actions.push(events.finish(id, describeTool(call, outcome), !block.is_error))
    }
  }
  return { activity: { calls, texts }, actions, finished }
}
