import { addUsage, eventsOf, type QuotaWindow, type RunEvent, type Usage } from "@untether/core"
import { COMPACTED } from "../compaction.ts"
import { todoStatus } from "../fields.ts"
import { retryOf, turnFailure } from "./failures.ts"
import { detailOf } from "./items.ts"
import type { Change, Item, ThreadNotice } from "./schema.ts"

export const events = eventsOf("codex")

interface Turn {
  readonly id: string
  /** A steered turn can hold several. */
  readonly answers: ReadonlyArray<string>
  /** The answer, should the model mark none as final. */
  readonly lastWords: string
  readonly draft?: { readonly id: string; readonly text: string }
  /** Questions that the model did not wait on. Those still unanswered at the end go with the answer. */
  readonly unanswered: ReadonlyMap<string, string>
  readonly retries: number
  readonly usage: Usage
}

export interface State {
  readonly threadId?: string | undefined
  readonly model?: string | undefined
  readonly turn?: Turn | undefined
  /** Running commands, each with the turn that began it. They can outlast it. */
  readonly commands: ReadonlyMap<string, string>
  /** Working subagents: their thread, and its turn. */
  readonly subagents: ReadonlyMap<string, string>
  /** Edits under way. A request to make one does not say what it changes. */
  readonly edits: ReadonlyMap<string, ReadonlyArray<Change>>
  /** The thread's running total, which is sometimes sent again with no new model call. */
  readonly tokens?: number | undefined
}

export const initial: State = { commands: new Map(), subagents: new Map(), edits: new Map() }

type Step = readonly [State, ReadonlyArray<RunEvent>]
type Notice<Method> = Extract<ThreadNotice, { method: Method }>

const put = <A>(map: ReadonlyMap<string, A>, key: string, value: A | undefined): ReadonlyMap<string, A> => {
  const copy = new Map(map)
  if (value === undefined) copy.delete(key)
  else copy.set(key, value)
  return copy
}

export const answered = (state: State, id: string): State => ({
  ...state,
  turn: state.turn && { ...state.turn, unanswered: put(state.turn.unanswered, id, undefined) },
})

/** Keeps count of what is under way, in this thread and in its subagents'. */
const track = (state: State, { method, params }: ThreadNotice): State => {
  const own = params.threadId === state.threadId
  if (method === "turn/started" || method === "turn/completed") {
    const turnId = method === "turn/started" ? params.turn.id : undefined
    return own ? state : { ...state, subagents: put(state.subagents, params.threadId, turnId) }
  }
  if (method !== "item/started" && method !== "item/completed") return state
  const { item, turnId } = params
  const begins = method === "item/started"
  if (item.type === "fileChange")
    return { ...state, edits: put(state.edits, item.id, begins ? item.changes : undefined) }
  if (item.type !== "commandExecution") return state
  return { ...state, commands: put(state.commands, item.id, begins && turnId === state.turn?.id ? turnId : undefined) }
}

const said = (turn: Turn, item: Item): Turn => {
  if (item.type === "contextCompaction") return { ...turn, lastWords: turn.lastWords || COMPACTED }
  if ((item.type !== "plan" && item.type !== "agentMessage") || !item.text.trim()) return turn
  const final = item.type === "plan" || (item.phase === "final_answer" && item.delivery !== "async")
  return final ? { ...turn, answers: [...turn.answers, item.text.trim()] } : { ...turn, lastWords: item.text }
}

const onItem = (turn: Turn, item: Item, begins: boolean): readonly [Turn, ReadonlyArray<RunEvent>] => {
  const detail = detailOf(item)
  if (item.type === "subAgentActivity") {
    if (begins) return [turn, []]
    const over = item.kind === "completed" || item.kind === "interrupted"
    const id = item.agentThreadId
    return [turn, [over ? events.finish(id, detail, item.kind === "completed") : events.begin(id, detail)]]
  }
  if (begins) return [turn, detail.kind === "text" ? [] : [events.begin(item.id, detail)]]
  if (item.type === "agentMessage" && item.questions?.length) {
    const questions = item.questions.map(({ title, options = [] }) => ({
      text: title,
      options: options.map((label) => ({ label })),
    }))
    const unanswered = put(turn.unanswered, item.id, item.text)
    return [{ ...turn, unanswered }, [events.begin(item.id, { kind: "question", questions, ifUnanswered: item.text })]]
  }
  return [said(turn, item), [events.finish(item.id, detail, item.status !== "failed" && item.status !== "declined")]]
}

const onEnd = (
  state: State,
  turn: Turn,
  { params }: Notice<"turn/completed">,
  quota: ReadonlyArray<QuotaWindow>,
): Step => {
  const { status, error } = params.turn
  const words = turn.answers.length > 0 ? turn.answers : [turn.lastWords]
  const asked = Array.from(turn.unanswered, ([id, text]) => events.finish(`${id}-text`, { kind: "text", text }))
  const ending = {
    model: state.model,
    answer: [...words, ...turn.unanswered.values()].filter(Boolean).join("\n\n"),
    usage: quota.length > 0 ? { ...turn.usage, quota } : turn.usage,
  }
  const next = { ...state, turn: undefined }
  if (status === "completed") return [next, [...asked, events.done(ending)]]
  if (status !== "interrupted") return [next, [...asked, events.failed(turnFailure(error, quota), ending)]]
  // A cancelled turn's commands are not worth keeping the thread for.
  const commands = new Map([...state.commands].filter(([, turnId]) => turnId !== turn.id))
  return [{ ...next, commands }, [...asked, events.cancelled(ending)]]
}

const onTokens = (state: State, { params }: Notice<"thread/tokenUsage/updated">): State => {
  const { total, last, modelContextWindow: size } = params.tokenUsage
  const { turn } = state
  if (turn?.id !== params.turnId) return { ...state, tokens: total.totalTokens }
  const call = { inputTokens: last.inputTokens, outputTokens: last.outputTokens, modelCalls: 1 }
  const spent = total.totalTokens === state.tokens ? turn.usage : addUsage(turn.usage, call)
  const usage = size ? { ...spent, context: { used: last.totalTokens, size } } : spent
  return { ...state, tokens: total.totalTokens, turn: { ...turn, usage } }
}

export const translate = (before: State, notice: ThreadNotice, quota: ReadonlyArray<QuotaWindow>): Step => {
  const state = track(before, notice)
  const { turn, threadId, model } = state
  if (notice.params.threadId !== threadId) return [state, []]
  if (notice.method === "thread/tokenUsage/updated") return [onTokens(state, notice), []]
  if (notice.method === "turn/started") {
    const { id } = notice.params.turn
    const fresh: Turn = { id, answers: [], lastWords: "", unanswered: new Map(), retries: 0, usage: {} }
    return [{ ...state, turn: fresh }, [events.started({ sessionId: threadId, model, mark: id })]]
  }
  if (!turn) return [state, []]

  switch (notice.method) {
    case "turn/completed":
      return onEnd(state, turn, notice, quota)
    case "item/started":
    case "item/completed": {
      if (notice.params.turnId !== turn.id) return [state, []]
      const [next, emitted] = onItem(turn, notice.params.item, notice.method === "item/started")
      return [{ ...state, turn: next }, emitted]
    }
    case "item/agentMessage/delta": {
      const { itemId: id, delta } = notice.params
      const text = (turn.draft?.id === id ? turn.draft.text : "") + delta
      return [{ ...state, turn: { ...turn, draft: { id, text } } }, [events.update(id, { kind: "text", text })]]
    }
    case "turn/plan/updated": {
      const items = notice.params.plan.map(({ step, status }) => ({ text: step, status: todoStatus(status) }))
      return [state, [events.update("todo", { kind: "todo", items })]]
    }
    case "model/rerouted": {
      const { fromModel, toModel } = notice.params
      const text = `Codex's provider moved this request from ${fromModel} to ${toModel}.`
      return [{ ...state, model: toModel }, [events.finish("rerouted", { kind: "warning", text })]]
    }
    case "error": {
      const { error, willRetry } = notice.params
      if (!willRetry) return [state, []]
      const retries = turn.retries + 1
      return [{ ...state, turn: { ...turn, retries } }, [events.finish(`retry-${retries}`, retryOf(error))]]
    }
    default:
      return [state, []]
  }
}
