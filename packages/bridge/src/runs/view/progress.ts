import {
  type Button,
  type Content,
  gist,
  italic,
  lines,
  type Piece,
  paragraphs,
  type TextLimits,
  trimText,
} from "@untether/chat"
import type { Config } from "@untether/config"
import type { TodoItem } from "@untether/core"
import { bareAnswer } from "../../requests/bare-words.ts"
import { isOn } from "../../settings/resolve.ts"
import type { Run } from "../state/run.ts"
import { unsent } from "../step/said.ts"
import { contextLine, deskPrompt, header } from "./footer.ts"
import { describeStep } from "./steps.ts"

const WORDS_SHOWN = 280
const TODO_SHOWN = 7
const TICKS = { pending: "☐", active: "▸", done: "☑" }

/** The end of what the agent is saying. */
const latestWords = (words: string): Piece => {
  const tail = gist(words.slice(-WORDS_SHOWN).toWellFormed(), WORDS_SHOWN)
  return tail && italic(`💬 ${words.length > WORDS_SHOWN ? `…${tail.replace(/^\S*\s/, "")}` : tail}`)
}

/** A long list is shown from just before the first thing still to do. */
const todoList = (items: ReadonlyArray<TodoItem>): Piece => {
  const next = items.findIndex(({ status }) => status !== "done")
  const from = Math.max(0, Math.min((next < 0 ? items.length : next) - 1, items.length - TODO_SHOWN))
  const shown = items.slice(from, from + TODO_SHOWN).map(({ status, text }) => `${TICKS[status]} ${gist(text, 80)}`)
  const done = items.filter(({ status }) => status === "done").length
  return items.length > 0 && lines(`to do (${done}/${items.length})`, ...shown)
}

export interface ProgressView {
  readonly config: Config
  readonly limits: TextLimits
  readonly now: number
  readonly steerable: boolean
  /** Its machine cannot be reached. */
  readonly away: boolean
}

const awayNotice = ({ job, status }: Run) => {
  if (status.startedAt === undefined) return `📡 Waiting for ${job.machine}, which is away. This runs when it is back.`
  if (!status.stop && status.sessionId === undefined)
    return `📡 Waiting for ${job.machine}, which is away. Unless this got there first, it runs when that is back.`
  const next = status.stop
    ? "This stops when it is back."
    : "The run goes on there, and this catches up when it is back."
  return `📡 ${job.machine} is away. ${next}`
}

export const progressContent = (run: Run, { config, limits, now, steerable, away }: ProgressView): Content => {
  const { job, status, activity } = run
  const verbose = status.settings !== undefined && isOn(status.settings.verbose)
  const steps = activity.recent.slice(Math.max(0, activity.recent.length - config.progress.max_actions))
  const isBehind = status.phase === "queued" && status.behindCard !== undefined && !status.steering
  const isReason = isBehind && bareAnswer(job.typed ?? "") !== "yes"
  const behind =
    isBehind &&
    `A request is waiting for you, and this has not answered it. ${isReason ? "It runs afterwards." : "To approve, tap Approve on the request."}`
  const body = paragraphs(
    away && awayNotice(run),
    behind,
    status.holdUp ?? (status.phase === "queued" && status.remark),
    activity.words && unsent(status, [{ text: activity.words.trim() }]).length > 0 && latestWords(activity.words),
    todoList(activity.todo),
    lines(
      ...steps.map((step) => describeStep(step, { directory: job.directory, now, verbose })),
      activity.notice && `${activity.retrying ? "⏳" : "ℹ️"} ${gist(activity.notice, 200)}`,
    ),
  )
  const steer: Button = { label: "Steer now", data: `steer:now:${job.id}` }
  const cancel: Button = { label: "cancel", data: `cancel:run:${job.id}` }
  return {
    role: "progress",
    body: paragraphs(
      lines(header(run.state, run, now), deskPrompt(run)),
      body.text && trimText(body, { length: limits.length - 600, spans: limits.spans - 5 }),
      contextLine(run, config),
    ),
    buttons: [
      ...(isReason ? [[{ label: "Send as the reason to refuse", data: `ask:reason:${job.id}` }]] : []),
      status.phase === "queued" && steerable ? [steer, cancel] : [cancel],
    ],
  }
}
