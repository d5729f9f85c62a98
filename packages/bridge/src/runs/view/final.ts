import {
  cleanText,
  clip,
  code,
  dotted,
  inline,
  italic,
  lines,
  type Piece,
  paragraphs,
  type RichText,
  renderMarkdown,
  sentence,
  splitText,
  type TextLimits,
  trimText,
} from "@untether/chat"
import type { Config } from "@untether/config"
import type { Engine, FailureKind } from "@untether/core"
import { LIMITS } from "../../limits.ts"
import { isOn } from "../../settings/resolve.ts"
import type { Garnish } from "../hooks/extensions.ts"
import type { Run } from "../state/run.ts"
import type { Result } from "../state/state.ts"
import { contextLine, costLine, header, quotaLine } from "./footer.ts"

/** What a part leaves free for its header and footer. */
const FRAME = { length: 596, spans: 10 }

const HINTS: Partial<Record<FailureKind, (engine: string) => string>> = {
  login: (engine) => `Sign in to ${engine} on that machine, then send your message again.`,
  limit: () => "That is a usage or rate limit. Try again once it has lifted.",
  network: () => "The engine could not reach its provider. Check that machine's connection, then try again.",
  "session-locked": () => "Try again waits for it to come free. A copy keeps the conversation so far.",
}

export interface FinalView {
  readonly config: Config
  readonly engine: Engine | undefined
  readonly limits: TextLimits
  readonly now: number
  readonly garnishes: ReadonlyArray<Garnish>
}

/** `show_resume_line = false` hides it only where a plain message would continue the session anyway. */
const resumeLine = ({ job, status }: Run, { outcome }: Result, engine: Engine | undefined): Piece => {
  if (!engine?.resume || status.sessionId === undefined) return false
  const setting = status.settings?.resumeLine
  const hidden = setting && !isOn(setting) && (setting.source !== "config" || job.owner !== undefined)
  return (!hidden || outcome === "error") && inline("↩️ ", code(engine.resume.line(status.sessionId)))
}

const footer = (run: Run, result: Result, { config, engine, now, garnishes }: FinalView) => {
  const { settings, startedAt = now } = run.status
  const { usage = {} } = result
  const figures = lines(
    contextLine(run, config, usage),
    settings && isOn(settings.cost) && costLine(usage, now - startedAt),
    quotaLine(usage.quota ?? [], settings !== undefined && isOn(settings.quota), now),
    ...garnishes.flatMap((garnish) => garnish.lines ?? []),
  )
  return paragraphs(figures, resumeLine(run, result, engine))
}

const body = ({ job }: Run, { outcome, answer, failure, note }: Result) => {
  const hint = failure && HINTS[failure.kind]?.(job.engine)
  const said = paragraphs(
    answer.trim() !== failure?.message.trim() && renderMarkdown(answer),
    failure && sentence(cleanText(clip(failure.message, 3000))),
    hint && `💡 ${hint}`,
    note && sentence(note),
  )
  if (said.text.trim() !== "" || outcome !== "done") return said
  const command = /^\/[\w:-]+(?=\s|$)/.exec(job.prompt.text)?.[0]
  return command ? inline("Ran ", code(command), ".") : italic("The agent finished without a message.")
}

/** A run's last words, as messages. With `overflows`, they hold only the start, and the answer is owed as a document. */
export const finalMessages = (run: Run, result: Result, view: FinalView) => {
  const room = { length: view.limits.length - FRAME.length, spans: view.limits.spans - FRAME.spans }
  const trims = view.config.chat.message_overflow === "trim"
  const tooLong = result.answer.length > LIMITS.answerCharacters
  const overflows = tooLong && !trims
  const shown = tooLong ? { ...result, answer: clip(result.answer, room.length / 2) } : result
  const whole = paragraphs(
    body(run, shown),
    overflows && italic("This is only the start: the whole answer follows as a file."),
  )
  const parts = whole.text.trim() === "" ? [whole] : trims ? [trimText(whole, room)] : splitText(whole, room)
  const title = header(result.outcome, run, view.now)
  const messages: ReadonlyArray<RichText> = parts.map((part, index) =>
    paragraphs(
      dotted(title, index > 0 && `continued (${index + 1}/${parts.length})`),
      part,
      index === parts.length - 1 && footer(run, result, view),
    ),
  )
  return { messages, overflows }
}
