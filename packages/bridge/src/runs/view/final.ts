import {
  cleanText,
  clip,
  code,
  dotted,
  excerptLength,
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
import { type AgentMessage, adviceOn, type Engine, joinMessages } from "@untether/core"
import { Array as Arrays } from "effect"
import { LIMITS } from "../../limits.ts"
import { onMachine } from "../../routing/route.ts"
import { isOn } from "../../settings/resolve.ts"
import type { Garnish } from "../hooks/extensions.ts"
import type { Run } from "../state/run.ts"
import type { Result } from "../state/state.ts"
import { unsent } from "../step/said.ts"
import { contextLine, costLine, deskPrompt, header, quotaLine } from "./footer.ts"
import { renderSaid } from "./said.ts"

/** What a part leaves free for its header and footer. */
const FRAME = { length: 596, spans: 10 }
const LONGEST_FAILURE = 2000

export interface FinalView {
  readonly config: Config
  readonly engine: Engine | undefined
  readonly limits: TextLimits
  readonly now: number
  readonly garnishes: ReadonlyArray<Garnish>
}

/** `show_resume_line = false` hides it only where a plain message would continue the session anyway. */
const resumeLine = ({ job, status }: Run, { outcome }: Result, { config, engine }: FinalView): Piece => {
  if (!engine?.resume || status.sessionId === undefined || (status.atDesk && outcome !== "error")) return false
  const setting = status.settings?.resumeLine
  const hidden = setting && !isOn(setting) && (setting.source !== "config" || job.owner !== undefined)
  return (
    (!hidden || outcome === "error") && inline("↩️ ", code(engine.resume.line(status.sessionId)), onMachine(config, job))
  )
}

const footer = (run: Run, result: Result, view: FinalView) => {
  const { config, now, garnishes } = view
  const { settings } = run.status
  const { usage = {} } = result
  const figures = lines(
    contextLine(run, config, usage),
    settings && isOn(settings.cost) && costLine(usage),
    quotaLine(usage.quota ?? [], settings !== undefined && isOn(settings.quota), now),
    ...garnishes.flatMap((garnish) => garnish.lines ?? []),
  )
  return paragraphs(figures, resumeLine(run, result, view))
}

/** Why the run ended as it did, where that needs saying. */
const ending = ({ job }: Run, { outcome, answer, failure, note }: Result, engine: Engine | undefined) => {
  const hint = failure && engine && adviceOn(failure, engine)
  const why = paragraphs(
    failure && sentence(cleanText(clip(failure.message, LONGEST_FAILURE))),
    hint && sentence(`💡 ${hint}`),
    note && sentence(note),
  )
  if (why.text !== "" || answer !== "" || outcome !== "done") return why
  const command = /^\/[\w:-]+(?=\s|$)/.exec(job.prompt.text)?.[0]
  return command ? inline("Ran ", code(command), ".") : italic("The agent finished without a message.")
}

export interface Document {
  readonly name: string
  readonly text: string
}

/** For `message_overflow = "trim"`: the newest messages that fit, or else the start of the last. */
const trimmed = (messages: ReadonlyArray<AgentMessage>, room: TextLimits): RichText => {
  const needed = Arrays.scanRight(messages, 0, (length, { text }) => length + text.length + 2)
  const kept = messages.filter((_, at) => (needed[at] ?? 0) <= room.length || at === messages.length - 1)
  const body = renderSaid(
    kept.map((message) => ({ ...message, text: clip(message.text, LIMITS.answerCharacters) })),
    room,
  )
  return trimText(paragraphs(kept.length < messages.length && "…", body), room)
}

/** What would take too many messages goes as a document: a very long answer, or the narration of a long run. */
const inFull = (messages: ReadonlyArray<AgentMessage>, room: TextLimits) => {
  const [answer, narration] = Arrays.partition(messages, (message) => message.narration === true)
  const instead = (shown: RichText, why: string, name: string, of: ReadonlyArray<AgentMessage>) => ({
    body: paragraphs(shown, italic(why)),
    documents: [{ name, text: joinMessages(of) }],
  })
  const text = joinMessages(answer)
  if (text.length > LIMITS.answerCharacters) {
    const start = renderMarkdown(clip(text, Math.min(room.length / 2, excerptLength(room))), room)
    return instead(start, "This is only the start: the whole answer follows as a file.", "answer.md", messages)
  }
  return joinMessages(narration).length > LIMITS.narrationCharacters
    ? instead(
        renderSaid(answer, room),
        "What the agent said between its steps follows as a file.",
        "steps.md",
        narration,
      )
    : { body: renderSaid(messages, room), documents: [] }
}

/** A run's last words, as messages, and the documents that follow them. */
export const finalMessages = (run: Run, result: Result, view: FinalView) => {
  const room = { ...view.limits, length: view.limits.length - FRAME.length, spans: view.limits.spans - FRAME.spans }
  const why = ending(run, result, view.engine)
  const said = unsent(run.status, result.messages ?? []).filter(({ text }) => text !== result.failure?.message.trim())
  const beside = {
    ...room,
    length: Math.max(Math.floor(room.length / 4), room.length - why.text.length - 2),
    spans: Math.max(1, room.spans - why.spans.length),
  }
  const { body, documents }: { body: RichText; documents: ReadonlyArray<Document> } =
    view.config.chat.message_overflow === "trim" ? { body: trimmed(said, beside), documents: [] } : inFull(said, room)
  const whole = paragraphs(body, why)
  const parts = whole.text.trim() === "" ? [whole] : splitText(whole, room)
  const title = header(result.outcome, run, view.now)
  const messages: ReadonlyArray<RichText> = parts.map((part, index) =>
    paragraphs(
      lines(dotted(title, index > 0 && `continued (${index + 1}/${parts.length})`), index === 0 && deskPrompt(run)),
      part,
      index === parts.length - 1 && footer(run, result, view),
    ),
  )
  return { messages, documents }
}
