import {
  closeMarkdown,
  endOfMarkdown,
  excerptLength,
  paragraphs,
  type RichText,
  renderMarkdown,
  type TextLimits,
  trimTextStart,
} from "@untether/chat"
import { mask, maskUnfinished } from "@untether/config"
import { withoutRepeats } from "@untether/core"
import type { Run } from "../state/run.ts"
import { unsent } from "../step/said.ts"

/** A long run has thousands of messages, and only the last few could fit. */
const MESSAGES_CONSIDERED = 30

/** The answer as it stands: its newest messages that fit, or else the end of the last. Narration shows until more is said. */
export const wordsSoFar = ({ status, activity }: Run, secrets: ReadonlyArray<string>, room: TextLimits): RichText => {
  const all = withoutRepeats([...(status.said ?? []), ...activity.said.messages].slice(-MESSAGES_CONSIDERED))
  const newest = all.at(-1)
  const messages = unsent(status, all).filter((message) => message === newest || !message.narration)
  const shown: Array<RichText> = []
  let left = Math.min(room.length, excerptLength(room))
  for (const message of messages.toReversed()) {
    if (shown.length > 0 && message.text.length > left) {
      shown.unshift(paragraphs("…"))
      break
    }
    // Masked before it is cut or rendered, either of which could leave a secret that is no longer recognised.
    const unfinished = activity.writing && message === newest
    const text = (unfinished ? maskUnfinished : mask)(message.text, secrets)
    const end = endOfMarkdown(text, left)
    shown.unshift(paragraphs(text.length > left && "…", renderMarkdown(unfinished ? closeMarkdown(end) : end, room)))
    if (text.length > left) break
    left -= text.length
  }
  return trimTextStart(paragraphs(...shown), room)
}
