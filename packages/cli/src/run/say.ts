import { cleanText } from "@untether/chat"
import { type AgentMessage, isRequest, notRepeatedIn, type RunEvent, Transcript } from "@untether/core"
import { Effect } from "effect"
import { Shell } from "../shell.ts"

/** Prints each of the agent's messages once, as soon as it is whole: narration with the progress, the rest as output. */
export const makeSpeaker = Effect.map(Shell, (shell) => {
  const transcript = new Transcript()
  const printed = new Set<string>()
  let hasOutput = false

  const print = ({ text, narration }: AgentMessage) => {
    if (printed.has(text)) return Effect.void
    printed.add(text)
    if (narration) return shell.printError(cleanText(text))
    const gap = hasOutput ? "\n" : ""
    hasOutput = true
    return shell.print(gap + (shell.stdout.isTTY ? cleanText(text) : text))
  }

  const due = (event: RunEvent): ReadonlyArray<AgentMessage> => {
    if (event._tag !== "Action") return event._tag === "Completed" ? (event.messages ?? []) : []
    const { detail } = event
    const followed = transcript.note(event)
    if (detail.kind === "plan") {
      const own = new Set(notRepeatedIn(detail.text, transcript.messages).map(({ text }) => text))
      for (const { text } of transcript.messages) if (!own.has(text)) printed.add(text)
    }
    // A retry follows a reply that was cut off, which is about to be said again in full.
    if (detail.kind === "notice" && detail.retrying) return []
    return isRequest(detail) ? transcript.messages : followed ? [followed] : []
  }

  return (event: RunEvent) => Effect.suspend(() => Effect.forEach(due(event), print, { discard: true }))
})
