import {
  type ActionDetail,
  addUsage,
  eventsOf,
  type Failure,
  type RunEvent,
  retryNotice,
  type Usage,
} from "@untether/core"
import { COMPACTING } from "../compaction.ts"
import { type Activity, dropDraft, extendDraft, followActivity, noActivity } from "../stream-json/activity.ts"
import { type Assistant, textOf, tokensIn, type User } from "../stream-json/messages.ts"
import { scheduleOf, type Tasks, tasksAfter } from "./agenda.ts"
import { costOf, failureIn, overageOf, quotaOf, type Total, usageOf } from "./outcome.ts"
import { realReason } from "./requests.ts"
import type { Event, RateLimit, Result, StreamEvent, System } from "./schema.ts"

export const events = eventsOf("claude")

/**
 * One of our runs. It can span several of the CLI's turns: a steered prompt that came too late to join gets its own,
 * and a turn that the CLI began by itself can slip in ahead of our prompt. It ends once no prompt is unanswered.
 */
interface Run {
  readonly unanswered: ReadonlyArray<string>
  readonly answers: ReadonlyArray<string>
  readonly usage: Usage
  readonly announced?: boolean
  /** Between an `init` and its `result`. */
  readonly inTurn?: boolean
  readonly last?: "model" | "tool"
  readonly cancelled?: boolean
  /** An action was refused because `auto` has no reviewer in this session. */
  readonly unreviewed?: boolean
  readonly failure?: Failure | undefined
}

export interface State {
  readonly run?: Run | undefined
  readonly activity: Activity
  readonly tasks: Tasks
  readonly notices: number
  /** By this process. */
  readonly spentUsd: number
  readonly total: Total
  readonly sessionId?: string | undefined
  readonly model?: string | undefined
  readonly hasReasoning?: boolean | undefined
  readonly mode?: string | undefined
  readonly limit?: RateLimit
  readonly contextUsed?: number | undefined
  readonly contextSize?: number | undefined
  readonly working?: boolean
  readonly inBackground?: boolean
  /** The process resumed a session, and has shown no sign yet that it found it. */
  readonly resumeUnconfirmed?: boolean
  /** The process has said that it has no such session. */
  readonly gone?: Failure | undefined
}

type Step = readonly [State, ReadonlyArray<RunEvent>]

export const initial: State = { activity: noActivity, tasks: {}, notices: 0, spentUsd: 0, total: { usd: 0 } }

const NEW_RUN: Run = { unanswered: [], answers: [], usage: {} }

/** The state once a prompt has been sent, to begin a run or to steer one. */
export const prompted = (state: State, uuid: string, isCommand: boolean): State => {
  const run = state.run ?? NEW_RUN
  // A slash command may rightly answer with nothing at all.
  return {
    ...state,
    resumeUnconfirmed: state.resumeUnconfirmed && !isCommand,
    run: { ...run, unanswered: [...run.unanswered, uuid] },
  }
}

const announce = (state: State, run: Run): Step => [
  { ...state, run: { ...run, announced: true } },
  run.announced
    ? []
    : [
        events.started({
          sessionId: state.sessionId,
          model: state.model,
          hasReasoning: state.hasReasoning,
          mark: run.unanswered[0],
        }),
      ],
]

const report = (state: State, detail: ActionDetail): Step => {
  if (!state.run) return [state, []]
  const [next, started] = announce(state, state.run)
  const notices = state.notices + 1
  return [{ ...next, notices }, [...started, events.finish(`notice-${notices}`, detail)]]
}

const notice = (state: State, text: string) => report(state, { kind: "notice", text })

const complete = (state: State, run: Run): Step => {
  const { sessionId, model, contextUsed: used, contextSize: size } = state
  const usage = { ...run.usage, context: used && size ? { used, size } : undefined, quota: quotaOf(state.limit) }
  const ending = { sessionId, model, usage, answer: run.answers.join("\n\n") }
  const end = run.failure
    ? events.failed(run.failure, ending)
    : (run.cancelled ? events.cancelled : events.done)(ending)
  return [{ ...state, run: undefined, activity: noActivity }, [end]]
}

const EMPTY_RESUME: Failure = {
  kind: "session-gone",
  message: "Claude Code resumed the session but had nothing to say.",
}

const NO_REVIEWER: Failure = {
  kind: "other",
  message:
    "Claude Code refused to act, because the reviewer that the auto level needs does not run in this session. Choose another level, such as sandbox or edits, then try again.",
}

const onResult = (before: State, result: Result): Step => {
  const was = before.run ?? NEW_RUN
  const answered = result.user_message_uuids ?? (result.origin ? [] : was.unanswered)
  const gaveUp = before.mode === "auto" && result.stopped_by_permission_check === true
  const cancelled = result.terminal_reason?.startsWith("aborted") === true && !gaveUp
  const empty = before.resumeUnconfirmed && answered.length > 0 && result.num_turns === 0 && !result.result
  const cause = was.unreviewed && !result.api_error_status ? NO_REVIEWER : undefined
  const reported = result.is_error ? (cause ?? failureIn(result, before.limit, was.last !== undefined)) : undefined
  const failure = cancelled ? undefined : (reported ?? (empty ? EMPTY_RESUME : undefined))
  const { costUsd, total } = costOf(before.total, result)
  const run: Run = {
    announced: was.announced,
    unanswered: was.unanswered.filter((uuid) => !answered.includes(uuid)),
    answers: result.result && !result.is_error ? [...was.answers, result.result] : was.answers,
    usage: addUsage(was.usage, usageOf(result, costUsd)),
    cancelled,
    failure,
  }
  const state: State = {
    ...before,
    run,
    spentUsd: before.spentUsd + (costUsd ?? 0),
    total,
    contextSize: result.modelUsage?.[before.model ?? ""]?.contextWindow ?? before.contextSize,
    gone: failure?.kind === "session-gone" ? failure : before.gone,
  }
  if (run.unanswered.length === 0) return complete(state, run)
  return failure ? notice(state, failure.message) : [state, []]
}

const onSystem = (state: State, event: System): Step => {
  switch (event.subtype) {
    case "init": {
      const { session_id: sessionId, model, permissionMode: mode } = event
      // `/clear` begins another session in the same process.
      const cleared = sessionId === state.sessionId ? {} : { contextUsed: undefined, tasks: {} }
      const next = { ...state, ...cleared, sessionId, model, mode }
      return announce(next, { ...(state.run ?? NEW_RUN), inTurn: true })
    }
    case "status": {
      const next = { ...state, mode: event.permissionMode ?? state.mode }
      return event.status === "compacting" ? report(next, COMPACTING) : [next, []]
    }
    case "session_state_changed":
      return [{ ...state, working: event.state !== "idle" }, []]
    case "background_tasks_changed":
      // An ambient task, such as a watcher, never ends, and is no work of the agent's.
      return [{ ...state, inBackground: event.tasks.some(({ ambient }) => !ambient) }, []]
    case "api_retry":
      return report(
        state,
        retryNotice("", { status: event.error_status, attempt: event.attempt, of: event.max_retries }),
      )
    case "compact_boundary":
      return notice({ ...state, contextUsed: event.compact_metadata.post_tokens }, "Compacted the conversation")
    case "informational":
      return notice(state, event.content)
    case "permission_denied": {
      const reason = realReason(event.decision_reason)
      const lacksReviewer = event.decision_reason_code?.endsWith("no_check_in_session")
      const run = state.run && lacksReviewer ? { ...state.run, unreviewed: true } : state.run
      return notice({ ...state, run }, `${event.tool_name} was refused${reason ? `: ${reason}` : ""}`)
    }
  }
}

/** Tools that are shown as a request or as the to-do list. */
const UNSHOWN = new Set(["AskUserQuestion", "ExitPlanMode", "TaskCreate", "TaskUpdate"])

const onMessage = (state: State, event: Assistant | User): Step => {
  // The result repeats an API failure.
  if (!state.run || (event.type === "assistant" && event.error)) return [state, []]
  const { activity, actions, finished } = followActivity(events, state.activity, event, UNSHOWN)
  const succeeded = finished.filter(({ ok }) => ok)
  const tasks = succeeded.reduce(tasksAfter, state.tasks)
  if (tasks !== state.tasks) actions.push(events.finish("todo", { kind: "todo", items: Object.values(tasks) }))
  for (const call of succeeded) {
    const schedule = scheduleOf(call)
    if (schedule) actions.push(events.finish(`${call.id}-schedule`, schedule))
  }
  if (event.parent_tool_use_id) return [{ ...state, activity, tasks }, actions]
  if (event.type === "user" && textOf(event.message.content).startsWith("Stop hook feedback"))
    return notice(state, "A Stop hook asked the agent to go on")
  if (event.type === "user")
    return [{ ...state, activity, tasks, run: finished.length ? { ...state.run, last: "tool" } : state.run }, actions]
  const contextUsed = tokensIn(event.message.usage) || state.contextUsed
  return [
    { ...state, activity, tasks, contextUsed, resumeUnconfirmed: false, run: { ...state.run, last: "model" } },
    actions,
  ]
}

const onPiece = (state: State, { event, parent_tool_use_id: parent }: StreamEvent): Step => {
  const text = event.delta?.text
  if (!state.run || parent || (!text && event.type !== "message_start")) return [state, []]
  const { activity, actions } = text ? extendDraft(events, state.activity, text) : dropDraft(events, state.activity)
  return [{ ...state, activity }, actions]
}

const onLimit = (before: State, limit: RateLimit): Step => {
  const state = { ...before, limit: { ...before.limit, ...limit } }
  const overage = overageOf(limit)
  if (!overage || !state.run) return [state, []]
  const [next, started] = announce(state, state.run)
  return [next, [...started, events.finish("overage", { kind: "usage", usage: { ...state.run.usage, overage } })]]
}

export const translate = (state: State, event: Event): Step => {
  switch (event.type) {
    case "stream_event":
      return onPiece(state, event)
    case "system":
      return onSystem(state, event)
    case "assistant":
    case "user":
      return onMessage(state, event)
    case "result":
      return onResult(state, event)
    case "rate_limit_event":
      return onLimit(state, event.rate_limit_info)
    case "command_lifecycle": {
      const { run } = state
      if (!run?.unanswered.includes(event.command_uuid)) return [state, []]
      if (event.state === "started") return [{ ...state, sessionId: event.session_id ?? state.sessionId }, []]
      if (event.state !== "cancelled" && event.state !== "completed") return [state, []]
      // A prompt that is withdrawn before its turn gets no result.
      const unanswered = run.unanswered.filter((uuid) => uuid !== event.command_uuid)
      const rest = { ...run, unanswered, cancelled: event.state === "cancelled" }
      return unanswered.length > 0 || run.inTurn ? [{ ...state, run: rest }, []] : complete(state, rest)
    }
  }
}
