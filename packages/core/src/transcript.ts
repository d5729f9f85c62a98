import { type ActionDetail, isWork } from "./actions.ts"
import { type Action, type AgentMessage, Completed } from "./events.ts"

const LONGEST_NARRATION_BYTES = 240

/** What the agent announces with a line such as "Now I'll run the tests." */
const isStep = (detail: ActionDetail) => isWork(detail) || detail.kind === "todo" || detail.kind === "approval"

/** One short line that asks nothing. It is measured in bytes, since Chinese says more with each character. */
const isBrief = (text: string) => Buffer.byteLength(text) <= LONGEST_NARRATION_BYTES && !/[\n?？]/.test(text)

/** Keeps the first line's indent, which can make it code. */
const tidy = (text: string) => text.trimEnd().replace(/^\s*\n/, "")

const paragraphsOf = (text: string) => text.split(/\n\s*\n/).map((paragraph) => paragraph.trim())

/** The messages that a longer text, such as a plan, does not repeat. */
export const notRepeatedIn = (whole: string, messages: ReadonlyArray<AgentMessage>): ReadonlyArray<AgentMessage> => {
  const known = new Set(paragraphsOf(whole))
  return messages.filter(({ text }) => !paragraphsOf(text).every((paragraph) => known.has(paragraph)))
}

const LONGEST_COINCIDENCE = 20

/** A reply that broke off and was tried again. A short one must end with a word, since `4` is not the start of `42`. */
const isStartOf = (text: string, next = "") =>
  next.startsWith(text) && (text.length > LONGEST_COINCIDENCE || /\s/.test(next.charAt(text.length)))

/** Keeps the last of identical messages, and drops one that is only the start of the next. */
export const withoutRepeats = (messages: ReadonlyArray<AgentMessage>): ReadonlyArray<AgentMessage> => {
  const lastAt = new Map(messages.map(({ text }, at) => [text, at]))
  const inView = new Set(messages.flatMap(({ text, narration }) => (narration ? [] : [text])))
  return messages
    .filter(({ text }, at) => lastAt.get(text) === at && !isStartOf(text, messages[at + 1]?.text))
    .map((message) => (inView.has(message.text) ? { text: message.text } : message))
}

/** The messages of a run that has ended, whose last words are never narration. */
export const finalMessagesOf = (messages: ReadonlyArray<AgentMessage>): ReadonlyArray<AgentMessage> =>
  withoutRepeats(messages).map((message, at, all) => (at === all.length - 1 ? { text: message.text } : message))

export const joinMessages = (messages: ReadonlyArray<AgentMessage>): string =>
  messages.map(({ text }) => text).join("\n\n")

/** All that the agent said, less its narration. */
export const answerOf = (messages: ReadonlyArray<AgentMessage>): string =>
  joinMessages(messages.filter(({ narration }) => !narration))

/** An engine's own answer is usually its last messages over again. Otherwise it is one more message. */
const withAnswer = (messages: ReadonlyArray<AgentMessage>, given: string): ReadonlyArray<AgentMessage> => {
  const answer = tidy(given)
  let rest = answer
  const marked = messages.toReversed().map((message) => {
    const text = message.text.trimStart()
    if (!rest.endsWith(text)) return message
    const before = rest.slice(0, -text.length)
    if (/\S/.test(before.at(-1) ?? "")) return message
    rest = before.trimEnd()
    return { text: message.text }
  })
  return rest === "" ? marked.reverse() : [...notRepeatedIn(answer, messages), { text: answer }]
}

interface Entry {
  readonly text: string
  beforeStep?: boolean
}

const messagesOf = (entry: Entry): ReadonlyArray<AgentMessage> => {
  const text = tidy(entry.text)
  if (text === "") return []
  return [entry.beforeStep && isBrief(text) ? { text, narration: true } : { text }]
}

/** Collects what the agent says in one turn, from its `text` actions. */
export class Transcript {
  private readonly texts = new Map<string, Entry>()
  private readonly underWay = new Set<string>()
  /** The newest text, until another action follows it. */
  private latest: string | undefined

  /** Gives the message that this action is the first to follow, if there is one. */
  note({ id, phase, detail }: Action): AgentMessage | undefined {
    const isNew = !this.underWay.has(id)
    if (phase === "completed") this.underWay.delete(id)
    else this.underWay.add(id)
    const known = detail.kind === "text" ? this.texts.get(id) : undefined
    if (detail.kind === "text") this.texts.set(id, { ...known, text: detail.text })
    if (known || !isNew || detail.kind === "usage") return undefined

    const followed = this.latest === undefined ? undefined : this.texts.get(this.latest)
    this.latest = detail.kind === "text" ? id : undefined
    if (!followed) return undefined
    followed.beforeStep = isStep(detail)
    return messagesOf(followed)[0]
  }

  /** The id of the newest text, until another action follows it. */
  get newestId(): string | undefined {
    return this.latest
  }

  /** One text as it stands, unless it is blank. */
  message(id: string): AgentMessage | undefined {
    const entry = this.texts.get(id)
    return entry && messagesOf(entry)[0]
  }

  /** So far, in order. */
  get messages(): ReadonlyArray<AgentMessage> {
    return [...this.texts.values()].flatMap(messagesOf)
  }

  /** The turn's end, with all that was said. One that has its messages already is left as it is. */
  complete(end: Completed): Completed {
    if (end.messages) return end
    const messages = finalMessagesOf(withAnswer(this.messages, end.answer))
    return new Completed({ ...end, messages, answer: answerOf(messages) }, { disableValidation: true })
  }
}
