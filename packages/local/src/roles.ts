import type { MessageRecord } from "./chat-state.ts"

/** A request that waits for the person, or the progress of a run that has not ended. */
export const isLive = ({ role, buttons }: MessageRecord): boolean =>
  (role === "request" || role === "progress") && buttons.length > 0

export const isWaiting = (message: MessageRecord): boolean => message.role === "request" && isLive(message)
