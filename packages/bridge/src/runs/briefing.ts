import type { Config } from "@untether/config"

const BASICS = `The user is driving you from a chat app such as Telegram, through a bridge called untether, and is \
probably on a phone. They see your messages but not your tool calls' output, so put what matters into your answer. \
When you finish a piece of work, close with a brief summary: what was done, the next steps, and any decision that \
you need from them. Never stop or restart the untether process, as that would cut off this conversation.`

const ASK = "If you need a decision to go on, ask: they can answer with a tap."
const ASSUME = "Do not ask them questions. Make a sensible assumption, and say what you assumed."

/** What the agent is told about its situation. */
export const briefing = ({ preamble }: Config, questions: boolean, extras: ReadonlyArray<string | undefined>) => {
  if (!preamble.enabled) return undefined
  if (preamble.text !== undefined) return preamble.text || undefined
  return [BASICS, questions ? ASK : ASSUME, ...extras].filter(Boolean).join("\n\n")
}
