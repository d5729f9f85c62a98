import {
  type ActionDetail,
  addUsage,
  eventsOf,
  providerFailure,
  type RunEvent,
  retryNotice,
  type Usage,
} from "@untether/core"
import { Predicate } from "effect"
import { COMPACTED, COMPACTING } from "../compaction.ts"
import { commandOutput } from "../output.ts"
import { type PiEvent, type PiUsage, textOf } from "./schema.ts"
import { detailOf } from "./tools.ts"

export const events = eventsOf("pi")

export interface Identity {
  readonly sessionId: string
  readonly model: string | undefined
  readonly contextWindow: number | undefined
  readonly hasReasoning?: boolean | undefined
}

/** A turn is over when Pi has answered all our prompts and is not working. So a steer that comes late still counts. */
export interface Turn {
  readonly unanswered: number
  readonly working: boolean
  /** Pi took one of its prompts, so a later refusal is only a steer's. */
  readonly accepted: boolean
  readonly cancelled: boolean
  readonly error: string | undefined
  /** A steered turn can hold several. */
  readonly answers: ReadonlyArray<string>
  /** What extensions said, which is all the answer that their commands give. */
  readonly notes: ReadonlyArray<string>
  readonly draft: string
  /** Numbers the actions that Pi gives no id. */
  readonly step: number
  readonly tools: Readonly<Record<string, ActionDetail>>
  readonly usage: Usage
  /** The timestamp of its first prompt, which is all that Pi's events share with that message's entry in the file. */
  readonly mark?: string | undefined
}

const fresh: Turn = {
  ...{ unanswered: 0, working: false, accepted: false, cancelled: false, error: undefined },
  ...{ answers: [], notes: [], draft: "", step: 0, tools: {}, usage: {} },
}

type Step<T = Turn> = readonly [T, ReadonlyArray<RunEvent>]
type Event<Type> = Extract<PiEvent, { type: Type }>

const started = ({ sessionId, model, hasReasoning }: Identity) => events.started({ sessionId, model, hasReasoning })

/** We sent a prompt, which begins a turn or joins the one under way. */
export const prompted = (turn: Turn | undefined, identity: Identity): Step =>
  turn ? [{ ...turn, unanswered: turn.unanswered + 1 }, []] : [{ ...fresh, unanswered: 1 }, [started(identity)]]

const usageOf = ({ cost, input, cacheRead, cacheWrite, output }: PiUsage): Usage => ({
  costUsd: cost.total,
  inputTokens: input + cacheRead + cacheWrite,
  outputTokens: output,
  modelCalls: 1,
})

const spending = (turn: Turn, spent: PiUsage | undefined, size?: number): Step => {
  if (!spent?.totalTokens) return [turn, []]
  const usage = {
    ...addUsage(turn.usage, usageOf(spent)),
    ...(size ? { context: { used: spent.totalTokens, size } } : {}),
  }
  return [{ ...turn, usage }, [events.update("usage", { kind: "usage", usage })]]
}

const onMessage = (turn: Turn, { message }: Event<"message_end">, identity: Identity): Step => {
  if (message.role === "user") return [{ ...turn, mark: turn.mark ?? message.timestamp?.toString() }, []]
  if (message.role === "toolResult") return spending(turn, message.usage)
  const { stopReason, errorMessage = "Pi failed and gave no reason. Try again." } = message
  const text = textOf(message.content).trim()
  const final = text !== "" && stopReason !== "toolUse" && stopReason !== "error"
  const next = {
    ...turn,
    draft: "",
    step: turn.step + 1,
    error: stopReason === "error" ? errorMessage : undefined,
    answers: final ? [...turn.answers, text] : turn.answers,
  }
  const [counted, usage] = spending(next, message.usage, identity.contextWindow)
  return [counted, text ? [events.finish(`text-${turn.step}`, { kind: "text", text }), ...usage] : usage]
}

const onToolEnd = (turn: Turn, { toolCallId, isError, result }: Event<"tool_execution_end">): Step => {
  const { [toolCallId]: detail, ...tools } = turn.tools
  if (!detail) return [turn, []]
  const code = Predicate.hasProperty(result.structuredContent, "exit_code") && result.structuredContent.exit_code
  const output = commandOutput(textOf(result.content))
  const exitCode = Predicate.isNumber(code) ? code : undefined
  const ended = detail.kind === "command" ? { ...detail, exitCode, output } : detail
  return [{ ...turn, tools }, [events.finish(toolCallId, ended, !isError)]]
}

const onResponse = (turn: Turn, { command, success, data, error }: Event<"response">): Turn => {
  if (command !== "prompt" && command !== "compact") return turn
  const next = { ...turn, unanswered: turn.unanswered - 1 }
  if (!success) return turn.accepted || next.unanswered > 0 ? next : { ...next, error: error ?? "Pi refused." }
  const notes = command === "compact" ? [COMPACTED] : turn.notes
  return { ...next, notes, accepted: true, working: turn.working || data?.disposition === "started" }
}

const advance = (turn: Turn, event: PiEvent, identity: Identity): Step => {
  switch (event.type) {
    case "response":
      return [onResponse(turn, event), []]
    case "agent_start":
      return [{ ...turn, working: true, accepted: true }, []]
    // `agent_end` will not do: retries and compaction come after it.
    case "agent_settled":
      return [{ ...turn, working: false, cancelled: turn.cancelled || event.aborted === true }, []]
    case "message_update": {
      const draft = turn.draft + event.assistantMessageEvent.delta
      return [{ ...turn, draft }, [events.update(`text-${turn.step}`, { kind: "text", text: draft })]]
    }
    case "message_end":
      return onMessage(turn, event, identity)
    case "tool_execution_start": {
      if (event.toolName === "question") return [turn, []]
      const detail = detailOf(event.toolName, event.args)
      return [
        { ...turn, tools: { ...turn.tools, [event.toolCallId]: detail } },
        [events.begin(event.toolCallId, detail)],
      ]
    }
    case "tool_execution_end":
      return onToolEnd(turn, event)
    case "auto_retry_start": {
      const notice = retryNotice(event.errorMessage, { attempt: event.attempt, of: event.maxAttempts })
      return [turn, [events.finish(`retry-${turn.step}`, notice)]]
    }
    case "compaction_start":
      return [turn, [events.begin("compaction", COMPACTING)]]
    case "compaction_end": {
      const [next, usage] = spending({ ...turn, usage: { ...turn.usage, context: undefined } }, event.result?.usage)
      return [next, [events.finish("compaction", COMPACTING, event.result !== undefined), ...usage]]
    }
    case "extension_ui_request": {
      const text = event.method === "notify" && event.message
      if (!text) return [turn, []]
      return [{ ...turn, notes: [...turn.notes, text] }, [events.finish(event.id, { kind: "notice", text })]]
    }
  }
}

const ending = ({ cancelled, error, answers, notes, usage, mark }: Turn) => {
  const result = { answer: (answers.length > 0 ? answers : notes).join("\n\n"), usage, mark }
  if (cancelled) return events.cancelled(result)
  return error === undefined ? events.done(result) : events.failed(providerFailure(error), result)
}

export const translate = (turn: Turn | undefined, event: PiEvent, identity: Identity): Step<Turn | undefined> => {
  if (!turn)
    return event.type === "agent_start"
      ? [{ ...fresh, working: true, accepted: true }, [started(identity)]]
      : [turn, []]
  const [next, emitted] = advance(turn, event, identity)
  return next.working || next.unanswered > 0 ? [next, emitted] : [undefined, [...emitted, ending(next)]]
}
