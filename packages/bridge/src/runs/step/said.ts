import { createHash } from "node:crypto"
import { type AgentMessage, notRepeatedIn, withoutRepeats } from "@untether/core"
import type { RunState } from "../state/state.ts"
import { type Step, Write } from "./messages.ts"

const fingerprint = ({ text }: AgentMessage) => createHash("sha256").update(text).digest("base64url").slice(0, 12)

/** Adds the messages of a turn that has ended. */
export const withSaid = (state: RunState, messages: ReadonlyArray<AgentMessage> = []): RunState =>
  messages.length === 0 ? state : { ...state, said: [...(state.said ?? []), ...messages] }

/** The messages that the chat has not been sent yet. */
export const unsent = ({ sent }: RunState, messages: ReadonlyArray<AgentMessage>): ReadonlyArray<AgentMessage> => {
  const known = new Set(sent)
  return known.size === 0 ? messages : messages.filter((message) => !known.has(fingerprint(message)))
}

export const markSent = (state: RunState, messages: ReadonlyArray<AgentMessage>): RunState =>
  messages.length === 0 ? state : { ...state, sent: [...(state.sent ?? []), ...messages.map(fingerprint)] }

/**
 * Sends what the agent has said ahead of a card, which may make no sense without it. Narration alone can wait for the
 * last message. `card` is the card's own text, which is not to be said again, now or later.
 */
export const sayBefore = (state: RunState, inTurn: ReadonlyArray<AgentMessage>, card?: string): Step => {
  const onCard = card === undefined ? [] : [{ text: card.trim() }]
  const soFar = unsent(state, withoutRepeats([...(state.said ?? []), ...inTurn]))
  const messages = notRepeatedIn(card ?? "", soFar)
  if (messages.some(({ narration }) => !narration))
    return { state: markSent(state, [...soFar, ...onCard]), writes: [Write.Say({ messages })] }
  return { state: markSent(state, [...soFar.filter((message) => !messages.includes(message)), ...onCard]) }
}
