import { type ActionDetail, eventsOf, type Failure, type RunEvent, type Usage } from "@untether/core"
import { Record } from "effect"
import { COMPACTED } from "../compaction.ts"
import type { Call, Profile } from "./profile.ts"
import type { PromptResult, ToolCall, Update } from "./schema.ts"
import { isOver, todoList } from "./tools.ts"

interface Message {
  readonly id: string
  readonly messageId: string | undefined
  text: string
}

const EARLY_STOPS: Readonly<Record<string, string>> = {
  max_tokens: "reached its token limit. Send a message to go on, or start afresh with /new.",
  max_turn_requests: "reached its limit of steps, or caught itself in a loop. Send a message to go on.",
  refusal: "declined to go on. Try putting it another way.",
}

/** Why a turn that was not cancelled has failed, if it has. */
export const earlyStopFailure = (title: string, { stopReason }: PromptResult): Failure | undefined =>
  Record.has(EARLY_STOPS, stopReason) ? { kind: "other", message: `${title} ${EARLY_STOPS[stopReason]}` } : undefined

/**
 * Translates one turn's updates, with no effect outside itself. `spentBefore` is the session's cost so far, if known.
 * `isSummary` tells a compaction's summary, which the agent writes for itself, by its message's id.
 */
export const makeTranslator = (
  profile: Pick<Profile, "id" | "describe">,
  cwd: string,
  spentBefore?: number,
  isSummary: (messageId: string) => boolean = () => false,
) => {
  const events = eventsOf(profile.id)
  const calls = new Map<string, { readonly call: Call; readonly shown?: string }>()
  const messages: Array<Message> = []
  let speaking: Message | undefined
  let usage: Usage = {}
  let count = 0

  const isHidden = ({ messageId }: Message) => messageId !== undefined && isSummary(messageId)
  const textOf = (message: Message): ActionDetail => ({ kind: "text", text: isHidden(message) ? "" : message.text })
  const hush = (): Array<RunEvent> => {
    const last = speaking
    speaking = undefined
    return last ? [events.finish(last.id, textOf(last))] : []
  }

  const say = (text: string, messageId: string | undefined, reset: boolean | undefined) => {
    if (speaking && speaking.messageId === messageId) {
      speaking.text = reset ? text : speaking.text + text
      return [events.update(speaking.id, textOf(speaking))]
    }
    const ended = hush()
    speaking = { id: `text-${++count}`, messageId, text }
    messages.push(speaking)
    return [...ended, events.begin(speaking.id, textOf(speaking))]
  }

  /** A call with all that earlier updates said of it. */
  const mergeCall = (news: ToolCall): Call => {
    const known = calls.get(news.toolCallId)?.call
    return { name: news.title, ...known, ...news }
  }

  const use = (news: ToolCall) => {
    const id = news.toolCallId
    const known = calls.get(id)
    const call = mergeCall(news)
    const detail = profile.describe(call, cwd)
    const shown = JSON.stringify(detail)
    const ended = known ? [] : hush()
    if (isOver(call)) calls.delete(id)
    else calls.set(id, { call, shown })
    if (!detail) return ended
    if (!isOver(call))
      return shown === known?.shown ? ended : [...ended, (known?.shown ? events.update : events.begin)(id, detail)]
    const exitedBadly = detail.kind === "command" && Boolean(detail.exitCode)
    return [...ended, events.finish(id, detail, call.status === "completed" && !exitedBadly)]
  }

  const translate = (update: Update): ReadonlyArray<RunEvent> => {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return update.content.text ? say(update.content.text, update.messageId, update._meta?.reset) : []
      case "tool_call":
      case "tool_call_update":
        return use(update)
      case "plan":
        return [...hush(), events.finish("todo", todoList(update.entries))]
      case "retry":
        return [events.finish(`retry-${++count}`, { kind: "notice", text: update.text, retrying: true })]
      case "usage_update": {
        const { used, size, cost } = update
        if (used > 0) usage = { ...usage, context: { used, size } }
        if (cost?.currency === "USD" && spentBefore !== undefined)
          usage = { ...usage, costUsd: Math.max(0, cost.amount - spentBefore) }
        return []
      }
      default:
        return []
    }
  }

  /** The answer is in the `text` actions. A summary is taken back, in case it was not known for one as it came. */
  const ending = (result: PromptResult | undefined) => {
    const summaries = messages.filter(isHidden)
    const answer = summaries.length > 0 && summaries.length === messages.length ? COMPACTED : ""
    const last = [...hush(), ...summaries.map((message) => events.finish(message.id, textOf(message)))]
    return { last, answer, usage: { ...usage, ...result?.usage } }
  }

  return { translate, mergeCall, ending, hasCall: (id: string) => calls.has(id) }
}
export type Translator = ReturnType<typeof makeTranslator>
