import { LIMITS, type PastRun } from "@untether/bridge/api"
import { clip } from "@untether/chat"
import type { Prompt } from "@untether/core"

const LONGEST = { conversation: 60_000, text: 8000 }
/** Room for our own sentences. */
const FRAME = 1000

type Exchange = Pick<PastRun, "prompt" | "answer">

const shortened = (text: string) =>
  text.length <= LONGEST.text
    ? text
    : `${clip(text, LONGEST.text / 2)}\n${text.slice(-LONGEST.text / 2).toWellFormed()}`

const written = ({ prompt, answer }: Exchange) =>
  `<user>\n${shortened(prompt)}\n</user>\n<agent>\n${shortened(answer) || "(no answer)"}\n</agent>\n`

/** The first exchange, which usually sets the task, and as many of the newest as fit. */
const conversation = (exchanges: ReadonlyArray<Exchange>, room: number) => {
  const fitting: Array<string> = []
  let left = room
  for (const exchange of [...exchanges.slice(0, 1), ...exchanges.slice(1).reverse()]) {
    const text = written(exchange)
    left -= text.length
    if (left < 0) break
    fitting.push(text)
  }
  const omitted = exchanges.length - fitting.length
  const gap = omitted > 0 ? [`(${omitted} left out for length)\n`] : []
  return [...fitting.slice(0, 1), ...gap, ...fitting.slice(1).reverse()].join("")
}

/** Opens a new session on another engine. It holds an agent's words, so it is `literal`. */
export const handoverPrompt = (
  from: string,
  earlier: ReadonlyArray<Exchange>,
  unfinished: Prompt,
  saidSoFar = "",
): Prompt => {
  const free = LIMITS.promptCharacters - unfinished.text.length - FRAME
  const said = free > LONGEST.text ? shortened(saidSoFar) : ""
  const room = Math.min(LONGEST.conversation, free - said.length)
  const text = [
    `You are taking over from ${from}, which reached a usage limit. It may have done part of the work, so check the files first.`,
    earlier.length > 0 && `The conversation so far, as background:\n${conversation(earlier, room)}`,
    said && `What it said about the request before it stopped:\n<agent>\n${said}\n</agent>`,
    `The request to carry out now:\n${unfinished.text}`,
  ]
  return { ...unfinished, text: text.filter(Boolean).join("\n\n"), literal: true }
}
