import {
  type Button,
  type Content,
  gist,
  lines,
  type Piece,
  paragraphs,
  type RichText,
  type TextLimits,
  trimText,
} from "@untether/chat"
import { type Config, secretsOf } from "@untether/config"
import type { TodoItem } from "@untether/core"
import type { LinkState } from "@untether/machine"
import { bareAnswer } from "../../requests/bare-words.ts"
import { isOn } from "../../settings/resolve.ts"
import type { Run } from "../state/run.ts"
import { isUnsent } from "../state/state.ts"
import { contextLine, deskPrompt, header } from "./footer.ts"
import { describeStep } from "./steps.ts"
import { wordsSoFar } from "./words.ts"

/** What is left free for the header and the footer, and the least that the steps leave for the agent's words. */
const FRAME = { length: 600, spans: 5 }
const WORDS = { length: 1000, spans: 30 }
const TODO_SHOWN = 7
const TICKS = { pending: "☐", active: "▸", done: "☑" }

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
  /** Of its machine, if that is not the bridge's own. */
  readonly link: LinkState["_tag"] | undefined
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

const sizeOf = ({ text, spans }: RichText) => ({ length: text.length, spans: spans.length })

const less = (room: TextLimits, taken: { readonly length: number; readonly spans: number }): TextLimits => ({
  ...room,
  length: Math.max(room.length - taken.length, Math.ceil(room.length / 4)),
  spans: Math.max(room.spans - taken.spans, Math.ceil(room.spans / 4)),
})

export interface Progress {
  readonly content: Content
  /** It shows something that the agent said. */
  readonly speaks: boolean
}

export const progressOf = (run: Run, { config, limits, now, steerable, link }: ProgressView): Progress => {
  const { job, status, activity } = run
  const verbose = status.settings !== undefined && isOn(status.settings.verbose)
  const steps = activity.recent.slice(Math.max(0, activity.recent.length - config.progress.max_actions))
  const isBehind = isUnsent(status) && status.behindCard !== undefined
  const isReason = isBehind && bareAnswer(job.typed ?? "") !== "yes"
  const behind =
    isBehind &&
    `A request is waiting for you, and this has not answered it. ${isReason ? "It runs afterwards." : "To approve, tap Approve on the request."}`
  const notes = paragraphs(
    link === "Connecting" && `📡 Connecting to ${run.job.machine}…`,
    link === "Away" && awayNotice(run),
    behind,
    status.holdUp ?? (status.phase === "queued" && status.remark),
  )
  const doing = paragraphs(
    todoList(activity.todo),
    lines(
      ...steps.map((step) => describeStep(step, { directory: job.directory, now, verbose })),
      activity.notice && `${activity.retrying ? "⏳" : "ℹ️"} ${gist(activity.notice, 200)}`,
    ),
  )
  const room = less(limits, FRAME)
  const above = trimText(notes, less(room, WORDS))
  const below = trimText(doing, less(less(room, WORDS), sizeOf(above)))
  const words = wordsSoFar(run, secretsOf(config), less(room, sizeOf(paragraphs(above, below))))
  const steer: Button = { label: "Steer now", data: `steer:now:${job.id}` }
  const cancel: Button = { label: "cancel", data: `cancel:run:${job.id}` }
  const content: Content = {
    role: "progress",
    body: paragraphs(
      lines(header(run.state, run, now), deskPrompt(run)),
      above,
      words,
      below,
      contextLine(run, config),
    ),
    buttons: [
      ...(isReason ? [[{ label: "Send as the reason to refuse", data: `ask:reason:${job.id}` }]] : []),
      status.phase === "queued" && steerable ? [steer, cancel] : [cancel],
    ],
  }
  return { content, speaks: words.text !== "" }
}
